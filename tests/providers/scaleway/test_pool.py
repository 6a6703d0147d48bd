import re
from collections import Counter

import pytest

from engine.events import Progress
from language.diagnostics import EngineError
from providers.sandbox import controls, trouble
from providers.scaleway import pool
from tests.support.sandbox import actions
from tests.support.stack import consequences, example

CPU, GPU = "scaleway_k8s_pool.cpu", "scaleway_k8s_pool.gpu"
CPU_NAME, CPU_SIZE, CPU_TYPE = 'name        = "cpu"', "size        = 2", 'node_type   = "DEV1-M"'
BEFORE_DESTROY = "\nlifecycle { create_before_destroy = true }"


def test_the_state_has_the_real_providers_shape(kapsule):
    cpu, cluster = kapsule.attributes(CPU), kapsule.attributes("scaleway_k8s_cluster.main")
    assert (cpu["node_type"], cpu["min_size"], cpu["max_size"], cpu["current_size"]) == ("dev1_m", 1, 2, 2)
    assert cpu["cluster_id"] == cluster["id"]
    assert cpu["upgrade_policy"] == [{"max_surge": 0, "max_unavailable": 1}]
    assert cpu["srn"] == f"srn://k8s.scw.eu/regions/fr-par/pools/{cpu['id'][7:]}"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", cpu["created_at"])
    addresses = [each for node in cpu["nodes"] for each in node["private_ips"]]
    assert len({each["address"] for each in addresses}) == 4
    assert all(each["id"].startswith("fr-par/") and "/" not in each["address"] for each in addresses)
    assert "/" not in cpu["security_group_id"] + cpu["nodes"][0]["id"] + cluster["private_network_id"]
    assert kapsule.attributes(GPU)["min_size"] == 0


def test_size_and_tags_update_in_place(kapsule):
    plan = kapsule.edit(CPU_SIZE, "size = 3").edit('["general"]', "[]").converge()
    assert actions(plan) == {CPU: "update"}
    assert kapsule.sent == [("PATCH", "pools", {"size": 3, "tags": []})]
    assert len(kapsule.attributes(CPU)["nodes"]) == 3


@pytest.mark.parametrize("changed", ['node_type = "GP1-XS"', f'{CPU_TYPE}\nzone = "fr-par-2"'])
def test_node_type_or_zone_replaces_that_pool_only(kapsule, changed):
    plan = kapsule.edit(CPU_TYPE, changed).converge()
    assert actions(plan) == {CPU: "delete-then-create"}
    assert consequences(plan) == ""


def test_other_spellings_and_a_pool_that_the_autoscaler_grew_are_no_change(kapsule):
    kapsule.disturb(controls.grow, "gpu", 3)
    kapsule.edit('"DEV1-M"', '"dev1-M"').edit(
        "= scaleway_k8s_cluster.main.id", "= basename(scaleway_k8s_cluster.main.id)"
    )
    assert actions(kapsule.converge()) == {}
    assert (kapsule.attributes(GPU)["size"], kapsule.attributes(GPU)["current_size"]) == (1, 3)


def test_size_is_not_sent_under_autoscaling_and_is_when_that_ends(kapsule):
    kapsule.disturb(controls.grow, "gpu", 4)
    kapsule.edit("size        = 1", "size = 2").converge()
    assert (kapsule.sent, kapsule.attributes(GPU)["current_size"]) == ([], 4)
    plan = kapsule.edit("autoscaling = true", "").converge()
    assert "from 4 nodes to 2" in consequences(plan)
    assert kapsule.sent == [("PATCH", "pools", {"autoscaling": False, "size": 2})]


def test_a_pool_deleted_behind_our_back_is_made_again(kapsule):
    kapsule.disturb(controls.delete, "cpu")
    assert actions(kapsule.converge()) == {CPU: "create"}


def test_a_pool_that_lags_its_cluster_is_upgraded_only_when_the_plan_says_so(kapsule):
    kapsule.edit('"1.35.3"', '"1.36.1"\nupgrade_pools = false').converge()
    kapsule.edit('"general"', '"other"').converge()
    assert (kapsule.sent, kapsule.attributes(CPU)["version"]) == ([("PATCH", "pools", {"tags": ["other"]})], "1.35.3")
    plan = kapsule.edit(CPU_NAME, f'{CPU_NAME}\nversion = "1.36"').converge()
    assert "drained and upgraded" in consequences(plan)
    assert kapsule.sent == [("POST", "upgrade", {"version": "1.36.1"})]


@pytest.mark.parametrize("node_type", ["POP2-6C-24G", "COMPUTE3-X24C-48G", "BASIC2-A12C-48G", "COPARM1-2C-8G"])
def test_the_sandbox_sells_the_sizes_between_powers_of_two_and_arm(kapsule, node_type):
    kapsule.edit('"DEV1-M"', f'"{node_type}"').converge()
    assert kapsule.attributes(CPU)["node_type"] == node_type.lower().replace("-", "_")


