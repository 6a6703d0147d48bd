from tests.providers.contract.case import REPLACE, UPDATE, Case, replacements, updates

_TEMPLATE = "instance_template."
_INTERFACE = _TEMPLATE + "network_interface."
_WINDOW = "maintenance_policy.maintenance_window."
_RECORD = {"fqdn": "a.example.com.", "dns_zone_id": "dns1", "ttl": 300, "ptr": True}

NODE_GROUP = Case(
    type="yandex_kubernetes_node_group",
    first={"cluster_id": "cat1", "scale_policy": {"fixed_scale": {"size": 1}}, "instance_template": {}},
    steps=[
        *updates({"name": "named", "description": "text", "labels": {"a": "b"}, "version": "1.34"}),
        *updates(
            {"node_labels": {"a": "b"}, "node_taints": ["k=v:PreferNoSchedule"], "variables": {"a": "", "b": "c"}}
        ),
        *updates({"workload_identity_federation.enabled": True, "scale_policy.fixed_scale.size": 0}),
        (UPDATE, {"workload_identity_federation.enabled": False}),
        (UPDATE, {"allocation_policy.location.zone": "ru-central1-b"}),
        (REPLACE, {"allocation_policy.location.subnet_id": "e9b1"}),
        (UPDATE, {"deploy_policy.max_expansion": 0, "deploy_policy.max_unavailable": 1}),
        (UPDATE, {"deploy_policy.max_unavailable": 2}),
        (UPDATE, {"maintenance_policy.auto_upgrade": False, "maintenance_policy.auto_repair": True}),
        (UPDATE, {"maintenance_policy.auto_repair": False}),
        (UPDATE, {_WINDOW + "start_time": "00:00", _WINDOW + "duration": "3h"}),
        *updates({"duration": "4h30m", "day": "Monday", "start_time": "15:30:10"}, _WINDOW),
        (UPDATE, {_WINDOW + "day": None}),
        *updates(
            {
                "name": "node-{instance.index}",
                "labels": {"a": "b"},
                "platform_id": "standard-v2",
                "metadata": {"ssh-keys": "k"},
                "reserved_instance_pool_id": "pool1",
                "resources.memory": 0.5,
                "resources.cores": 4,
                "resources.core_fraction": 50,
                "resources.gpus": 1,
                "boot_disk.size": 64,
                "boot_disk.type": "network-ssd",
                "scheduling_policy.preemptible": True,
                "placement_policy.placement_group_id": "group1",
                "container_runtime.type": "Docker",
                "network_acceleration_type": "software_accelerated",
            },
            _TEMPLATE,
        ),
        *updates({"placement_policy": None, "resources.gpus": None, "labels": None}, _TEMPLATE),
        *replacements({"container_network.pod_mtu": 8910, "gpu_settings.gpu_cluster_id": "gpu1"}, _TEMPLATE),
        *replacements({"gpu_settings.gpu_environment": "runc", "nat": True}, _TEMPLATE),
        (REPLACE, {_TEMPLATE + "nat": False}),
        *updates({"subnet_ids": ["b", "a"], "security_group_ids": ["s"], "ipv6": True, "nat": True}, _INTERFACE),
        *updates(_RECORD, _INTERFACE + "ipv4_dns_records."),
        *updates(_RECORD, _INTERFACE + "ipv6_dns_records."),
        (UPDATE, {_INTERFACE + "ipv4": False, _INTERFACE + "nat": False}),
        (UPDATE, {_INTERFACE + "ipv4": None}),
        (REPLACE, {"scale_policy": {"auto_scale": {"min": 0, "max": 3, "initial": 1}}}),
        *updates({"min": 1, "max": 5, "initial": 2}, "scale_policy.auto_scale."),
        *replacements({"allowed_unsafe_sysctls": ["net.*"], "cluster_id": "cat2"}),
    ],
    drift=("PATCH", "/managed-kubernetes/v1/nodeGroups/{}", {"updateMask": "node_taints"}),
)

CASES = [NODE_GROUP]
