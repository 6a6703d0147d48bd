from tests.providers.contract.case import REPLACE, UPDATE, Case, replacements, updates

PROVIDER = """
provider "google" {
  project = "first"
  zone    = "us-central2-b"
}
"""
_TPU_IDS = ("{project}/{zone}/{name}", "{zone}/{name}", "{name}")
_DISK = "projects/first/zones/us-central2-b/disks/"
_NETWORK = {"network": "a", "subnetwork": "b", "enable_external_ips": True, "can_ip_forward": True, "queue_count": 2}
_REQUEST_ID = "11111111-1111-4111-8111-111111111111"
_MOVES = [
    (REPLACE, {"project": "second"}),
    (REPLACE, {"project": "first"}),
    (UPDATE, {"deletion_policy": "PREVENT"}),
    (UPDATE, {"deletion_policy": None}),
]
_TPU_MOVES = [
    # Each later replacement is sent this id again, and must still make a new object.
    (UPDATE, {"request_id": _REQUEST_ID}),
    *replacements({"name": "renamed", "zone": "europe-west4-a"}),
    (REPLACE, {"zone": "us-central2-b"}),
    *_MOVES,
]
NODE_STEPS = [
    *updates({"description": "text", "labels": {"a": "b", "empty": ""}, "metadata": {"k": "v"}, "tags": ["b", "a"]}),
    *updates({"source_disk": _DISK + "a", "mode": "READ_ONLY", "worker_ids": ["0"]}, "data_disks."),
    *replacements({"runtime_version": "tpu-vm-base", "accelerator_type": "v5litepod-16", "cidr_block": "10.9.0.0/29"}),
    (REPLACE, {"accelerator_config.type": "V4", "accelerator_config.topology": "2x2x1", "accelerator_type": None}),
    (REPLACE, {"accelerator_config.topology": "2x2x2"}),
    *replacements(_NETWORK, "network_config."),
    (REPLACE, {"network_configs.network": "c", "network_config": None}),
    *replacements(_NETWORK, "network_configs."),
    *replacements({"email": "a@first.iam.gserviceaccount.com", "scope": ["https://x/y"]}, "service_account."),
    *replacements({"preemptible": True, "reserved": True, "spot": True}, "scheduling_config."),
    *replacements({"provisioning_model": "SPOT", "reservation_name": "r"}, "scheduling_config."),
    *replacements({"shielded_instance_config.enable_secure_boot": True, "autocheckpoint_enabled": True}),
    *replacements(
        {
            "customer_encryption_key.kms_key_name": "projects/first/locations/us/keyRings/r/cryptoKeys/k",
            "enable_confidential_compute": True,
            "source_image": "image",
            "storage_pool": "pool",
            "disk_size_gb": 200,
            "provisioned_iops": 3000,
            "provisioned_throughput": 140,
        },
        "boot_disk_config.",
    ),
]

VM = Case(
    type="google_tpu_v2_vm",
    around=PROVIDER,
    first={"name": "first", "runtime_version": "tpu-ubuntu2204-base"},
    steps=[*NODE_STEPS, *_TPU_MOVES],
    import_ids=_TPU_IDS,
    drift=("PATCH", "/v2alpha1/projects/first/locations/us-central2-b/nodes/{}?updateMask=labels,tags", {}),
)


def _instead(block, old, new, value):
    return REPLACE, {f"{block}.{new}": value, f"{block}.{old}": None}


