"""Which providers have a driver: those that come with the engine, and those that other packages add."""

from __future__ import annotations

import os
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from language.addresses import ProviderSource
from language.diagnostics import error
from language.registries import short_name

if TYPE_CHECKING:
    import httpx

    from providers.driver.model import Driver
    from providers.driver.provider import DriverProvider

# An entry point's name is the provider's "namespace/type", and its object is a `Driver`.
ENTRY_POINTS = "engine.drivers"
BUILT_IN = {
    "scaleway/scaleway": "providers.scaleway.driver:DRIVER",
    "hashicorp/google": "providers.google.driver:DRIVER",
    "hashicorp/google-beta": "providers.google.driver:DRIVER",
    "yandex-cloud/yandex": "providers.yandex.driver:DRIVER",
    "portainer/portainer": "providers.portainer.driver:DRIVER",
}


def has_driver(source: ProviderSource) -> bool:
    return _location(source) is not None


def create_driver(source: ProviderSource, transport: httpx.BaseTransport | None = None) -> DriverProvider:
    """A provider that is not yet configured. With a `transport`, it talks to the sandbox alone."""
    from providers.driver.provider import DriverProvider

    return DriverProvider(load_driver(short_name(source)), transport)


def driver_names() -> list[str]:
    """The source address of each provider that has a driver, as `required_providers` would have it."""
    return list(BUILT_IN | _installed())


def load_driver(name: str) -> Driver:
    from providers.driver.model import Driver

    location = BUILT_IN.get(name) or _installed()[name]
    module, _, attribute = location.partition(":")
    try:
        driver = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as cause:
        raise error("Broken driver", f"The driver for {name}, {location}, can't be loaded: {cause}.") from cause
    if not isinstance(driver, Driver):
        raise error("Broken driver", f"The entry point for {name}, {location}, is not a Driver.")
    return driver


def _location(source: ProviderSource) -> str | None:
    return BUILT_IN.get(short_name(source)) or _installed().get(short_name(source))


@cache
def _installed() -> dict[str, str]:
    # Importing importlib.metadata takes longer than a small plan, so first see whether there is anything to find.
    if not any(map(_declares_drivers, sys.path)):
        return {}
    from importlib.metadata import entry_points

    return {each.name.lower(): each.value for each in entry_points(group=ENTRY_POINTS)}


def _declares_drivers(folder: str) -> bool:
    if not os.path.isdir(folder) or not os.access(folder, os.R_OK):
        return False
    for name in os.listdir(folder):
        path = os.path.join(folder, name, "entry_points.txt")
        if name.endswith((".dist-info", ".egg-info")) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                if ENTRY_POINTS.encode() in file.read():
                    return True
    return False
