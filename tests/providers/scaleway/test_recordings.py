"""The driver reads what the real API once answered."""

import json
import re
from base64 import b64decode

import httpx
import pytest

from language.values import json_codec
from providers.driver.errors import ApiError
from providers.scaleway.driver import DRIVER
from tests.support.drivers import Direct
from tests.support.tools import SHARED

RECORDINGS = sorted((SHARED / "apis" / "scaleway-recordings").glob("*.jsonl"))
UUID = "[0-9a-f-]{36}"
TYPES = {
    "clusters": "scaleway_k8s_cluster",
    "pools": "scaleway_k8s_pool",
    "vpcs": "scaleway_vpc",
    "private-networks": "scaleway_vpc_private_network",
    "placement-groups": "scaleway_instance_placement_group",
    "placement_groups": "scaleway_instance_placement_group",
}
# Attributes that hold a reply's field as it is.
COPIED = {
    "scaleway_k8s_cluster": {"name": "name", "cni": "cni", "type": "type", "apiserver_url": "cluster_url"},
    "scaleway_k8s_pool": {"node_type": "node_type", "current_size": "size", "version": "version", "zone": "zone"},
    "scaleway_vpc": {"name": "name", "is_default": "is_default", "project_id": "project_id"},
    "scaleway_vpc_private_network": {"name": "name", "tags": "tags"},
    "scaleway_instance_placement_group": {"name": "name", "policy_type": "policy_type"},
}
BUSY = ("creating", "deleting")


class Replay:
    """Answers a GET with the reply under test, or else with the one recorded nearest to it."""

    def __init__(self, exchanges):
        self.exchanges, self.now = exchanges, 0

    def __call__(self, request):
        def fits(exchange):
            url = httpx.URL(exchange["path"])
            filters = [name for name in ("pool_id", "page") if name in url.params]
            same = all(url.params[name] == request.url.params.get(name) for name in filters)
            return exchange["method"] == "GET" and url.path == request.url.path and same

        def at_rest(at):
            return self.exchanges[at]["status"] == 200 and self.exchanges[at]["response"].get("status") not in BUSY

        found = [at for at, each in enumerate(self.exchanges) if fits(each) and (at == self.now or at_rest(at))]
        if not found:
            return httpx.Response(404 if "/nodes" not in request.url.path else 200, json={"type": "not_found"})
        exchange = self.exchanges[min(found, key=lambda at: abs(at - self.now))]
        return httpx.Response(exchange["status"], json=exchange["response"], headers=exchange.get("headers"))


def check_object(direct, reply, place):
    found = direct.resource.kind.attributes(reply, place)
    # The codec refuses an attribute of the wrong type.
    type_ = direct.resource.schema.block.type
    json_codec.decode(json_codec.encode(direct.value(found), type_), type_)
    assert found["id"] == f"{place}/{reply['id']}"
    assert {name: found[name] for name in COPIED[direct.type]} == {
        name: reply[key] for name, key in COPIED[direct.type].items()
    }
    if "created_at" in found:
        assert found["created_at"] == reply["created_at"][:19] + "Z"
    if "cni" in reply:
        assert found["auto_upgrade"]["enable"] == reply["auto_upgrade"]["enabled"]
        assert found["version"].count(".") == (1 if reply["auto_upgrade"]["enabled"] else 2)
    if "node_type" in reply:
        assert found["root_volume_size_in_gb"] * 10**9 == reply["root_volume_size"]
    if "subnets" in reply:
        subnets = [found["ipv4_subnet"], *found["ipv6_subnets"]]
        assert [each["subnet_mask"].count(".") for each in subnets] == [3, 15]


