"""What a node group may hold, and what the server chooses where a request doesn't."""

from __future__ import annotations

import re

from providers.sandbox.cloud import BadField
from providers.sandbox.protobuf import duration
from providers.sandbox.shapes import at_most_one, int64, require
from providers.sandbox.store import Json

GIB = 2**30
_DAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_WINDOW = {"startTime": dict.fromkeys(("hours", "minutes", "seconds", "nanos"), int), "duration": duration}
_ADDRESS = {
    "oneToOneNatSpec": {"ipVersion": ("IPV4", "IPV6")},
    "dnsRecordSpecs": [{"fqdn": str, "dnsZoneId": str, "ttl": int64, "ptr": bool}],
}
_TEMPLATE = {
    **dict.fromkeys(("name", "platformId", "reservedInstancePoolId"), str),
    "labels": {str: str},
    "metadata": {str: str},
    "resourcesSpec": dict.fromkeys(("memory", "cores", "coreFraction", "gpus"), int64),
    "bootDiskSpec": {"diskTypeId": str, "diskSize": int64},
    "v4AddressSpec": _ADDRESS,
    "schedulingPolicy": {"preemptible": bool},
    "networkInterfaceSpecs": [
        {
            "subnetIds": [str],
            "securityGroupIds": [str],
            "primaryV4AddressSpec": _ADDRESS,
            "primaryV6AddressSpec": _ADDRESS,
        }
    ],
    "placementPolicy": {"placementGroupId": str},
    "networkSettings": {"type": ("STANDARD", "SOFTWARE_ACCELERATED")},
    "containerRuntimeSettings": {"type": ("DOCKER", "CONTAINERD")},
    "containerNetworkSettings": {"podMtu": int64},
    "gpuSettings": {"gpuClusterId": str, "gpuEnvironment": ("RUNC_DRIVERS_CUDA", "RUNC")},
}
FIELDS = {
    **dict.fromkeys(("name", "description"), str),
    "labels": {str: str},
    "nodeLabels": {str: str},
    "nodeTaints": [{"key": str, "value": str, "effect": ("NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE")}],
    "allowedUnsafeSysctls": [str],
    "variables": [{"key": str, "value": str}],
    "workloadIdentityFederation": {"enabled": bool},
    "scalePolicy": {
        "fixedScale": {"size": int64},
        "autoScale": dict.fromkeys(("minSize", "maxSize", "initialSize"), int64),
    },
    "allocationPolicy": {"locations": [{"zoneId": str, "subnetId": str}]},
    "deployPolicy": dict.fromkeys(("maxExpansion", "maxUnavailable"), int64),
    "maintenancePolicy": {
        "autoUpgrade": bool,
        "autoRepair": bool,
        "maintenanceWindow": {
            "anytime": {},
            "dailyMaintenanceWindow": _WINDOW,
            "weeklyMaintenanceWindow": {"daysOfWeek": [{"days": [_DAYS], **_WINDOW}]},
        },
    },
    "nodeTemplate": _TEMPLATE,
}


def fill_in(group: Json) -> None:
    require(group, "nodeTemplate", "scalePolicy")
    template = group["nodeTemplate"]
    template.setdefault("platformId", "standard-v3")
    for name, defaults in (
        ("resourcesSpec", {"memory": str(4 * GIB), "cores": "2", "coreFraction": "100"}),
        ("bootDiskSpec", {"diskTypeId": "network-hdd", "diskSize": str(96 * GIB)}),
        ("schedulingPolicy", {}),
        ("networkSettings", {"type": "STANDARD"}),
        ("containerRuntimeSettings", {"type": "CONTAINERD"}),
    ):
        template[name] = defaults | template.get(name, {})
    group.setdefault("deployPolicy", {"maxExpansion": "3"})
    group.setdefault("maintenancePolicy", {"autoUpgrade": True, "autoRepair": True})
    group["maintenancePolicy"].setdefault("maintenanceWindow", {"anytime": {}})
    for location in group.setdefault("allocationPolicy", {}).setdefault("locations", [{}]):
        location.setdefault("zoneId", "ru-central1-a")


def check(group: Json) -> None:
    template = group["nodeTemplate"]
    if not re.fullmatch("|[a-z]([-a-z0-9]{0,61}[a-z0-9])?", group.get("name", "")):
        raise BadField("name", "must be a lower-case DNS label that starts with a letter")
    if len(group.get("description", "")) > 256:
        raise BadField("description", "must have 256 characters at most")
    _check_labels("labels", group.get("labels", {}), 64, r"[-_./\\@0-9a-z]{0,63}")
    _check_labels("nodeTemplate.labels", template.get("labels", {}), 32, "(?s).{0,128}")
    _check_scale(group["scalePolicy"])
    _check_window(group["maintenancePolicy"]["maintenanceWindow"])
    at_most_one(template, "v4AddressSpec", "networkInterfaceSpecs")
    if "name" in template and "{instance." not in template["name"]:
        raise BadField("nodeTemplate.name", "needs a placeholder such as {instance.index}")
    _check_range(template["bootDiskSpec"], "diskSize", 30 * GIB, 4096 * GIB)
    _check_range(template.get("containerNetworkSettings", {}), "podMtu", 1000, 8910)
    if not group["deployPolicy"]:
        raise BadField("deployPolicy", "maxExpansion and maxUnavailable can't both be 0")
    for name in ("maxExpansion", "maxUnavailable"):
        _check_range(group["deployPolicy"], name, 0, 100)


def _check_range(holder: Json, name: str, lowest: int, highest: int) -> None:
    if not lowest <= int(holder.get(name, lowest)) <= highest:
        raise BadField(name, f"must be from {lowest} to {highest}")


def _check_labels(name: str, labels: dict[str, str], most: int, values: str) -> None:
    if len(labels) > most:
        raise BadField(name, f"must have {most} entries at most")
    for key, value in labels.items():
        if not (re.fullmatch(r"[a-z][-_./\\@0-9a-z]{0,62}", key) and re.fullmatch(values, value)):
            raise BadField(name, f"the label {key} is not valid")


def _check_scale(policy: Json) -> None:
    if len(policy) != 1:
        raise BadField("scalePolicy", "needs exactly one of fixedScale and autoScale")
    _check_range(policy.get("fixedScale", {}), "size", 0, 100)
    scaling = policy.get("autoScale", {})
    if not 0 <= int(scaling.get("minSize", 0)) <= int(scaling.get("maxSize", 0)) <= 100:
        raise BadField("scalePolicy.autoScale", "needs 0 <= minSize <= maxSize <= 100")


def _check_window(window: Json) -> None:
    if len(window) > 1:
        raise BadField("maintenanceWindow", "may be of one kind only")
    daily = [window["dailyMaintenanceWindow"]] if "dailyMaintenanceWindow" in window else []
    for each in window.get("weeklyMaintenanceWindow", {}).get("daysOfWeek", daily):
        if not 3600 <= float(each.get("duration", "0s").removesuffix("s")) <= 86400:
            raise BadField("maintenanceWindow.duration", "must be from 1 to 24 hours")
