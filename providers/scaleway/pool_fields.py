"""The attributes of scaleway_k8s_pool."""

from __future__ import annotations

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, one_of
from providers.driver.fields import STRING_MAP, block, computed, computed_block, optional, required
from providers.scaleway import common, ids
from providers.scaleway.versions import covers, is_version

GIGABYTE = 10**9


def server_name(node_type: str) -> str:
    """The Instance API's spelling of a node type. The Kubernetes API answers `dev1_m` for `DEV1-M`."""
    return node_type.upper().replace("_", "-")


_TAINT = {
    "key": required(STRING, "The taint's key."),
    "value": required(STRING, "Its value."),
    "effect": required(
        STRING,
        "`NoSchedule`, `PreferNoSchedule` or `NoExecute`.",
        advice=one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
    ),
}
_UPGRADE_POLICY = {
    "max_unavailable": optional(NUMBER, "How many nodes may be down at once.", default=1, check=between(0)),
    "max_surge": optional(NUMBER, "How many extra nodes may be added meanwhile.", default=0, check=between(0)),
}
_PRIVATE_IP = {"id": computed(STRING, "Its id in IPAM."), "address": computed(STRING, "The address.")}
NODE = {
    "id": computed(STRING, "The node's UUID."),
    "name": computed(STRING, "Its name."),
    "status": computed(STRING, "Its status, such as `ready`."),
    "public_ip": computed(STRING, "Its public IPv4 address, if it has one.", api="public_ip_v4"),
    "public_ip_v6": computed(STRING, "Its public IPv6 address, if it has one."),
    "private_ips": computed_block(_PRIVATE_IP, "Its addresses in the private network.", api=None),
    "srn": common.SRN,
}
FIELDS = {
    "cluster_id": required(
        STRING,
        "Its cluster.",
        replaces=True,
        check=ids.is_id,
        same=ids.same_id,
        send=None,
        refers="scaleway_k8s_cluster",
    ),
    "name": optional(
        STRING, "Unique in the cluster. Without it, one is made up.", computed=True, replaces=True, essential=True
    ),
    "node_type": required(
        STRING,
        "An Instance type such as `DEV1-M`, in either case and with `-` or `_`; or `external`.",
        replaces=True,
        same=lambda before, after: server_name(before) == server_name(after),
    ),
    "size": required(NUMBER, "How many nodes. With `autoscaling`, only how many to start with.", check=between(0)),
    "autoscaling": optional(BOOL, "Whether the autoscaler sets its size.", default=False),
    "min_size": optional(
        NUMBER, "The autoscaler's lower limit. Without it, 1.", computed=True, essential=True, check=between(0)
    ),
    "max_size": optional(
        NUMBER, "Its upper limit. Without it, the first `size`.", computed=True, essential=True, check=between(0)
    ),
    "autohealing": optional(BOOL, "Whether nodes that stay unready are restarted or replaced.", default=False),
    "version": optional(
        STRING,
        "Its Kubernetes version, which can only be raised to the cluster's. Without it, the pool is never upgraded "
        "unless the cluster's `upgrade_pools` does so.",
        computed=True,
        check=is_version,
        same=lambda before, after: covers(after, before),
        send=None,
    ),
    "container_runtime": optional(
        STRING,
        "The container runtime.",
        default="containerd",
        replaces=True,
        advice=one_of("containerd", "docker", "crio"),
    ),
    "root_volume_type": optional(
        STRING,
        "`l_ssd`, `sbs_5k` or `sbs_15k`.",
        computed=True,
        replaces=True,
        essential=True,
        advice=one_of("default_volume_type", "l_ssd", "b_ssd", "sbs_5k", "sbs_15k"),
        same=lambda _, after: after == "default_volume_type",
    ),
    "root_volume_size_in_gb": optional(
        NUMBER,
        "Each node's disk, from 20 GB.",
        computed=True,
        replaces=True,
        essential=True,
        api="root_volume_size",
        same=lambda _, after: after == 0,
        to_api=lambda size: size * GIGABYTE or None,
        from_api=lambda size: size // GIGABYTE,
    ),
    "public_ip_disabled": optional(
        BOOL, "Whether nodes have no public address. That needs a public gateway.", default=False, replaces=True
    ),
    "placement_group_id": optional(
        STRING,
        "The placement group of its nodes.",
        replaces=True,
        check=ids.is_id,
        same=ids.same_id,
        api=None,
        send="placement_group_id",
        to_api=lambda identifier: ids.bare(identifier) or None,
        refers="scaleway_instance_placement_group",
    ),
    "security_group_id": optional(
        STRING, "The security group of its nodes.", computed=True, check=ids.is_id, same=ids.same_id, to_api=ids.bare
    ),
    "tags": common.TAGS,
    "labels": optional(STRING_MAP, "Kubernetes labels for its nodes."),
    "kubelet_args": optional(STRING_MAP, "Arguments for each node's kubelet."),
    "wait_for_pool_ready": optional(BOOL, "Whether a change waits for the nodes.", default=True, local=True),
    "region": common.REGION,
    "zone": common.ZONE,
    "taints": block(_TAINT, "A taint on its nodes.", "set"),
    "startup_taints": block(_TAINT, "A taint that a new node has until something removes it.", "set"),
    "upgrade_policy": block(_UPGRADE_POLICY, "How fast nodes are upgraded.", computed=True, essential=True),
    "current_size": computed(NUMBER, "How many nodes it has now.", api="size"),
    "status": computed(STRING, "Its status, such as `ready`."),
    "nodes": computed_block(NODE, "Its nodes.", api=None),
    **common.RECORD,
}
