"""The arguments of a TPU node, which a VM has itself and a queued resource has for each node that it asks for."""

from __future__ import annotations

import re

from msgspec.structs import replace

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, matching, one_of
from providers.driver.fields import STRING_MAP, STRINGS, Data, Field, Fields, block, computed, optional, required
from providers.driver.protobuf import both_blank, is_blank
from providers.google.resource import same_reference

TPU_ID = matching(r"[A-Za-z0-9_.~+%-]+", "made of letters, digits and _.~+%-")
_PUBSUB = "https://www.googleapis.com/auth/pubsub"


def added(field: Field) -> Field:
    """An argument that the real provider lacks. Its configurations can't have it, and must still plan no change."""
    return replace(field, lingers=True)


def _same_scopes(stored: list[str], written: list[str]) -> bool:
    """The API adds Pub/Sub to any scopes, and chooses them all if it is sent none."""
    return not written or [each for each in stored if each != _PUBSUB] == [each for each in written if each != _PUBSUB]


def _same_key(stored: str, written: str) -> bool:
    return re.sub("/cryptoKeyVersions/[0-9]+$", "", stored) == written


def _short_enough(text: str) -> str | None:
    return "must have at most 512 characters" if len(text) > 512 else None


_NETWORK: Fields = {
    "network": optional(STRING, "Without it, the default network.", computed=True, same=same_reference),
    "subnetwork": optional(STRING, "Without it, the default subnetwork.", computed=True, same=same_reference),
    "enable_external_ips": optional(BOOL, "Whether the workers get public addresses."),
    "can_ip_forward": optional(BOOL, "Whether the workers may forward packets."),
    "queue_count": optional(NUMBER, "Queues of the network interface.", check=between(0)),
}
_SCHEDULING: Fields = {
    "preemptible": optional(BOOL, "Whether it may be preempted, and lasts a day at most."),
    "reserved": optional(BOOL, "Whether it uses reserved capacity."),
    "spot": optional(BOOL, "Whether it is a Spot VM."),
    "provisioning_model": added(
        optional(STRING, "How its capacity is bought.", check=one_of("STANDARD", "SPOT", "RESERVATION_BOUND"))
    ),
    "reservation_name": added(optional(STRING, "The reservation to use.")),
    "termination_timestamp": computed(STRING, "When it will be ended.", default=""),
}
_BOOT_DISK: Fields = {
    "customer_encryption_key": block(
        {"kms_key_name": optional(STRING, "The Cloud KMS key.", same=_same_key)}, "The disk's own key."
    ),
    "enable_confidential_compute": optional(BOOL, "Whether the disk is for confidential computing."),
    "source_image": added(optional(STRING, "The image to start from.", same=same_reference)),
    "storage_pool": added(optional(STRING, "The storage pool to make it in.", same=same_reference)),
    "disk_size_gb": added(optional(NUMBER, "Its size.", to_api=str, check=between(0))),
    "provisioned_iops": added(optional(NUMBER, "Operations a second.", to_api=str, check=between(0))),
    "provisioned_throughput": added(optional(NUMBER, "Megabytes a second.", to_api=str, check=between(0))),
}
_DATA_DISK: Fields = {
    "source_disk": required(STRING, "`projects/P/zones/Z/disks/D`.", same=same_reference),
    "mode": optional(
        STRING,
        "READ_WRITE, for one node only, or READ_ONLY.",
        default="READ_WRITE",
        check=one_of("READ_WRITE", "READ_ONLY"),
        same=lambda stored, written: (stored or "READ_WRITE") == written,
    ),
    "worker_ids": added(optional(STRINGS, "The workers to attach it to. Without it, all.")),
}

NODE: Fields = {
    "runtime_version": required(STRING, "The software that the workers run.", replaces=True),
    "accelerator_type": optional(
        STRING,
        "Such as v5litepod-8. With neither this nor `accelerator_config`, v2-8.",
        computed=True,
        replaces=True,
        essential=True,
        conflicts=("accelerator_config",),
    ),
    "accelerator_config": block(
        {
            "type": required(STRING, "V2, V3, V4, V5LITE_POD, V5P or V6E."),
            "topology": required(STRING, "The layout of the chips, such as 2x2x1."),
        },
        "The accelerator by its generation and layout.",
        computed=True,
        replaces=True,
    ),
    "description": optional(STRING, "Free text.", check=_short_enough),
    "cidr_block": optional(
        STRING,
        "The /29 that its address comes from.",
        computed=True,
        replaces=True,
        check=matching(r"([0-9]{1,3}\.){3}[0-9]{1,3}/29", 'a /29, such as "10.0.0.0/29"'),
    ),
    "network_config": block(
        _NETWORK, "Its one network.", computed=True, replaces=True, essential=True, conflicts=("network_configs",)
    ),
    "network_configs": block(_NETWORK, "Its several networks.", "list", replaces=True),
    "service_account": block(
        {
            "email": optional(STRING, "Without it, Compute Engine's default account.", computed=True, essential=True),
            "scope": optional(STRINGS, "OAuth scopes.", computed=True, essential=True, same=_same_scopes),
        },
        "The account that the workers act as.",
        computed=True,
        replaces=True,
        essential=True,
    ),
    "scheduling_config": block(_SCHEDULING, "How it is scheduled.", replaces=True, same=both_blank),
    "shielded_instance_config": block(
        {"enable_secure_boot": required(BOOL, "Whether it boots securely.")},
        "Shielded VM options.",
        replaces=True,
        same=both_blank,
    ),
    "data_disks": block(_DATA_DISK, "Further disks.", "list"),
    "labels": optional(STRING_MAP, "Labels."),
    "metadata": optional(STRING_MAP, "All of its metadata, such as startup-script."),
    "tags": optional(STRINGS, "Network tags."),
    "autocheckpoint_enabled": added(optional(BOOL, "Whether it checkpoints before maintenance.", replaces=True)),
    "boot_disk_config": added(block(_BOOT_DISK, "Its boot disk.", replaces=True, same=both_blank)),
}


def spelt_as_stored(node: Data, stored: Data | None) -> Data:
    """The API has `{}` for some blocks that were never sent. Each stays only if it was written."""
    blocks = ("scheduling_config", "shielded_instance_config", "boot_disk_config")
    return node | {name: None for name in blocks if is_blank(node[name]) and (stored or {}).get(name) is None}