def test_a_pool_that_follows_its_clusters_version_is_upgraded_once(kapsule):
    assert actions(kapsule.edit(CPU_NAME, f"{CPU_NAME}\nversion = scaleway_k8s_cluster.main.version").plan()) == {}
    kapsule.edit('"1.35.3"', '"1.36.1"').converge()
    assert kapsule.sent == [("POST", "upgrade", {"version": "1.36.1", "upgrade_pools": True})]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"DEV1-M"', '"GP1-XSS"', r'main.tf:\d+: Node type not available.*Did you mean "GP1-XS"'),
        ('"DEV1-M"', '"DEV1-S"', "too small"),
        ('"fr-par-2"', '"fr-par-3"', "fr-par-3 doesn't sell"),
        (CPU_NAME, f'{CPU_NAME}\nzone = "nl-ams-1"', "only a multicloud cluster"),
        (CPU_NAME, f'{CPU_NAME}\nregion = "nl-ams"', "The cluster is in fr-par"),
        (CPU_NAME, f'{CPU_NAME}\nversion = "1.36.1"', "its cluster's version: 1.35.3"),
        (CPU_NAME, f"{CPU_NAME}\nroot_volume_size_in_gb = 10", "from 20 to"),
        (CPU_NAME, f'{CPU_NAME}\nroot_volume_size_in_gb = 41\nroot_volume_type = "l_ssd"', "from 20 to 40 GB"),
        (CPU_TYPE, 'node_type = "PRO2-XXS"\nroot_volume_type = "l_ssd"', "no local storage"),
        (CPU_NAME, f'{CPU_NAME}\ncontainer_runtime = "docker"', "a new pool can have: containerd"),
        (CPU_TYPE, f'node_type = "GP1-XS"{BEFORE_DESTROY}', "Pool name would clash"),
        ("min_size    = 0", "min_size = 5", '"min_size" is above "max_size"'),
    ],
)
def test_what_would_fail_is_found_before_anything_is_destroyed(kapsule, old, new, message):
    with pytest.raises(EngineError, match=message):
        kapsule.edit(old, new).plan()


def test_the_plan_says_when_a_cluster_loses_its_last_nodes(kapsule):
    text = example("kapsule")
    assert "no nodes" not in consequences(kapsule.edit('"DEV1-M"', '"GP1-XS"').plan())
    assert "no nodes until the new pool is ready" in consequences(kapsule.edit('"L4-1-24G"', '"L4-2-24G"').plan())
    plan = kapsule.write(text[: text.index('resource "scaleway_k8s_pool"')]).plan()
    assert consequences(plan).count("left with no nodes") == 1


def test_an_empty_pool_needs_another_with_nodes(stack, monkeypatch):
    stack.write(example("kapsule")).edit("size        = 1", "size = 0").converge()
    monkeypatch.setattr(pool, "_SIBLING_SECONDS", 0)
    with pytest.raises(EngineError, match="would have no nodes"):
        stack.edit(CPU_SIZE, "size = 0").converge()
    assert stack.sent == []


def test_a_replacement_before_the_destroy_leaves_no_moment_without_ready_nodes(stack, monkeypatch):
    stack.write(example("pool-replacement")).converge()
    old, ready = stack.attributes("scaleway_k8s_pool.workers")["name"], []

    def note_ready_pools(world):
        ready.append(
            tuple(each.name for each in world.store.find("scaleway_k8s_pool") if each.body["status"] == "ready")
        )

    stack.after_request = lambda: stack.disturb(note_ready_pools)
    monkeypatch.setenv("ENGINE_SANDBOX_DELAY", "0.3")
    plan = stack.converge(variables={"node_type": "GP1-XS"})
    new = stack.attributes("scaleway_k8s_pool.workers")["name"]
    assert (list(actions(plan).values()), consequences(plan)) == (["create-then-delete"], "")
    assert list(dict.fromkeys(ready)) == [(old,), (old, new), (new,)]


def test_no_stock_fails_that_pool_alone_and_leaves_no_phantom(stack):
    stack.write(example("kapsule")).disturb(lambda world: trouble.exhaust_capacity(world.store, "L4-1-24G"))
    with pytest.raises(EngineError, match="out of stock"):
        stack.converge()
    assert actions(stack.plan()) == {GPU: "create"}


def test_a_refresh_of_many_pools_fetches_their_cluster_once(stack):
    count = 30
    text = example("pool-replacement").replace("  size ", f"  count = {count}\n  size ")
    stack.write(text[: text.index("output")]).converge()
    stack.plan()
    asked = Counter(re.sub("[0-9a-f-]{36}", "ID", each.target.partition("?")[0]) for each in stack.exchanges)
    assert asked["/k8s/v1/regions/fr-par/clusters/ID"] == 1
    assert asked.total() <= 3 * count + 4


def test_creates_that_only_wait_hold_no_slot(stack, monkeypatch):
    text = example("pool-replacement").replace("  size ", "  count = 30\n  size ").partition("output")[0]
    stack.write(text.replace("count = 30", "count = 0")).converge()
    monkeypatch.setenv("ENGINE_SANDBOX_DELAY", "600")

    def finish_once_all_are_asked_for(world):
        pools = world.store.find("scaleway_k8s_pool")
        for each in [*pools, *world.store.find("scaleway_k8s_cluster")] if len(pools) == 30 else ():
            each.due = each.due and world.now
            world.store.put(each)

    stack.after_request = lambda: stack.disturb(finish_once_all_are_asked_for)
    stack.write(text.replace("  size ", '  timeouts { create = "30s" }\n  size ')).converge()
    assert len(stack.sent) == 30


def test_a_wait_shows_the_clouds_status(stack, monkeypatch):
    monkeypatch.setenv("ENGINE_SANDBOX_DELAY", "1")
    stack.write(example("pool-replacement")).converge()
    assert {"creating", "scaling"} <= {event.status for event in stack.events if isinstance(event, Progress)}


def test_a_tainted_pool_would_clash_too(kapsule, folder):
    folder.run("-sandbox", "taint", CPU)
    with pytest.raises(EngineError, match="Pool name would clash"):
        kapsule.edit(CPU_TYPE, CPU_TYPE + BEFORE_DESTROY).plan()
