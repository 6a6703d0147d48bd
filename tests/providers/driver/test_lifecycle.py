"""What the kit does for every driver, tried on Scaleway's against the sandbox."""

import json
import time

import httpx
import pytest

from language.diagnostics import EngineError
from language.values.model import NULL, UNKNOWN, Null
from language.values.unknowns import unknown_as_null
from providers.contract import ApplyError, OutcomeUnknown
from providers.sandbox import Sandbox, controls, trouble
from providers.scaleway.driver import DRIVER
from tests.support.drivers import Direct

CLUSTER = {"name": "c", "type": "multicloud", "version": "1.35.3", "cni": "kilo", "delete_additional_resources": False}


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path, delay=0) as sandbox:
        yield sandbox


def driver(sandbox, kind="vpc"):
    return Direct(DRIVER, sandbox.transport(), f"scaleway_{kind}")


def fail(sandbox, **faults):
    with sandbox.world() as world:
        trouble.inject(world.store, trouble.Faults(**faults))


def ids(sandbox):
    return [each["id"] for each in sandbox.objects()]


def recover(sandbox, config, call, kind="vpc"):
    """What a later run finds of a create that was asked for with `call`."""
    later = driver(sandbox, kind)
    found = later.provider.recover(later.type, unknown_as_null(later.plan(None, config).remote.value), call)
    return "no telling" if found is None else (later.data(found) or {}).get("id")


@pytest.mark.parametrize("name", [None, "fixed"])
@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("kind", ["500", "drop"])
def test_a_lost_reply_to_a_create_makes_no_duplicate(sandbox, name, after_effect, kind):
    fail(sandbox, match="POST", count=2, kinds=(kind,), after_effect=after_effect)
    assert [driver(sandbox).apply(None, {"name": name})["id"]] == ids(sandbox)


def test_a_lost_reply_never_takes_the_object_of_a_sibling_with_the_same_name(sandbox):
    vpcs = driver(sandbox)
    first = vpcs.apply(None, {"name": "twin"})
    vpcs.call.request_id = "another"
    fail(sandbox, match="POST", count=1, kinds=("drop",), after_effect=False)
    assert sorted([first["id"], vpcs.apply(None, {"name": "twin"})["id"]]) == sorted(ids(sandbox))


def test_a_create_that_cannot_be_looked_for_stays_in_doubt(sandbox):
    fail(sandbox, match="/vpcs", kinds=("drop",), after_effect=True)
    with pytest.raises(OutcomeUnknown):
        driver(sandbox).apply(None, {"name": "a"})
    assert len(ids(sandbox)) == 1


@pytest.mark.parametrize("config", [{}, {"name": "fixed", "tags": ["a"]}])
def test_recovery_finds_what_the_create_made(sandbox, config):
    killed = driver(sandbox)
    assert recover(sandbox, config, killed.call) is None
    made = killed.apply(None, config)["id"]
    assert recover(sandbox, config, killed.call) == made
    killed.call.tracked = {made}
    assert recover(sandbox, config, killed.call) is None


def test_planning_twice_recovers_twice_but_only_for_the_one_create(sandbox):
    killed, later = driver(sandbox), driver(sandbox)
    planned = unknown_as_null(killed.plan(None, {"name": "a"}).remote.value)
    later.call.started_at = killed.call.started_at
    made = killed.apply(None, {"name": "a"})
    found = [later.provider.recover(later.type, planned, call) for call in (killed.call, killed.call, later.call)]
    assert [later.data(each) for each in found] == [made, made, None]


def test_a_reply_of_an_unknown_shape_is_an_error_and_leaves_a_create_in_doubt():
    vpcs = Direct(DRIVER, httpx.MockTransport(lambda _: httpx.Response(200, json={"a": 1})), "scaleway_vpc")
    with pytest.raises(OutcomeUnknown, match="Unexpected reply"):
        vpcs.apply(None, {})
    with pytest.raises(EngineError, match="Unexpected reply"):
        vpcs.read({"id": "fr-par/1"})