def check_reply(replay, exchange):
    """Whether the reply is about something that the driver serves. If so, it has been read and checked."""
    url, reply = httpx.URL(exchange["path"]), exchange["response"]
    place, *steps = url.path.split("/")[4:]
    words = [step for step in steps if not re.fullmatch(UUID, step) and step not in ("upgrade", "set-type")]
    own_id = f"{place}/{steps[1]}" if steps[1:] else ""

    def direct(type_name):
        return Direct(DRIVER, httpx.MockTransport(replay), type_name, region="-".join(place.split("-")[:2]))

    if exchange["status"] == 404 and words[-1] in TYPES:
        if exchange["method"] == "GET" and words != ["placement_groups"]:
            assert direct(TYPES[words[-1]]).imported(own_id) is None
        else:
            failing = Direct(DRIVER, httpx.MockTransport(lambda _: httpx.Response(404, json=reply)), TYPES[words[-1]])
            assert failing.apply({"id": own_id}, None) is None
    elif reply is None:
        assert exchange["status"] == 204
    elif words == ["placement_groups"]:
        if exchange["method"] == "GET":
            assert direct(TYPES[words[0]]).imported(own_id)["policy_mode"] == reply["placement_group"]["policy_mode"]
    elif words[-1] in TYPES:
        for each in reply.get(words[-1], [reply]):
            check_object(direct(TYPES[words[-1]]), each, place)
    elif words[-1] == "kubeconfig":
        kubeconfig = direct("scaleway_k8s_cluster").imported(own_id)["kubeconfig"]
        assert kubeconfig["config_file"] == b64decode(reply["content"]).decode()
        assert kubeconfig["token"].startswith("DUMMY") and kubeconfig["host"].endswith(":6443")
    elif words[-1] == "acls":
        rules = Direct(DRIVER, answering(replay, "/acls", reply), "scaleway_k8s_acl").imported(own_id)["acl_rules"]
        assert sorted((each["id"], each["ip"]) for each in rules) == sorted(
            (each["id"], each.get("ip") or "") for each in reply["rules"]
        )
    elif words[-1] == "nodes":
        nodes = direct("scaleway_k8s_pool").imported(f"{place}/{url.params['pool_id']}")["nodes"]
        assert [(each["id"], each["public_ip"]) for each in nodes] == [
            (each["id"], each["public_ip_v4"] or "") for each in reply["nodes"]
        ]
    elif words == ["ips"] and "resource_name" in url.params:
        check_addresses(replay, place, url.params["resource_name"], reply)
    elif words[0] == "versions":
        newest = reply.get("versions", [reply])[0]
        found = direct("scaleway_vpc").read_data("scaleway_k8s_version", {"name": (*steps[1:], "latest")[0]})
        assert (found["name"], found["available_cnis"]) == (newest["name"], newest["available_cnis"])
    elif words[-1] == "available-types":
        check_types(direct("scaleway_k8s_cluster"), own_id, [each["name"] for each in reply["cluster_types"]])
    elif words == ["products", "servers"]:
        assert direct("scaleway_vpc").resource.kind.session.server_types(place).keys() >= reply["servers"].keys()
    else:
        return False
    return True


def answering(replay, ending, reply):
    return httpx.MockTransport(
        lambda request: httpx.Response(200, json=reply) if request.url.path.endswith(ending) else replay(request)
    )


def check_addresses(replay, region, node_name, reply):
    listings = [(each["response"] or {}).get("nodes", ()) for each in replay.exchanges]
    node = next(node for nodes in listings for node in nodes if node["name"] == node_name)
    transport = answering(answering(replay, "/ips", reply).handler, "/nodes", {"nodes": [node]})
    [found] = Direct(DRIVER, transport, "scaleway_k8s_pool").imported(f"{region}/{node['pool_id']}")["nodes"]
    assert found["private_ips"] == [
        {"id": f"{region}/{each['id']}", "address": each["address"].split("/")[0]} for each in reply["ips"]
    ]


def check_types(direct, cluster_id, offered):
    state = direct.imported(cluster_id)
    config = {name: state[name] for name in ("name", "version", "cni", "private_network_id")}
    for wanted in {"kapsule", "kapsule-dedicated-4", "kapsule-dedicated-16"} - {state["type"]}:
        replaced = direct.plan(state, config | {"type": wanted}).requires_replace
        assert replaced == ([] if wanted in offered else [("type",)])


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_every_recorded_reply_is_read(path):
    replay = Replay([json.loads(line) for line in path.read_text("utf-8").splitlines()])
    others = set()
    for at, exchange in enumerate(replay.exchanges):
        replay.now = at
        try:
            if not check_reply(replay, exchange):
                others.add(re.sub(UUID, "ID", httpx.URL(exchange["path"]).path).split("/", 5)[5])
        except (AssertionError, ApiError) as failure:
            failure.add_note(f"line {replay.now + 1}: {exchange['method']} {exchange['path']}")
            raise
    # The real provider's tests look at the Instances behind a pool, which the driver has no need of.
    assert others <= {"servers/ID"}
