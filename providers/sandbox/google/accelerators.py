"""The TPUs and runtimes on offer. Every zone has them all."""

from __future__ import annotations

import re
from math import prod

from msgspec import Struct

from providers.sandbox.cloud import BadField, Request, Routes, World
from providers.sandbox.google.api import LOCATION, place
from providers.sandbox.protobuf import token_page
from providers.sandbox.store import Json

ROUTES = Routes("/v2alpha1" + LOCATION)


class _Family(Struct, frozen=True):
    prefix: str
    # What the number in a type's name counts for each chip.
    units_per_chip: int
    dimensions: int
    chips: tuple[int, ...]


_SLICES = (4, 16, 32, 64, 128, 256)
_FAMILIES = {
    "V2": _Family("v2", 2, 2, (4, 16, 64, 128, 256)),
    "V3": _Family("v3", 2, 2, (*_SLICES, 512, 1024)),
    "V4": _Family("v4", 2, 3, (8, *_SLICES, 512, 1024, 2048)),
    "V5LITE_POD": _Family("v5litepod", 1, 2, (1, 8, *_SLICES)),
    "V5P": _Family("v5p", 2, 3, (8, *_SLICES, 512, 1024, 2048, 4096)),
    "V6E": _Family("v6e", 1, 2, (1, 8, *_SLICES)),
}
# The API's description has no `acceleratorConfig` type for these, so they go by name only. With their hosts.
_NAMED_ONLY = {f"tpu7x-{2 * chips}": max(chips // 4, 1) for chips in (1, 4, 8, *_SLICES[1:])}
_RUNTIMES = (
    *("tpu-ubuntu2204-base", "tpu-vm-base", "tpu-vm-v4-base", "tpu-vm-pt-2.0"),
    *("v2-alpha-tpuv5", "v2-alpha-tpuv5-lite", "v2-alpha-tpuv6e", "v2-alpha-tpu7-ubuntu2404"),
    *("tpu-vm-tf-2.13.0", "tpu-vm-tf-2.16.1-pjrt", "tpu-vm-tf-2.17.0-pjrt", "tpu-vm-tf-2.18.0-pjrt"),
)


def _topology(chips: int, dimensions: int) -> str:
    """Chips, a power of two, laid out as evenly as they can be."""
    sides = [1] * dimensions
    for doubling in range(chips.bit_length() - 1):
        sides[doubling % dimensions] *= 2
    return "x".join(map(str, sides if chips == 4 else sorted(sides)))


_TYPES = {
    f"{family.prefix}-{chips * family.units_per_chip}": {"type": name, "topology": _topology(chips, family.dimensions)}
    for name, family in _FAMILIES.items()
    for chips in sorted(family.chips)
}


def describe(node: Json) -> Json:
    """Both ways of naming a node's accelerator, from the one that it has."""
    if "acceleratorConfig" not in node:
        name = node.get("acceleratorType", "v2-8")
        if name in _NAMED_ONLY:
            return {"acceleratorType": name}
        if name not in _TYPES:
            raise BadField("acceleratorType", f"Cloud TPU has no accelerator type {name}")
        return {"acceleratorType": name, "acceleratorConfig": _TYPES[name]}
    config = node["acceleratorConfig"]
    family = _FAMILIES.get(config.get("type"))
    if not family or not re.fullmatch("x".join(["[1-9][0-9]?"] * family.dimensions), config.get("topology", "")):
        raise BadField("acceleratorConfig", "needs a type, and a topology that the type can have")
    return {"acceleratorType": f"{family.prefix}-{_chips(config) * family.units_per_chip}", "acceleratorConfig": config}


def workers(node: Json) -> int:
    """A host has four chips, but a v5e or v6e slice of eight fits in one."""
    if not (config := node.get("acceleratorConfig")):
        return _NAMED_ONLY[node["acceleratorType"]]
    chips = _chips(config)
    return 1 if chips <= 8 // _FAMILIES[config["type"]].units_per_chip else chips // 4


def _chips(config: Json) -> int:
    return prod(map(int, config["topology"].split("x")))


@ROUTES.on("GET", "/acceleratorTypes")
def _list_types(world: World, request: Request, project: str, zone: str) -> Json:
    items = [
        {"name": f"{place(project, zone)}/acceleratorTypes/{name}", "type": name, "acceleratorConfigs": [config]}
        for name, config in _TYPES.items()
    ]
    items += [{"name": f"{place(project, zone)}/acceleratorTypes/{name}", "type": name} for name in _NAMED_ONLY]
    return token_page(request, "acceleratorTypes", items, 100)


@ROUTES.on("GET", "/runtimeVersions")
def _list_runtimes(world: World, request: Request, project: str, zone: str) -> Json:
    items = [{"name": f"{place(project, zone)}/runtimeVersions/{name}", "version": name} for name in _RUNTIMES]
    return token_page(request, "runtimeVersions", items, 100)
