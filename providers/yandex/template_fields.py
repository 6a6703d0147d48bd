"""The `instance_template` of a node group."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, matching, one_of
from providers.driver.fields import STRING_MAP, STRING_SET, Check, Data, Field, Fields, block, optional, required
from providers.driver.protobuf import attributes_of, message_of

_GIB = 2**30
_NAT = {"oneToOneNatSpec": {"ipVersion": "IPV4"}}
_SMALLEST_DISK = 30
_LABEL_TEXT = r"[-_./\\@0-9a-z]{0,63}"
_LABEL_RULE = "up to 63 of a-z, 0-9 and -_./\\@"


def labels_check(most: int, values: str = _LABEL_TEXT, value_rule: str = _LABEL_RULE) -> Check:
    def check(labels: Data) -> str | None:
        for key, value in labels.items():
            if not re.fullmatch(f"(?=[a-z]){_LABEL_TEXT}", key):
                return f'has the label "{key}": a key is {_LABEL_RULE}, and starts with a-z'
            if not re.fullmatch(values, value):
                return f'has the label "{key}": a value is {value_rule}'
        return f"must have at most {most} labels" if len(labels) > most else None

    return check


def chosen(type_: Any, description: str, **options: Any) -> Field:
    """An argument for which the cloud has a default."""
    return optional(type_, description, computed=True, essential=True, **options)


def part(fields: Fields, description: str, **options: Any) -> Field:
    """A block for which the cloud has a default."""
    return block(fields, description, computed=True, essential=True, **options)


def _word(make: Callable[..., Field], description: str, words: tuple[str, ...], **options: Any) -> Field:
    """An enumeration, which the API has in upper case and the state in lower."""
    return make(
        STRING,
        description,
        check=lambda text: one_of(*words)(text.lower()),
        same=lambda stored, written: stored.lower() == written.lower(),
        to_api=str.upper,
        from_api=lambda word: "" if word.endswith("_UNSPECIFIED") else word.lower(),
        **options,
    )


def _in_gib(size: str) -> float:
    whole, rest = divmod(int(size), _GIB)
    return int(size) / _GIB if rest else whole


def _left_to_the_cloud(stored: int, written: int) -> bool:
    """Protobuf can't tell 0 from nothing."""
    return written == 0


def _has_nat(address: Data | None) -> bool:
    return bool(address and address.get("oneToOneNatSpec", {}).get("ipVersion") == "IPV4")


_DNS_RECORD: Fields = {
    "fqdn": required(STRING, "Its name."),
    "dns_zone_id": optional(STRING, "Its zone."),
    "ttl": optional(NUMBER, "Seconds.", to_api=str, check=between(0, 86400)),
    "ptr": optional(BOOL, "Whether to make a reverse record too."),
}
_INTERFACE: Fields = {
    "subnet_ids": required(STRING_SET, "Its subnets."),
    "security_group_ids": optional(STRING_SET, "Its security groups."),
    "ipv4": optional(BOOL, "Whether it has an IPv4 address.", default=True, api=None),
    "ipv6": chosen(BOOL, "Whether it has an IPv6 address.", api=None),
    "nat": chosen(BOOL, "Whether it has a public IPv4 address.", api=None),
    "ipv4_dns_records": block(_DNS_RECORD, "DNS records.", "list", api="primaryV4AddressSpec.dnsRecordSpecs"),
    "ipv6_dns_records": block(_DNS_RECORD, "DNS records.", "list", api="primaryV6AddressSpec.dnsRecordSpecs"),
}


def _interface_to_api(interface: Data) -> Data:
    message = message_of(_INTERFACE, interface)
    ipv4, ipv6 = (message.pop(f"primaryV{family}AddressSpec", {}) for family in "46")
    if interface.get("ipv4") or interface.get("nat"):
        message["primaryV4AddressSpec"] = ipv4 | (_NAT if interface.get("nat") else {})
    if interface.get("ipv6"):
        message["primaryV6AddressSpec"] = ipv6
    return message


def _interface_from_api(message: Data) -> Data:
    families = {f"ipv{family}": message.get(f"primaryV{family}AddressSpec") is not None for family in "46"}
    return attributes_of(_INTERFACE, message) | families | {"nat": _has_nat(message.get("primaryV4AddressSpec"))}


