import pytest

from providers.sandbox.cloud import Reply

ADDRESS = "data.portainer_kubernetes_gpu.g"
LOOKUP = 'data "portainer_kubernetes_gpu" "g" { endpoint_id = 7 }\n'


@pytest.fixture
def configure(rehearsal):
    with rehearsal.as_if_real() as url:
        yield lambda settings, suffix="": rehearsal.write(
            f'provider "portainer" {{\nendpoint = "{url}{suffix}"\n{settings}\n}}\n' + LOOKUP
        )


def test_the_attributes(rehearsal):
    rehearsal.write(LOOKUP).apply()
    found = rehearsal.attributes(ADDRESS)
    assert (found["id"], found["gpu_node_count"], found["operator_detected"]) == ("portainer-kubernetes-gpu-7", 2, True)
    assert found["total_allocated"] == found["workloads"][0]["gpu_requests"] == {"nvidia.com/gpu": 1}
    assert (found["nodes"][1]["allocated"], found["workloads"][0]["scheduling_issue"]) == ({}, "")


def test_nothing_is_ever_null(rehearsal):
    rehearsal.intercept = lambda *_: Reply(200, {"Summary": None, "Workloads": [{"GPURequests": None}]})
    rehearsal.write(LOOKUP).apply()
    found = rehearsal.attributes(ADDRESS)
    assert (found["degraded_count"], found["total_capacity"], found["nodes"]) == (0, {}, [])
    assert None not in (*found.values(), *found["workloads"][0].values())


@pytest.mark.parametrize("suffix", ["", "/", "/api", "/api/"])
def test_the_endpoint_may_end_in_api(rehearsal, configure, suffix):
    configure('api_key = "k"', suffix).plan()
    (exchange,) = rehearsal.exchanges
    assert (exchange.target, exchange.headers["x-api-key"]) == ("/api/kubernetes/7/gpu", "k")


def test_signing_in_with_custom_headers(rehearsal, configure):
    configure('api_user = "u"\napi_password = "p"\ncustom_headers = { x-proxy = "1" }').plan()
    login, read = rehearsal.exchanges
    assert login.request == {"Username": "u", "Password": "p"}
    assert login.headers["x-proxy"] == read.headers["x-proxy"] == "1"
    assert read.headers["authorization"] == "Bearer sandbox.portainer.token"
    configure('api_key = "k"\ncustom_headers = { x-api-KEY = "theirs" }').plan()
    assert rehearsal.exchanges[-1].headers["x-api-key"] == "theirs"


def test_a_key_and_a_user_conflict_wherever_they_come_from(configure, monkeypatch):
    assert "Conflicting" in configure('api_user = "u"').refusal()
    monkeypatch.setenv("PORTAINER_API_KEY", "k")
    assert "Conflicting" in configure('api_user = "u"\napi_password = "p"').refusal()


def test_refusals_are_explained_without_secrets(rehearsal, configure):
    assert "-sandbox" in configure("").refusal()
    rehearsal.intercept = lambda *_: Reply(404, {"message": "Not found"})
    assert "Business Edition" in configure('api_key = "k"').refusal()
    rehearsal.intercept = lambda *_: Reply(422, {"message": "Invalid credentials", "details": "Unauthorized"})
    refusal = configure('api_user = "u"\napi_password = "SECRET"').refusal()
    assert "Invalid credentials: Unauthorized" in refusal and "SECRET" not in refusal
