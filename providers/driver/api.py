"""Requests to a JSON API: retries, back-off, a limit on those in flight, and paging."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec

from providers.driver.errors import ApiError, Uncertain
from providers.driver.fields import Data
from providers.driver.link import Link

if TYPE_CHECKING:
    import httpx

Headers: TypeAlias = Mapping[str, str]

IN_FLIGHT = 16
ATTEMPTS = 8
_THROTTLED_ATTEMPTS = 12
_LONGEST_RETRY_AFTER = 120.0
# A Date header has whole seconds, and is a little old when it arrives.
_CLOCK_NOISE = 2.0


class _Gate:
    """What all requests to one API share, whichever provider configuration makes them."""

    def __init__(self) -> None:
        self.slots = threading.BoundedSemaphore(IN_FLIGHT)
        self.closed_until = 0.0


_gates: dict[str, _Gate] = {}


def segment(text: str) -> str:
    """Users' text as one segment of a path."""
    from urllib.parse import quote

    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def _message(body: Data) -> str:
    return str(body.get("message", ""))


class Api:
    """One API. Paths are appended to `url`; in the sandbox its host is ignored.

    `headers` may be a function, for a token that expires. `explain` gives the words of an error's JSON.
    `retry_if` says from a refusal's status and JSON whether to try again. None leaves it to the rule: only on 429.
    """

    def __init__(
        self,
        link: Link,
        name: str,
        url: str,
        headers: Headers | Callable[[], Headers] | None = None,
        *,
        explain: Callable[[Data], str] = _message,
        retry_if: Callable[[int, Data], bool | None] | None = None,
        verify: bool = True,
        timeout: float = 60.0,
    ) -> None:
        self.name = name
        self._link = link
        self._url = "/".join(["http://sandbox.invalid", *url.split("/")[3:]]) if link.sandbox else url
        self._headers = headers or {}
        self._explain = explain
        self._retry_if = retry_if
        self._verify = verify
        self._timeout = timeout
        self._gate = _gates.setdefault(f"{name} {self._url}", _Gate())

    def get(self, path: str, query: Data | None = None) -> Data:
        return self.request("GET", path, query=query)

    def find(self, path: str, query: Data | None = None) -> Data | None:
        """As `get`, but None if there is no such object."""
        return self._unless_missing("GET", path, query)

    def post(self, path: str, body: Data, query: Data | None = None, **options: Any) -> Data:
        return self.request("POST", path, body, query, **options)

    def put(self, path: str, body: Data, query: Data | None = None, **options: Any) -> Data:
        return self.request("PUT", path, body, query, **options)

    def patch(self, path: str, body: Data, query: Data | None = None, **options: Any) -> Data:
        return self.request("PATCH", path, body, query, **options)

    def delete(self, path: str, query: Data | None = None, **options: Any) -> Data | None:
        """None if the object was already gone."""
        return self._unless_missing("DELETE", path, query, **options)

    def numbered_pages(self, path: str, key: str, query: Data | None = None) -> Iterator[Any]:
        """The items under `key` of pages 1, 2... until `total_count` or X-Total-Count. A map gives its pairs."""
        seen = 0
        for page in count(1):
            response = self._send("GET", path, None, {**(query or {}), "page": page}, None, True)
            reply = self._decode(response)
            items = reply.get(key) or []
            yield from items.items() if isinstance(items, dict) else items
            seen += len(items)
            if not items or seen >= int(reply.get("total_count") or response.headers.get("X-Total-Count", 0)):
                return

    def token_pages(self, path: str, key: str, query: Data | None = None) -> Iterator[Any]:
        """The items under `key` of each page, following `nextPageToken`."""
        token = None
        while True:
            reply = self.get(path, {**(query or {}), "pageToken": token})
            yield from reply.get(key) or ()
            if not (token := reply.get("nextPageToken")):
                return

    def request(
        self,
        method: str,
        path: str,
        body: Data | None = None,
        query: Data | None = None,
        *,
        headers: Headers | None = None,
        idempotent: bool = False,
    ) -> Data:
        """A POST that may have arrived raises `Uncertain` rather than being sent again, unless it is `idempotent`."""
        return self._decode(self._send(method, path, body, query, headers, idempotent or method != "POST"))

    def _unless_missing(self, method: str, path: str, query: Data | None, **options: Any) -> Data | None:
        try:
            return self.request(method, path, query=query, **options)
        except ApiError as failure:
            # A 404 that isn't JSON is from a proxy or a wrong URL, and says nothing about the object.
            if failure.status == 404 and failure.body:
                return None
            raise

    def _send(
        self, method: str, path: str, body: Data | None, query: Data | None, headers: Headers | None, repeatable: bool
    ) -> httpx.Response:
        import httpx

        attempt, in_doubt = 0, False
        while True:
            attempt += 1
            pause = 0.0
            try:
                response = self._exchange(method, path, body, query, headers)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError) as cause:
                # The cause's text may quote a header, and so a secret.
                detail = f"{method} {path}: the API's address or a credential holds characters that it can't."
                raise ApiError(f"Invalid request to {self.name}", detail) from cause
            except httpx.RequestError as cause:
                problem = ApiError(
                    f"No answer from {self.name}", f"{method} {path}: {str(cause) or type(cause).__name__}"
                )
                arrived = not isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            else:
                if response.is_success:
                    return response
                problem = self._refusal(method, path, response)
                arrived = problem.status >= 500 and problem.status != 501
                wanted = self._retry_if(problem.status, problem.body) if self._retry_if else None
                if not (arrived or (problem.status == 429 if wanted is None else wanted)):
                    raise problem
                asked = response.headers.get("Retry-After", "")
                pause = min(float(asked), _LONGEST_RETRY_AFTER) if asked.isdecimal() else 0.0
            in_doubt = in_doubt or (arrived and method == "POST")
            exhausted = attempt >= (_THROTTLED_ATTEMPTS if problem.status == 429 else ATTEMPTS)
            if in_doubt and (exhausted or not repeatable):
                first = problem.diagnostics[0]
                raise Uncertain(first.summary, first.detail, problem.status, problem.body)
            if exhausted:
                raise problem
            pause = max(pause, self._link.pause_after(attempt))
            if problem.status == 429:
                self._gate.closed_until = max(self._gate.closed_until, time.monotonic() + pause)
            self._link.sleep(pause)

    def _exchange(
        self, method: str, path: str, body: Data | None, query: Data | None, extra: Headers | None
    ) -> httpx.Response:
        headers = {**(self._headers() if callable(self._headers) else self._headers), **(extra or {})}
        content = None if body is None else msgspec.json.encode(body)
        if content:
            headers = {"Content-Type": "application/json", **headers}
        params = {name: item for name, item in (query or {}).items() if item is not None} or None
        client = self._link.client(self._verify)
        with self._gate.slots:
            while (closed_for := self._gate.closed_until - time.monotonic()) > 0:
                self._link.sleep(closed_for)
            began, status = time.monotonic(), 0
            try:
                response = client.request(
                    method, self._url + path, content=content, params=params, headers=headers, timeout=self._timeout
                )
                status = response.status_code
            finally:
                _log(f"{self.name}: {method} {path}: {status or 'no reply'} in {time.monotonic() - began:.3f} s")
        self._compare_clocks(response.headers.get("Date"))
        return response

    def _compare_clocks(self, date: str | None) -> None:
        from email.utils import mktime_tz, parsedate_tz

        if date and (parts := parsedate_tz(date)):
            offset = mktime_tz(parts) - time.time()
            self._link.clock_offset = offset if abs(offset) > _CLOCK_NOISE else 0.0

    def _refusal(self, method: str, path: str, response: httpx.Response) -> ApiError:
        body = _json_object(response.content)
        words = (body and self._explain(body)) or response.reason_phrase
        verb = "failed" if response.is_server_error else "refused the request"
        detail = f"{words}\n({method} {path}: HTTP {response.status_code})"
        return ApiError(f"{self.name} {verb}", detail, response.status_code, body)

    def _decode(self, response: httpx.Response) -> Data:
        reply = _json_object(response.content or b"{}")
        if reply is None:
            request = response.request
            detail = f"The reply to {request.method} {request.url.path} is not a JSON object."
            kind = Uncertain if request.method == "POST" else ApiError
            raise kind(f"Unreadable reply from {self.name}", detail, response.status_code)
        return reply


def _log(line: str) -> None:
    """For TF_LOG. A line has no headers, query or body, and so no secrets."""
    from logging import getLogger

    getLogger("providers.driver").debug(line)


def _json_object(content: bytes) -> Data | None:
    try:
        return msgspec.json.decode(content, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
