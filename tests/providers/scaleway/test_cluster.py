import pytest

from language.diagnostics import EngineError
from providers.sandbox import controls, trouble
from tests.support.sandbox import actions
from tests.support.stack import consequences, example

CLUSTER = "scaleway_k8s_cluster.main"
CNI, VERSION = '"cilium"', '"1.35.3"'
NETWORK = "private_network_id          = scaleway_vpc_private_network.main.id"
KEEP, TAKE = "delete_additional_resources = false", "delete_additional_resources = true"
AUTO_UPGRADE = 'auto_upgrade {\nenable = %s\nmaintenance_window_day = "any"\nmaintenance_window_start_hour = 0\n}'


def test_the_state_has_the_real_providers_shape(kapsule):
    cluster = kapsule.attributes(CLUSTER)
    [kubeconfig], [autoscaler] = cluster["kubeconfig"], cluster["autoscaler_config"]
    assert kubeconfig["host"] == cluster["apiserver_url"]
    assert kubeconfig["token"] and kubeconfig["token"] in kubeconfig["config_file"]
    assert (autoscaler["expendable_pods_priority_cutoff"], autoscaler["max_graceful_termination_sec"]) == (0, 0)
    assert cluster["open_id_connect_config"][0]["groups_claim"] == []
    assert (cluster["type"], cluster["description"], cluster["timeouts"]) == ("kapsule", "", None)


def test_cni_replaces_the_cluster_and_its_pools_in_order(kapsule):
    plan = kapsule.edit(CNI, '"calico"').converge()
    assert actions(plan) == dict.fromkeys(
        (CLUSTER, "scaleway_k8s_pool.cpu", "scaleway_k8s_pool.gpu"), "delete-then-create"
    )
    assert [f"{method} {what}" for method, what, _ in kapsule.sent] == [
        *("DELETE pools", "DELETE pools", "DELETE clusters"),
        *("POST clusters", "POST pools", "POST pools"),
    ]


def test_a_replacement_keeps_the_network_that_the_new_cluster_needs(kapsule):
    kapsule.edit(KEEP, TAKE).converge()
    assert kapsule.sent == []
    assert "load balancers are left behind" in consequences(kapsule.edit(CNI, '"calico"').converge())
    assert "load balancers are deleted too" in consequences(kapsule.converge("destroy"))
    assert any(each.target.endswith("with_additional_resources=true") for each in kapsule.exchanges)
    assert kapsule.cloud.objects() == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (VERSION, '"1.37.0"', r"main.tf:\d+: Kubernetes version not offered.*1.36.1, 1.35.3"),
        (VERSION, '"1.34.6"', "can't be downgraded"),
        (VERSION, '"1.35"', "must be x.y.z"),
        (VERSION, f"{VERSION}\n{AUTO_UPGRADE % 'true'}", "must be x.y,"),
        (CNI, '"flannel"', "has: cilium, cilium_native"),
        (CNI, '"calico"\nfeature_gates = ["Teleport"]', 'For "feature_gates"'),
        (CNI, f'{CNI}\nfeature_gates = ["Teleport"]', 'For "feature_gates"'),
        (CNI, '"kilo"\ntype = "multicloud"', "can't be in a private network"),
        (NETWORK, "", "Missing private network"),
        (CNI, f'{CNI}\ntimeouts {{ create = "soon" }}', "must be a duration"),
    ],
)
def test_what_would_fail_is_found_before_anything_is_destroyed(kapsule, old, new, message):
    with pytest.raises(EngineError, match=message):
        kapsule.edit(old, new).plan()


def test_an_upgrade_goes_one_minor_version_at_a_time(stack):
    stack.write(example("kapsule")).edit(VERSION, '"1.34.6"').converge()
    with pytest.raises(EngineError, match=r"apply 1\.35 first"):
        stack.edit('"1.34.6"', '"1.36.1"').plan()
    plan = stack.edit('"1.36.1"', VERSION).converge()
    assert "from Kubernetes 1.34.6 to 1.35.3" in consequences(plan)


def test_auto_upgrade_goes_on_and_off_with_no_upgrade(kapsule):
    kapsule.edit(VERSION, f'"1.35"\n{AUTO_UPGRADE % "true"}').converge()
    assert [what for _, what, _ in kapsule.sent] == ["clusters"]
    assert actions(kapsule.edit(AUTO_UPGRADE % "true", "").plan()) == {}
    kapsule.edit('"1.35"', f"{VERSION}\n{AUTO_UPGRADE % 'false'}").converge()
    assert [what for _, what, _ in kapsule.sent] == ["clusters"]


def test_a_type_changes_in_place_only_where_scaleway_offers_it(kapsule):
    plan = kapsule.edit(CNI, f'{CNI}\ntype = "kapsule-dedicated-8"').converge()
    assert (actions(plan), "commitment" in consequences(plan)) == ({CLUSTER: "update"}, True)
    assert actions(kapsule.edit("dedicated-8", "dedicated-4").plan())[CLUSTER] == "delete-then-create"
    assert "kapsule-dedicated-16" in " ".join(map(str, kapsule.warnings))


