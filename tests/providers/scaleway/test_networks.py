"""The VPC, the private network, and the ACL."""

import pytest

from language.diagnostics import EngineError
from tests.support.sandbox import actions
from tests.support.stack import consequences, example

ACL = "scaleway_k8s_acl.main"


def test_routing_that_was_asked_to_be_off_converges_but_cannot_be_turned_off(stack):
    stack.write('resource "scaleway_vpc" "a" { enable_routing = false }').converge()
    assert "Routing will be on" in " ".join(map(str, stack.warnings))
    stack.edit("false", "true").converge()
    with pytest.raises(EngineError, match="can't be turned off"):
        stack.edit("true", "false").plan()


def test_subnets(stack):
    stack.write("""
    resource "scaleway_vpc" "a" {}
    resource "scaleway_vpc_private_network" "a" {
      vpc_id = basename(scaleway_vpc.a.id)
      ipv4_subnet { subnet = "192.168.0.0/24" }
      ipv6_subnets { subnet = "fd46:78ab:30b8:177c::/64" }
      ipv6_subnets { subnet = "FD46:78ab:30b8:c7df:0::/64" }
    }
    """).converge()
    network = stack.attributes("scaleway_vpc_private_network.a")
    assert network["name"].startswith("tf-pn-")
    assert network["vpc_id"] == stack.attributes("scaleway_vpc.a")["id"]
    assert (network["ipv4_subnet"][0]["subnet_mask"], network["ipv4_subnet"][0]["prefix_length"]) == (
        "255.255.255.0",
        24,
    )
    assert network["ipv6_subnets"][0]["subnet_mask"] == ".".join(["255"] * 8 + ["0"] * 8)
    assert actions(stack.edit('ipv4_subnet { subnet = "192.168.0.0/24" }', "").plan()) == {}
    assert list(actions(stack.edit("177c", "177d").converge()).values()) == ["delete-then-create"]


def test_removing_an_acl_opens_the_api_server_and_the_plan_says_so(stack):
    text = example("cluster-settings")
    stack.write(text).converge()
    assert actions(stack.edit("The office", "Our office").converge()) == {ACL: "update"}
    plan = stack.write(text[: text.index('resource "scaleway_k8s_acl"')]).converge()
    assert "opens the cluster's API server" in consequences(plan)
    [(_, _, body)] = stack.sent
    assert [rule.get("ip") for rule in body["acls"]] == ["0.0.0.0/0", None]


@pytest.mark.parametrize("lifecycle", ["", "lifecycle { create_before_destroy = true }"])
def test_a_renamed_acl_does_not_leave_the_api_server_open(stack, lifecycle):
    header = 'resource "scaleway_k8s_acl" "main" {'
    stack.write(example("cluster-settings")).edit(header, f"{header}\n{lifecycle}").converge()
    stack.edit(header, header.replace("main", "renamed")).converge()
    assert "0.0.0.0/0" not in str(stack.sent[-1])


def test_an_acl_that_lets_nobody_in(stack):
    text = example("cluster-settings")
    stack.write(text).converge()
    text = text[: text.index("  acl_rules {")]
    assert "No address will" in consequences(stack.write(text + "no_ip_allowed = true\n}").converge())
    assert stack.sent == [("PUT", "acls", {"acls": None})]
    for rest, message in [
        ("}", 'Set "acl_rules" or "no_ip_allowed"'),
        ("no_ip_allowed = true\nacl_rules { scaleway_ranges = true }\n}", "Set only one"),
        ('acl_rules { description = "x" }\n}', "Each rule has"),
        ('acl_rules { ip = "1.2.3.4" }\n}', "must be a network"),
    ]:
        with pytest.raises(EngineError, match=message):
            stack.write(text + rest).plan()