_RESOURCES: Fields = {
    "memory": chosen(
        NUMBER,
        "GiB.",
        fractional=True,
        check=lambda gib: None if gib > 0 else "must be above 0",
        same=lambda stored, written: int(stored * _GIB) == int(written * _GIB),
        to_api=lambda gib: str(int(gib * _GIB)),
        from_api=_in_gib,
    ),
    "cores": chosen(NUMBER, "Cores.", to_api=str, check=between(1)),
    "core_fraction": chosen(
        NUMBER, "The share of each core that is guaranteed, in percent.", to_api=str, same=_left_to_the_cloud
    ),
    "gpus": optional(NUMBER, "GPUs.", default=0, to_api=str, check=between(0)),
}
_BOOT_DISK: Fields = {
    "size": chosen(
        NUMBER,
        "GiB, from 30 to 4096.",
        api="diskSize",
        check=between(0, 4096),
        # The API's definition has no minimum, so one that the cloud enforces today must not lock out an older group.
        advice=lambda gib: (
            f"is under the {_SMALLEST_DISK} GiB that a new disk needs" if 0 < gib < _SMALLEST_DISK else None
        ),
        same=_left_to_the_cloud,
        to_api=lambda gib: str(gib * _GIB),
        from_api=lambda size: int(size) // _GIB,
    ),
    "type": chosen(STRING, "Such as network-hdd or network-ssd.", api="diskTypeId"),
}
_GPU_SETTINGS: Fields = {
    "gpu_cluster_id": optional(STRING, "The GPU cluster that its machines join.", replaces=True),
    "gpu_environment": _word(chosen, "runc or runc_drivers_cuda.", ("runc", "runc_drivers_cuda"), replaces=True),
}
_POD_MTU = chosen(NUMBER, "From 1000 to 8910.", replaces=True, to_api=str, check=between(1000, 8910))

TEMPLATE: Fields = {
    "name": optional(
        STRING,
        "The machines' names, with a placeholder such as {instance.index}.",
        check=matching(r"(?=.*\{.*\}).{1,128}", "at most 128 characters, with a placeholder such as {instance.index}"),
    ),
    "labels": optional(
        STRING_MAP,
        "Labels of the machines. A value may have a placeholder.",
        check=labels_check(32, "(?s).{0,128}", "up to 128 characters"),
    ),
    "platform_id": chosen(STRING, "Such as standard-v3."),
    "metadata": chosen(STRING_MAP, "Metadata of the machines, such as ssh-keys."),
    "reserved_instance_pool_id": optional(STRING, "The reserved pool that the machines come from."),
    "resources": part(_RESOURCES, "The size of each machine.", api="resourcesSpec"),
    "boot_disk": part(_BOOT_DISK, "The disk of each machine.", api="bootDiskSpec"),
    "scheduling_policy": part({"preemptible": chosen(BOOL, "Whether they may be preempted.")}, "Their scheduling."),
    "placement_policy": block({"placement_group_id": required(STRING, "Their placement group.")}, "Their placement."),
    "container_runtime": part(
        {"type": _word(required, "containerd or docker.", ("containerd", "docker"))},
        "Their container runtime.",
        api="containerRuntimeSettings",
    ),
    "network_acceleration_type": _word(
        chosen, "standard or software_accelerated.", ("standard", "software_accelerated"), api="networkSettings.type"
    ),
    "container_network": part({"pod_mtu": _POD_MTU}, "The pods' network.", api="containerNetworkSettings"),
    "gpu_settings": part(_GPU_SETTINGS, "Their GPU settings."),
    "nat": optional(
        BOOL,
        "Whether they have public addresses.",
        computed=True,
        replaces=True,
        deprecated='Set "nat" in a "network_interface" block.',
        api="v4AddressSpec",
        to_api=lambda _: _NAT,
        from_api=_has_nat,
    ),
    "network_interface": part(
        _INTERFACE,
        "Their network interfaces.",
        shape="list",
        api="networkInterfaceSpecs",
        to_api=lambda interfaces: [_interface_to_api(each) for each in interfaces],
        from_api=lambda messages: [_interface_from_api(each) for each in messages],
    ),
}
