"""The emulator is sent the requests that the real API was sent, and must answer in the same shape."""

import json
import re

import httpx
import pytest

from providers.sandbox import Sandbox
from providers.sandbox.scaleway.offers import VERSIONS
from tests.support.tools import SHARED

RECORDINGS = sorted((SHARED / "apis/scaleway-recordings").glob("*.jsonl"))
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MAPS = {"servers", "conditions", "labels", "kubelet_args", "available_kubelet_args"}
# Fields that the API has since dropped.
RETIRED = {"new_images_enabled", "sbs_csi_enabled", "dashboard_enabled", "ingress", "full_vpc_integraton_enabled"}


def exchanges(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def endpoint(exchange):
    path = UUID.sub("ID", exchange["path"].partition("?")[0])
    return re.sub(r"(?<=regions/|./zones/)[\w-]+|\d+\.\d+\.\d+", "X", path)


def shape(value, path=""):
    """Each path in a JSON value, with its type."""
    if isinstance(value, dict):
        is_map = path.rpartition(".")[2] in MAPS
        inner = (shape(item, f"{path}.{'*' if is_map else key}") for key, item in value.items() if key not in RETIRED)
    else:
        inner = (shape(item, f"{path}[]") for item in value) if isinstance(value, list) else ()
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}.union(*inner)


def offered_version(found):
    """Older recordings ask for versions that are no longer offered."""
    same_minor = [each for each in VERSIONS if each.rpartition(".")[0] == found[0].rpartition(".")[0]]
    return (same_minor or list(VERSIONS))[0]


def replay(recording, client):
    """Each recorded exchange with the sandbox's reply to it."""
    ids = {}
    for exchange in exchanges(recording):
        if "/v1/zones/" in exchange["path"] and "/servers/" in exchange["path"]:
            continue  # Upstream's tests look at a node's virtual machine.
        text = UUID.sub(lambda found: ids.get(found[0], found[0]), json.dumps([exchange["path"], exchange["request"]]))
        path, body = json.loads(re.sub(r"(?<![\d.])1\.3\d\.\d+(?![\d.])", offered_version, text))
        path = re.sub(r"resource_name=[^&]*&?", "", path)
        reply = client.request(exchange["method"], path, json=body)
        if exchange["method"] == "POST" and reply.is_success:
            ids[exchange["response"]["id"]] = reply.json()["id"]
        yield exchange, reply


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    if not RECORDINGS:
        pytest.skip("needs the recordings of the real API")
    results = []
    for recording in RECORDINGS:
        with Sandbox(tmp_path_factory.mktemp("cloud"), delay=0) as sandbox:
            client = httpx.Client(transport=sandbox.transport(), base_url="http://x", headers={"X-Auth-Token": "t"})
            results += replay(recording, client)
    return results


def test_each_write_gets_the_recorded_status(replayed):
    writes = [(exchange, reply) for exchange, reply in replayed if exchange["method"] != "GET"]
    assert len(writes) > 100
    for exchange, reply in writes:
        assert reply.status_code == exchange["status"], (exchange["path"], reply.text)
        if "status" in (exchange["response"] or {}):
            assert reply.json()["status"] == exchange["response"]["status"], exchange["path"]


def test_each_reply_has_the_recorded_shape(replayed):
    real, ours = {}, {}
    for exchange, reply in replayed:
        real.setdefault((endpoint(exchange), exchange["status"]), set()).update(shape(exchange["response"]))
        ours.setdefault((endpoint(exchange), reply.status_code), set()).update(
            shape(reply.json() if reply.content else None)
        )
    assert len(real) > 20
    for key, recorded in real.items():
        # A reply may hold a field that the API has had only since this endpoint was recorded, but none of its own.
        known = {re.sub(r"^\.\w+\[\]", "", path) for shapes in real.values() for path, _ in shapes}
        recorded_paths = {path for path, _ in recorded}
        missing = recorded_paths - {path for path, _ in ours[key]} - {".servers.*.alt_names[]"}
        mistyped = {(path, kind) for path, kind in ours[key] - recorded if path in recorded_paths}
        invented = {re.sub(r"^\.\w+\[\]", "", path) for path, _ in ours[key]} - known
        assert not missing | mistyped | invented, (key, missing, mistyped, invented)
