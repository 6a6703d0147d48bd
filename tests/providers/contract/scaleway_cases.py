from tests.providers.contract.case import REPLACE, UPDATE, Case, replacements, updates

OTHER_PROJECT = "22222222-2222-4222-8222-222222222222"
NETWORKS = """
resource "scaleway_vpc_private_network" "n" {
  for_each = { a = "fr-par", b = "fr-par", far = "nl-ams" }
  region   = each.value
}
"""
CLUSTERS = (
    NETWORKS
    + """
resource "scaleway_k8s_cluster" "c" {
  for_each                    = { a = "fr-par", b = "fr-par", far = "nl-ams" }
  name                        = each.key
  region                      = each.value
  private_network_id          = scaleway_vpc_private_network.n[each.key].id
  version                     = var.cluster_version
  upgrade_pools               = false
  cni                         = "cilium"
  delete_additional_resources = false
}
variable "cluster_version" {
  default = "1.34.6"
}
"""
)


def network(key):
    return f'${{scaleway_vpc_private_network.n["{key}"].id}}'


def cluster(key):
    return f'${{scaleway_k8s_cluster.c["{key}"].id}}'


VPC = Case(
    type="scaleway_vpc",
    first={},
    steps=[
        *updates({"name": "renamed", "tags": ["a", "b"]}),
        # The API turns both on from the start.
        (None, {"enable_routing": True}),
        (None, {"enable_custom_routes_propagation": True}),
        *replacements({"enable_transitivity": True, "project_id": OTHER_PROJECT, "region": "nl-ams"}),
    ],
    drift=("PATCH", "/vpc/v2/regions/nl-ams/vpcs/{}", {"tags": []}),
)

PRIVATE_NETWORK = Case(
    type="scaleway_vpc_private_network",
    around='resource "scaleway_vpc" "v" {}',
    first={},
    steps=[
        *updates({"name": "renamed", "tags": ["a"], "enable_default_route_propagation": True, "zone": "fr-par-2"}),
        (None, {"is_regional": True}),
        *replacements({"ipv4_subnet.subnet": "10.1.0.0/22", "ipv6_subnets.subnet": "fd46:78ab:30b8:177c::/64"}),
        (REPLACE, {"vpc_id": "${scaleway_vpc.v.id}", "zone": None}),
        (REPLACE, {"project_id": OTHER_PROJECT, "vpc_id": None}),
        (REPLACE, {"region": "nl-ams"}),
    ],
    drift=("PATCH", "/vpc/v2/regions/nl-ams/private-networks/{}", {"name": "other"}),
)

PLACEMENT_GROUP = Case(
    type="scaleway_instance_placement_group",
    first={},
    steps=[
        *updates({"name": "renamed", "tags": ["a"], "policy_type": "low_latency", "policy_mode": "enforced"}),
        *replacements({"project_id": OTHER_PROJECT, "zone": "fr-par-2"}),
    ],
    drift=("PATCH", "/instance/v2alpha1/zones/fr-par-2/placement-groups/{}", {"policy_type": "max_availability"}),
)