_SPEC = "tpu.node_spec."
QUEUED_RESOURCE = Case(
    type="google_tpu_v2_queued_resource",
    around=PROVIDER,
    first={
        "name": "first",
        "tpu": {
            "node_spec": {
                "parent": "projects/first/locations/us-central2-b",
                "node": {"runtime_version": "tpu-ubuntu2204-base"},
            }
        },
    },
    steps=[
        *updates({"wait_for_active": True, "force_delete": False}),
        (UPDATE, {"force_delete": None}),
        *((REPLACE, {f"{_SPEC}node.{path}": value for path, value in step.items()}) for _, step in NODE_STEPS),
        *replacements({"parent": "projects/first/locations/us-central1-a", "node_id": "one"}, _SPEC),
        (REPLACE, {_SPEC + "multi_node_params.node_count": 2, _SPEC + "node_id": None}),
        *replacements({"node_id_prefix": "p", "workload_type": "THROUGHPUT_OPTIMIZED"}, _SPEC + "multi_node_params."),
        (REPLACE, {"spot": {}}),
        (REPLACE, {"best_effort": {}, "spot": None}),
        (REPLACE, {"guaranteed.min_duration": "1h", "best_effort": None}),
        *replacements({"guaranteed.reserved": True, "provisioning_model": "RESERVATION_BOUND"}),
        (REPLACE, {"reservation_name": "projects/first/locations/us-central2-b/reservations/r"}),
        (REPLACE, {"run_duration.max_run_duration": "90m"}),
        _instead("run_duration", "max_run_duration", "termination_time", "2999-01-01T02:00:00+02:00"),
        (REPLACE, {"queueing_policy.valid_until_duration": "3600s"}),
        _instead("queueing_policy", "valid_until_duration", "valid_until_time", "2999-01-01T00:00:00Z"),
        _instead("queueing_policy", "valid_until_time", "valid_after_duration", "0.001s"),
        _instead("queueing_policy", "valid_after_duration", "valid_after_time", "2020-01-01T00:00:00Z"),
        _instead("queueing_policy", "valid_after_time", "valid_interval.start_time", "2020-01-01T00:00:00Z"),
        (REPLACE, {"queueing_policy.valid_interval.end_time": "2999-01-01T01:00:00+01:00"}),
        *_TPU_MOVES,
    ],
    import_ids=_TPU_IDS,
    drift=("DELETE", "/v2alpha1/projects/first/locations/us-central2-b/nodes/p-1", None),
    drift_action=REPLACE,
)

NODE_POOL = Case(
    type="google_gkeonprem_vmware_node_pool",
    around=PROVIDER,
    first={"name": "first", "location": "us-west1", "vmware_cluster": "a", "config": {"image_type": "cos"}},
    steps=[
        *updates({"display_name": "Pool", "annotations": {"example.com/a": "b"}, "on_prem_version": "1.33.0-gke.35"}),
        *updates({"image_type": "windows", "cpus": 8, "memory_mb": 16384, "replicas": 0, "image": "w"}, "config."),
        *updates({"boot_disk_size_gb": 40, "labels": {"a": "b"}, "enable_load_balancer": True}, "config."),
        (UPDATE, {"config.taints.key": "k", "config.taints.value": "v"}),
        *updates({"value": "w", "effect": "NO_SCHEDULE"}, "config.taints."),
        *updates(
            {"datastore": "d", "host_groups": ["h"], "tags.category": "c", "tags.tag": "t"}, "config.vsphere_config."
        ),
        (UPDATE, {"node_pool_autoscaling.min_replicas": 0, "node_pool_autoscaling.max_replicas": 3}),
        *updates({"node_pool_autoscaling.max_replicas": 5, "config.replicas": 2, "display_name": None}),
        *replacements({"name": "renamed", "location": "us-east1", "vmware_cluster": "b"}),
        (None, {"vmware_cluster": "projects/first/locations/us-east1/vmwareClusters/b"}),
        (None, {"vmware_cluster": "b"}),
        *_MOVES,
    ],
    import_ids=("{project}/{location}/{vmware_cluster}/{name}", "{location}/{vmware_cluster}/{name}"),
    drift=(
        "PATCH",
        "/v1/projects/first/locations/us-east1/vmwareClusters/b/vmwareNodePools/{}?updateMask=config.cpus",
        {"config": {"cpus": 2}},
    ),
)

CASES = [VM, QUEUED_RESOURCE, NODE_POOL]