def test_a_lost_reply_to_an_upgrade_is_not_sent_twice(kapsule):
    faults = trouble.Faults(match="/upgrade", kinds=("drop",), count=1, after_effect=True)
    kapsule.disturb(lambda world: trouble.inject(world.store, faults))
    kapsule.edit(VERSION, '"1.36.1"').converge()
    assert [what for _, what, _ in kapsule.sent] == ["upgrade"]


def test_zeros_and_a_trailing_slash_survive_a_create(stack):
    stack.write(example("cluster-settings")).edit(
        "autoscaler_config {", "autoscaler_config {\nlog_level = 0"
    ).converge()
    cluster = stack.attributes(CLUSTER)
    assert cluster["autoscaler_config"][0]["log_level"] == 0
    assert cluster["open_id_connect_config"][0]["issuer_url"] == "https://login.example.com/"
    assert stack.attributes("scaleway_k8s_pool.workers")["upgrade_policy"] == [{"max_surge": 1, "max_unavailable": 0}]


def test_a_create_sends_no_block_that_was_not_written(kapsule):
    [cluster] = [body for _, what, body in kapsule.sent if what == "clusters"]
    assert not {"auto_upgrade", "open_id_connect_config"} & cluster.keys()


def test_data_sources(kapsule):
    blocks = """
    data "scaleway_k8s_cluster" "named" { name = "demo" }
    data "scaleway_k8s_pool" "named" {
      name       = "gpu"
      cluster_id = data.scaleway_k8s_cluster.named.id
    }
    data "scaleway_k8s_pool" "by_id" { pool_id = basename(scaleway_k8s_pool.cpu.id) }
    data "scaleway_k8s_version" "latest" { name = "latest" }
    """
    kapsule.write(example("kapsule") + blocks).converge()
    found = kapsule.attributes("data.scaleway_k8s_cluster.named")
    assert found["cluster_id"] == found["id"] == kapsule.attributes(CLUSTER)["id"]
    assert kapsule.attributes("data.scaleway_k8s_pool.named")["taints"][0]["effect"] == "NoSchedule"
    assert (
        kapsule.attributes("data.scaleway_k8s_pool.by_id")["pool_id"]
        == kapsule.attributes("scaleway_k8s_pool.cpu")["id"]
    )
    version = kapsule.attributes("data.scaleway_k8s_version.latest")
    assert (version["id"], version["name"], version["major_minor_only"]) == ("fr-par/1.36.1", "1.36.1", "1.36")
    for extra, message in [
        ('output "leak" { value = data.scaleway_k8s_cluster.named.kubeconfig }', "(?i)sensitive"),
        ('data "scaleway_k8s_cluster" "part" { name = "dem" }', "No cluster has this name"),
        ('data "scaleway_k8s_cluster" "gone" { cluster_id = scaleway_vpc.main.id }', "There is no scaleway_k8s_cl"),
        ('data "scaleway_k8s_pool" "alone" { name = "gpu" }', 'set "cluster_id" too'),
        ('data "scaleway_k8s_version" "odd" { name = "../clusters" }', "not offered"),
    ]:
        with pytest.raises(EngineError, match=message):
            kapsule.write(example("kapsule") + blocks + extra).plan()


def test_an_apply_that_changes_nothing_leaves_the_state_as_it_is(stack):
    stack.write(example("cluster-settings")).converge()
    stack.converge()
    before = (stack.path / ".terraform" / "sandbox" / "terraform.tfstate").read_bytes()
    assert stack.converge().drift == []
    assert (stack.path / ".terraform" / "sandbox" / "terraform.tfstate").read_bytes() == before


def test_a_configuration_that_scaleway_would_refuse_can_still_be_destroyed(kapsule):
    kapsule.edit(VERSION, '"1.20.0"').edit('"DEV1-M"', '"NONE"').converge("destroy")
    assert kapsule.cloud.objects() == []


def test_a_cluster_deleted_behind_our_back_is_made_again_with_its_pools(stack):
    stack.write(example("cluster-settings")).converge()
    stack.disturb(controls.delete, stack.attributes(CLUSTER)["id"])
    assert list(actions(stack.converge()).values()) == ["create"] * 3


def test_a_cluster_is_replaced_before_its_destroy_when_its_pool_is(stack):
    stack.write(example("pool-replacement")).edit(KEEP, TAKE).edit("  size ", '  name = "fixed"\n  size ').converge()
    assert set(actions(stack.edit(CNI, '"calico"').converge()).values()) == {"create-then-delete"}
    assert len(stack.cloud.objects()) == 3


def test_an_import_block_takes_an_identity(stack):
    stack.write('resource "scaleway_vpc" "a" { name = "a" }').converge()
    identifier = stack.attributes("scaleway_vpc.a")["id"]
    plan = stack.write(f"""
    removed {{
      from = scaleway_vpc.a
      lifecycle {{ destroy = false }}
    }}
    import {{
      to       = scaleway_vpc.b
      identity = {{ id = "{identifier.removeprefix("fr-par/")}" }}
    }}
    resource "scaleway_vpc" "b" {{ name = "a" }}
    """).converge()
    assert (actions(plan), stack.attributes("scaleway_vpc.b")["id"]) == ({"scaleway_vpc.a": "forget"}, identifier)