def test_recovery_never_adopts_what_the_create_did_not_make(sandbox):
    config, other = {"name": "fixed", "tags": ["a"]}, driver(sandbox)
    other.apply(None, config)
    call, made_at = other.call, time.time()
    assert recover(sandbox, {"name": "fix"}, call) is None
    assert recover(sandbox, config | {"tags": ["b"]}, call) == "no telling"
    for call.started_at in (made_at + 60, made_at - 86400):
        assert recover(sandbox, config, call) is None
    call.started_at = made_at + 0.001
    assert recover(sandbox, config, call) == "no telling"
    call.started_at = made_at - 60
    other.apply(None, config)
    assert recover(sandbox, config, call) == "no telling"


def test_a_checkpoint_comes_before_the_wait_and_is_enough_to_recover(sandbox):
    clusters = driver(sandbox, "k8s_cluster")
    state = clusters.apply(None, CLUSTER)
    [checkpoint] = clusters.call.checkpoints
    assert clusters.data(checkpoint)["status"] == "creating"
    assert clusters.data(clusters.provider.recover(clusters.type, checkpoint.value, clusters.call)) == state
    with sandbox.world() as world:
        controls.delete(world, "c")
    assert isinstance(clusters.provider.recover(clusters.type, checkpoint.value, clusters.call).value, Null)


def test_a_timeout_leaves_the_object_tracked_and_tainted(sandbox):
    sandbox.delay, clusters = 600, driver(sandbox, "k8s_cluster")
    with pytest.raises(ApplyError, match=r'after 0.05 seconds. Its last status was "creating"') as raised:
        clusters.apply(None, CLUSTER | {"timeouts": {"default": "50ms"}})
    assert [clusters.data(raised.value.remote)["id"]] == ids(sandbox)
    assert not raised.value.healthy


def test_a_stop_ends_the_wait_and_leaves_the_object_sound(sandbox):
    sandbox.delay, clusters = 600, driver(sandbox, "k8s_cluster")
    clusters.call.status = lambda text: clusters.provider.stop()
    with pytest.raises(ApplyError, match="Interrupted") as raised:
        clusters.apply(None, CLUSTER)
    assert [clusters.data(raised.value.remote)["id"]] == ids(sandbox)
    assert raised.value.healthy


def test_a_failed_update_records_what_did_change(sandbox):
    clusters = driver(sandbox, "k8s_cluster")
    state = clusters.apply(None, CLUSTER)
    fail(sandbox, match="/upgrade", kinds=("500",), after_effect=False)
    with pytest.raises(ApplyError) as raised:
        clusters.apply(state, CLUSTER | {"name": "renamed", "version": "1.36.1"})
    left = clusters.data(raised.value.remote)
    assert (left["name"], left["version"]) == ("renamed", "1.35.3")


def test_state_from_other_versions_of_the_provider(sandbox):
    networks = driver(sandbox, "vpc_private_network")
    old = {"id": "fr-par-2/1", "novel": [1], "ipv4_subnet": [{"subnet": "10.0.0.0/24", "novel": True}]}

    def upgraded(version, stored):
        return networks.resource.data(
            networks.provider.upgrade(networks.type, version, json.dumps(stored).encode(), NULL)
        )

    assert upgraded(0, old)["id"] == "fr-par/1"
    assert upgraded(1, old)["ipv4_subnet"]["subnet"] == "10.0.0.0/24"
    for version, stored in ((2, old), (1, {"name": "a"}), (1, old | {"tags": "a"}), (1, [])):
        with pytest.raises(EngineError):
            upgraded(version, stored)

    def kept(new):
        return json.loads(networks.provider.keep_unknown(networks.type, *(json.dumps(x).encode() for x in (old, new))))

    assert kept({"id": old["id"], "ipv4_subnet": [{"subnet": "10.0.0.0/24"}]}) == old
    assert kept({"id": "another"}) == {"id": "another"}


def test_nothing_is_asked_while_the_provider_block_is_unknown():
    clusters = Direct(DRIVER, object(), "scaleway_k8s_cluster", region=UNKNOWN)
    assert clusters.data(clusters.plan(None, CLUSTER).remote)["region"] is UNKNOWN
