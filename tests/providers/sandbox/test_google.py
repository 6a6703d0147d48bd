import pytest

from tests.support import discovery

ZONE = "/v2alpha1/projects/p/locations/us-west4-a"
REQUEST = f"{ZONE}/queuedResources/q"
NODE = {"runtime_version": "tpu-vm-base"}
SPEC = {"parent": "projects/p/locations/us-west4-a", "node_id": "n", "node": NODE}


def queue(client, **body):
    return client.post(f"{ZONE}/queuedResources?queued_resource_id=q", json={"tpu": {"node_spec": [SPEC]}} | body)


def test_the_states_of_a_queued_resource_and_when_it_can_be_deleted(client, wait):
    def state():
        return client.get(REQUEST).json()["state"]["state"]

    operation = "/v2alpha1/" + queue(client).json()["name"]
    wait(0.01)
    assert (client.get(operation).json()["done"], state()) == (True, "WAITING_FOR_RESOURCES")
    assert client.get(f"{ZONE}/nodes").json() == {}
    wait(0.8)
    assert (state(), client.get(f"{ZONE}/nodes/n").json()["state"]) == ("PROVISIONING", "CREATING")
    assert client.delete(f"{REQUEST}?force=true").json()["error"]["status"] == "FAILED_PRECONDITION"
    wait(0.2)
    assert (state(), client.get(f"{ZONE}/nodes/n").json()["state"]) == ("ACTIVE", "READY")
    assert "when state is ACTIVE" in client.delete(REQUEST).json()["error"]["message"]
    client.delete(f"{ZONE}/nodes/n")
    wait()
    assert state() == "SUSPENDING"
    wait()
    assert client.get(REQUEST).json()["state"] == {"state": "SUSPENDED", "stateInitiator": "USER", "suspendedData": {}}
    assert client.delete(REQUEST).is_success
    wait(0.01)
    assert client.get(REQUEST).json()["error"]["status"] == "NOT_FOUND"


def test_a_request_waits_until_it_is_valid(client, wait):
    queue(client, queueingPolicy={"validAfterDuration": "500s"})
    wait(4.9)
    assert client.get(REQUEST).json()["state"]["state"] == "WAITING_FOR_RESOURCES"
    wait(0.5)
    assert client.get(REQUEST).json()["state"]["state"] == "ACTIVE"


@pytest.mark.parametrize(
    "body",
    [
        {"other": 1},
        {"spot": {}, "guaranteed": {}},
        {"spot": {}, "provisioningModel": "STANDARD"},
        {"queueingPolicy": {"validUntilDuration": "1h"}},
        {"queueingPolicy": {"validUntilDuration": "1s", "validAfterDuration": "1s"}},
        {"tpu": {}},
        {"tpu": {"nodeSpec": [SPEC, SPEC]}},
        {"tpu": {"nodeSpec": [SPEC | {"multiNodeParams": {"nodeCount": 2}}]}},
        {"tpu": {"nodeSpec": [SPEC | {"node": NODE | {"acceleratorType": "v9-8"}}]}},
    ],
    ids=str,
)
def test_requests_that_are_refused(client, sandbox, body):
    assert queue(client, **body).json()["error"]["status"] == "INVALID_ARGUMENT"
    assert sandbox.objects() == []


def test_a_node_is_filled_in_and_patched_by_its_mask(client, wait):
    client.post(f"{ZONE}/nodes?nodeId=n", json=NODE | {"acceleratorType": "v5p-8", "description": "d", "tags": ["t"]})
    wait()
    client.patch(f"{ZONE}/nodes/n?updateMask=description,data_disks", json={"tags": ["ignored"]})
    node = client.get(f"{ZONE}/nodes/n").json()
    assert node["acceleratorConfig"] == {"type": "V5P", "topology": "2x2x1"}
    assert (node["tags"], node.get("description"), node["schedulingConfig"]) == (["t"], None, {})
    for mask in ("", "runtimeVersion", "networkConfig", "networkConfig.network"):
        assert client.patch(f"{ZONE}/nodes/n?updateMask={mask}", json={}).status_code == 400


@pytest.mark.skipif(not discovery.FOLDER.exists(), reason="needs Google's API descriptions")
@pytest.mark.parametrize(
    ("target", "request_body", "reply", "fault"),
    [
        ("nodes?node_id=n", {}, {}, "no parameter node_id"),
        ("others", {}, {}, "no method"),
        ("nodes", {"runtime_version": "a"}, {}, "not a field"),
        ("nodes", {"name": "n"}, {}, "output only"),
        ("nodes", {"dataDisks": [{"mode": ""}]}, {}, "can't be ''"),
        ("nodes", {"bootDiskConfig": {"diskSizeGb": 10}}, {}, "not of type string"),
        ("nodes", {}, {"response": {"@type": "a/b.Node", "createTime": "today"}}, "can't be 'today'"),
    ],
)
def test_the_check_against_googles_descriptions_finds_faults(target, request_body, reply, fault):
    (found,) = discovery.faults("POST", f"{ZONE}/{target}", request_body, 200, reply)
    assert fault in found