CLUSTER = Case(
    type="scaleway_k8s_cluster",
    around=NETWORKS,
    first={
        "name": "first",
        "version": "1.34.6",
        "cni": "cilium",
        "delete_additional_resources": True,
        "private_network_id": network("a"),
    },
    steps=[
        *updates({"delete_additional_resources": False, "name": "renamed", "description": "text", "tags": ["a"]}),
        *updates({"version": "1.35.3", "upgrade_pools": False, "type": "kapsule-dedicated-8"}),
        *updates({"feature_gates": ["HPAScaleToZero"], "admission_plugins": ["AlwaysPullImages"]}),
        *updates({"apiserver_cert_sans": ["k8s.example.com"]}),
        *updates(
            {
                "disable_scale_down": True,
                "scale_down_delay_after_add": "5m",
                "scale_down_unneeded_time": "20m",
                "expander": "most_pods",
                "ignore_daemonsets_utilization": True,
                "balance_similar_node_groups": True,
                "expendable_pods_priority_cutoff": -5,
                "max_graceful_termination_sec": 60,
                "scale_down_utilization_threshold": 0.77,
                "skip_nodes_with_local_storage": True,
                "log_level": 0,
            },
            "autoscaler_config.",
        ),
        (None, {"autoscaler_config.estimator": "binpacking"}),
        (
            UPDATE,
            {
                "auto_upgrade.enable": True,
                "auto_upgrade.maintenance_window_start_hour": 0,
                "auto_upgrade.maintenance_window_day": "any",
                "version": "1.35",
            },
        ),
        *updates({"maintenance_window_start_hour": 3, "maintenance_window_day": "monday"}, "auto_upgrade."),
        (UPDATE, {"open_id_connect_config.issuer_url": "https://id.example/", "open_id_connect_config.client_id": "a"}),
        *updates(
            {
                "client_id": "b",
                "username_claim": "email",
                "username_prefix": "u:",
                "groups_claim": ["groups"],
                "groups_prefix": "g:",
                "required_claim": ["a=b"],
            },
            "open_id_connect_config.",
        ),
        *replacements({"type": "kapsule", "cni": "calico", "private_network_id": network("b")}),
        *replacements({"pod_cidr": "10.64.0.0/15", "service_cidr": "10.40.0.0/20", "service_dns_ip": "10.40.0.20"}),
        (REPLACE, {"project_id": OTHER_PROJECT}),
        (REPLACE, {"region": "nl-ams", "private_network_id": network("far")}),
    ],
    drift=("PATCH", "/k8s/v1/regions/nl-ams/clusters/{}", {"autoscaler_config": {"expander": "price"}}),
)

_TAINT = {"key": "k", "value": "v", "effect": "NoSchedule"}
POOL = Case(
    type="scaleway_k8s_pool",
    around=CLUSTERS + 'resource "scaleway_instance_placement_group" "g" {}',
    first={"cluster_id": cluster("a"), "node_type": "DEV1-M", "size": 1},
    steps=[
        *updates({"size": 2, "max_size": 5, "min_size": 0, "autohealing": True, "tags": ["a"]}),
        *updates({"wait_for_pool_ready": False, "security_group_id": OTHER_PROJECT}),
        *updates({"kubelet_args": {"maxPods": "50"}, "labels": {"a": "b"}}),
        *updates({"upgrade_policy.max_surge": 2, "upgrade_policy.max_unavailable": 0}),
        *(
            step
            for name in ("taints", "startup_taints")
            for step in updates({"": dict(_TAINT), ".key": "k2", ".value": "v2", ".effect": "NoExecute"}, name)
        ),
        (UPDATE, {"version": "1.35.3", "var.cluster_version": "1.35.3"}),
        (UPDATE, {"autoscaling": True}),
        (None, {"container_runtime": "containerd"}),
        *replacements({"name": "named", "node_type": "GP1-XS", "root_volume_type": "sbs_5k"}),
        *replacements({"root_volume_size_in_gb": 50, "public_ip_disabled": True, "cluster_id": cluster("b")}),
        (REPLACE, {"placement_group_id": "${scaleway_instance_placement_group.g.id}"}),
        (REPLACE, {"zone": "fr-par-2", "placement_group_id": None}),
        (REPLACE, {"region": "nl-ams", "zone": "nl-ams-1", "cluster_id": cluster("far")}),
    ],
    drift=("PUT", "/k8s/v1/regions/nl-ams/pools/{}/set-labels", {"labels": {}}),
)

ACL = Case(
    type="scaleway_k8s_acl",
    around=CLUSTERS,
    first={"cluster_id": cluster("a"), "acl_rules": {"ip": "192.0.2.0/24"}},
    steps=[
        *updates({"ip": "198.51.100.7/32", "description": "office"}, "acl_rules."),
        (UPDATE, {"acl_rules.scaleway_ranges": True, "acl_rules.ip": None}),
        (UPDATE, {"no_ip_allowed": True, "acl_rules": None}),
        (REPLACE, {"cluster_id": cluster("b")}),
        (REPLACE, {"region": "nl-ams", "cluster_id": cluster("far")}),
    ],
    drift=("PUT", "/k8s/v1/regions/nl-ams/clusters/{}/acls", {"acls": [{"ip": "203.0.113.0/24"}]}),
)

CASES = [VPC, PRIVATE_NETWORK, PLACEMENT_GROUP, CLUSTER, POOL, ACL]
