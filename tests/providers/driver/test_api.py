import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from providers.driver.api import ATTEMPTS, IN_FLIGHT, Api, segment
from providers.driver.errors import ApiError, Interrupted, Uncertain
from providers.driver.link import Link


class Scripted(Link):
    """Gives the replies in turn, the last one for ever, and notes its pauses without taking them."""

    def __init__(self, *replies):
        super().__init__(httpx.MockTransport(self._answer))
        self.replies, self.requests, self.pauses = list(replies), [], []

    def _answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return httpx.Response(reply, json={"message": "words"}) if isinstance(reply, int) else reply

    def sleep(self, seconds):
        self.pauses.append(seconds)


def api(link, **options):
    return Api(link, f"Cloud {id(link)}", "https://cloud.example/v1", {"X-Key": "hunter2"}, **options)


@pytest.mark.parametrize("failure", [500, 502, 503, 504, httpx.ReadError("reset"), httpx.ReadTimeout("")])
def test_only_a_post_that_may_have_arrived_is_not_repeated(failure):
    for method in ("GET", "PUT", "PATCH", "DELETE"):
        assert api(Scripted(failure, failure, 200)).request(method, "/a") == {"message": "words"}
    assert api(Scripted(failure, 200)).post("/a", {}, idempotent=True) == {"message": "words"}
    link = Scripted(failure, 200)
    with pytest.raises(Uncertain):
        api(link).post("/a", {})
    assert len(link.requests) == 1


@pytest.mark.parametrize("failure", [429, httpx.ConnectError("refused"), httpx.ConnectTimeout("")])
def test_a_post_that_certainly_did_not_arrive_is_repeated(failure):
    link = Scripted(failure, 200)
    api(link).post("/a", {"a": 1})
    assert [each.content for each in link.requests] == [b'{"a":1}'] * 2


@pytest.mark.parametrize("status", [400, 401, 403, 409, 501])
def test_a_refusal_is_final_and_gives_the_clouds_words(status):
    link = Scripted(status)
    with pytest.raises(ApiError, match=rf"words\n\(GET /a: HTTP {status}\)"):
        api(link).get("/a")
    assert len(link.requests) == 1


def test_retries_back_off_and_end():
    link = Scripted(httpx.Response(502, text="<html>"))
    with pytest.raises(ApiError, match="Bad Gateway"):
        api(link).get("/a")
    assert len(link.requests) == ATTEMPTS
    assert link.pauses == sorted(link.pauses)


def test_an_idempotent_post_that_never_got_an_answer_is_uncertain():
    with pytest.raises(Uncertain):
        api(Scripted(500)).post("/a", {}, idempotent=True)


def test_a_driver_says_which_refusals_are_worth_another_try():
    assert api(Scripted(409, 200), retry_if=lambda status, body: status == 409).get("/a")
    with pytest.raises(ApiError):
        api(Scripted(429, 200), retry_if=lambda status, body: False).get("/a")


def test_a_429_holds_back_other_requests_for_as_long_as_it_asks():
    class Stopping(Scripted):
        def sleep(self, seconds):
            self.pauses.append(seconds)
            raise Interrupted

    link = Stopping(httpx.Response(429, headers={"Retry-After": "30"}), 200)
    for _ in range(2):
        with pytest.raises(Interrupted):
            api(link).get("/a")
    assert len(link.requests) == 1
    assert link.pauses[0] == 30 >= link.pauses[1] > 0


def test_only_the_apis_own_404_means_that_an_object_is_gone():
    assert api(Scripted(404)).find("/a") is None
    assert api(Scripted(404)).delete("/a") is None
    with pytest.raises(ApiError, match="HTTP 404"):
        api(Scripted(httpx.Response(404, text="<h1>nginx</h1>"))).find("/a")


def test_a_success_that_is_not_json_is_an_error():
    page = httpx.Response(200, text="<h1>Sign in</h1>")
    with pytest.raises(ApiError, match="not a JSON object"):
        api(Scripted(page)).get("/a")
    with pytest.raises(Uncertain):
        api(Scripted(page)).post("/a", {})


def test_paging():
    def pages(*bodies, **options):
        return Scripted(*(httpx.Response(200, json=body, **options) for body in bodies))

    link = pages({"total_count": 3, "x": [1, 2]}, {"total_count": 3, "x": [3]})
    assert list(api(link).numbered_pages("/a", "x", {"name": "a&b", "left": None})) == [1, 2, 3]
    assert [each.url.query for each in link.requests] == [b"name=a%26b&page=1", b"name=a%26b&page=2"]
    assert list(api(pages({"total_count": 9, "x": [1]}, {"total_count": 9, "x": []})).numbered_pages("/a", "x")) == [1]
    link = pages({"x": {"a": 1}}, {"x": {"b": 2}}, headers={"X-Total-Count": "2"})
    assert dict(api(link).numbered_pages("/a", "x")) == {"a": 1, "b": 2}
    link = pages({"x": [1], "nextPageToken": "t"}, {"nextPageToken": "u"}, {"x": [2]})
    assert list(api(link).token_pages("/a", "x")) == [1, 2]
    assert [each.url.query for each in link.requests] == [b"", b"pageToken=t", b"pageToken=u"]


def test_requests_in_flight_are_limited():
    full, lock, counts = threading.Event(), threading.Lock(), {"now": 0, "most": 0}

    def answer(request):
        with lock:
            counts["now"] += 1
            counts["most"] = max(counts.values())
            if counts["now"] == IN_FLIGHT:
                threading.Timer(0.1, full.set).start()
        full.wait(30)
        with lock:
            counts["now"] -= 1
        return httpx.Response(200, json={})

    cloud = api(Link(httpx.MockTransport(answer)))
    with ThreadPoolExecutor(IN_FLIGHT * 2) as threads:
        list(threads.map(cloud.get, ["/a"] * IN_FLIGHT * 2))
    assert counts["most"] == IN_FLIGHT


def test_connections_are_reused(monkeypatch):
    ports = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            ports.append(self.client_address[1])
            self.send_response_only(204)
            self.end_headers()

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        link = Link()
        for _ in range(3):
            Api(link, "Local", f"http://127.0.0.1:{server.server_port}").get("/a")
        link.close()
        server.shutdown()
    assert ports == ports[:1] * 3


def test_the_sandbox_never_sees_a_real_host_and_users_text_stays_one_segment():
    link = Scripted(200)
    for text in ("../b?c#d", ".."):
        api(link).get(f"/a/{segment(text)}")
    assert [str(each.url) for each in link.requests] == [
        "http://sandbox.invalid/v1/a/..%2Fb%3Fc%23d",
        "http://sandbox.invalid/v1/a/%2E%2E",
    ]


def test_the_log_has_requests_and_no_secrets(caplog):
    with caplog.at_level(logging.DEBUG, "providers"):
        api(Scripted(200)).post("/a", {"password": "hunter2"})
    assert "POST /a: 200" in caplog.text
    assert "hunter2" not in caplog.text


def test_the_clouds_clock_is_learnt_from_its_replies():
    link = Scripted(httpx.Response(204, headers={"Date": formatdate(time.time() - 3600, usegmt=True)}))
    api(link).get("/a")
    assert link.clock_offset == pytest.approx(-3600, abs=60)
