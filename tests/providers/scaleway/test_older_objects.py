"""Objects outlive the provider release that made them, and what Scaleway had on offer then."""

import json

import pytest

from providers.sandbox.scaleway import offers
from tests.support.sandbox import actions

# What release 2.9 of the real provider didn't have yet.
NEWER = {
    "scaleway_k8s_cluster": "private_network_id pod_cidr service_cidr service_dns_ip upgrade_pools srn",
    "scaleway_k8s_pool": "labels taints startup_taints security_group_id public_ip_disabled srn",
    "scaleway_vpc_private_network": "region vpc_id is_regional ipv4_subnet ipv6_subnets srn",
}


def test_a_state_from_an_older_release_plans_no_change(kapsule):
    path = kapsule.path / ".terraform/sandbox/terraform.tfstate"
    state = json.loads(path.read_text("utf-8"))
    for resource in state["resources"]:
        for instance in resource["instances"]:
            instance.pop("identity", None)
            instance.pop("identity_schema_version", None)
            instance["schema_version"] = 0
            attributes = instance["attributes"]
            attributes["since_removed"] = [{"size": 1}]
            for name in NEWER.get(resource["type"], "").split():
                del attributes[name]
            if resource["type"] == "scaleway_vpc_private_network":
                attributes["id"] = attributes["id"].replace("fr-par/", "fr-par-1/")
    path.write_text(json.dumps(state), "utf-8")
    assert actions(kapsule.plan()) == {}


@pytest.mark.parametrize(
    ("old", "new", "address"),
    [
        ("size        = 2", "size = 3", "scaleway_k8s_pool.cpu"),
        ('"1.35.3"', '"1.35.3"\nadmission_plugins = ["AlwaysPullImages"]', "scaleway_k8s_cluster.main"),
    ],
)
def test_what_is_no_longer_offered_can_still_be_planned(kapsule, monkeypatch, old, new, address):
    monkeypatch.delitem(offers.VERSIONS, "1.35.3")
    monkeypatch.delitem(offers.MACHINES, "DEV1-M")
    assert actions(kapsule.plan()) == {}
    assert actions(kapsule.edit(old, new).plan()) == {address: "update"}
