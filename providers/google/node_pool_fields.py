"""The attributes of google_gkeonprem_vmware_node_pool."""

from __future__ import annotations

import re
from collections.abc import Mapping

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, one_of
from providers.driver.fields import (
    STRING_MAP,
    STRINGS,
    Field,
    Fields,
    block,
    computed,
    computed_block,
    optional,
    required,
)
from providers.driver.protobuf import both_blank
from providers.google.resource import COMMON, ONE_SEGMENT, same_reference

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_ANNOTATION_BYTES = 256 * 1024
_NO_EFFECT = "EFFECT_UNSPECIFIED"


def _pool_name(text: str) -> str | None:
    if re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text):
        return "must not be shaped like a UUID"
    if len(text) > 40 or not re.fullmatch(_LABEL, text):
        return "must be at most 40 lower-case letters, digits and hyphens, with a letter or digit at each end"
    return None


def annotation_fault(annotations: Mapping[str, str | None]) -> str | None:
    for key in annotations:
        prefix, slash, name = key.rpartition("/")
        if slash and (len(prefix) > 253 or not re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", prefix)):
            return f'has the key "{key}", whose prefix must be a DNS subdomain of at most 253 characters'
        if not re.fullmatch("[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?", name):
            return (
                f'has the key "{key}", whose name must be 1 to 63 letters, digits, "-", "_" and ".", '
                "with a letter or digit at each end"
            )
    size = sum(len(f"{key}{value or ''}".encode()) for key, value in annotations.items())
    return f"must have at most {_ANNOTATION_BYTES} bytes of keys and values" if size > _ANNOTATION_BYTES else None


def _amount(description: str, default: int | None = None) -> Field:
    return optional(NUMBER, description, default=default, to_api=str, check=between(0))


_TAINT: Fields = {
    "key": required(STRING, "Its key."),
    "value": required(STRING, "Its value."),
    "effect": optional(
        STRING,
        "NO_SCHEDULE, PREFER_NO_SCHEDULE or NO_EXECUTE.",
        check=one_of(_NO_EFFECT, "NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"),
        same=lambda stored, written: (stored or _NO_EFFECT) == written,
        to_api=lambda effect: None if effect == _NO_EFFECT else effect,
    ),
}
_VSPHERE: Fields = {
    "datastore": optional(STRING, "The datastore of its machines."),
    "host_groups": optional(STRINGS, "The host groups that they may run in."),
    "tags": block(
        {"category": optional(STRING, "Its category."), "tag": optional(STRING, "Its name.")}, "Tags.", "list"
    ),
}
_CONFIG: Fields = {
    "image_type": required(STRING, "cos, cos_cgv2, ubuntu, ubuntu_cgv2, ubuntu_containerd or windows."),
    "cpus": _amount("CPUs of each node.", 4),
    "memory_mb": _amount("Memory of each node.", 8192),
    "replicas": _amount("How many nodes. What the autoscaler makes of it is no change.", 1),
    "boot_disk_size_gb": _amount("Disk of each node."),
    "image": optional(STRING, "The image, for Windows only.", computed=True),
    "labels": optional(STRING_MAP, "Kubernetes labels of its nodes.", computed=True, essential=True),
    "enable_load_balancer": optional(BOOL, "Whether its nodes may run MetalLB."),
    "taints": block(_TAINT, "Kubernetes taints of its nodes.", "list"),
    "vsphere_config": block(_VSPHERE, "Where its machines run.", same=both_blank),
}
_CONDITION = {name: computed(STRING) for name in ("type", "reason", "message", "last_transition_time", "state")}

FIELDS: Fields = {
    **COMMON,
    "name": required(STRING, "Its short name.", replaces=True, api=None, check=_pool_name),
    "location": required(STRING, "The region of its cluster.", replaces=True, api=None, check=ONE_SEGMENT),
    "vmware_cluster": required(STRING, "Its cluster's name or id.", replaces=True, api=None, same=same_reference),
    "display_name": optional(STRING, "Its name for people."),
    "annotations": optional(
        STRING_MAP, "The annotations that this block manages. Others are kept.", api=None, check=annotation_fault
    ),
    "on_prem_version": optional(STRING, "Without it, its cluster's.", lingers=True),
    "node_pool_autoscaling": block(
        {
            "min_replicas": required(NUMBER, "The fewest nodes.", check=between(0)),
            "max_replicas": required(NUMBER, "The most nodes.", check=between(0)),
        },
        "Lets the autoscaler choose its size.",
    ),
    "config": block(_CONFIG, "What its nodes are like.", required=True),
    "effective_annotations": computed(STRING_MAP, "All of its annotations.", api="annotations"),
    "uid": computed(STRING, "An id that no other pool ever has."),
    "etag": computed(STRING, "Changes whenever the pool does.", volatile=True),
    "state": computed(STRING, "Such as RUNNING, DEGRADED or ERROR."),
    "reconciling": computed(BOOL, "Whether a change is under way."),
    "create_time": computed(STRING, "When it was made."),
    "update_time": computed(STRING, "When it last changed.", volatile=True),
    "delete_time": computed(STRING, "Empty while it exists."),
    "status": computed_block(
        {"error_message": computed(STRING, "What is wrong."), "conditions": computed_block(_CONDITION)},
        "What its controller reports.",
        volatile=True,
    ),
}
