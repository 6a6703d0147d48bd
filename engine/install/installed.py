"""The plugins in a data folder, laid out as Terraform and OpenTofu lay them out."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from engine.config.versions import Version
from engine.install.hashes import folder_hash
from engine.install.lockfile import NAME, Lock
from engine.install.needs import Need
from language.addresses import ProviderSource
from language.diagnostics import error
from language.registries import short_name, spellings

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "armv7l": "arm", "armv6l": "arm"}


def this_platform() -> str:
    """As Go names it, such as linux_amd64."""
    machine = os.uname().machine
    return f"{sys.platform.rstrip('0123456789')}_{_ARCHITECTURES.get(machine, machine)}"


def package_folder(root: str, source: ProviderSource, version: Version, platform: str = "") -> str:
    """`root` is `providers` in a data folder, a cache or a mirror."""
    return os.path.join(root, str(source), str(version), platform or this_platform())


def locked_source(root: str, source: ProviderSource, locks: dict[ProviderSource, Lock]) -> ProviderSource | None:
    """The name under which the lock file has a provider. Of two, the one that is installed."""
    names = [each for each in spellings(source) if each in locks]
    present = [each for each in names if os.path.isdir(package_folder(root, each, locks[each].version))]
    return next(iter(present or names), None)


def check_pin(need: Need, version: Version) -> None:
    if need.constraints and not need.allowed.allows(version):
        raise error(
            "Lock file out of date",
            f'{NAME} has {short_name(need.source)} {version}, but the configuration asks for "{need.allowed}". '
            'Run "engine init -upgrade" to choose again.',
        )


def verified_hash(folder: str, source: ProviderSource, lock: Lock) -> str:
    h1 = folder_hash(folder)
    if lock.hashes and h1 not in lock.hashes:
        raise error(
            "Checksum mismatch",
            f"The files of {short_name(source)} {lock.version} in {folder} match none of the checksums in {NAME}, so "
            'it was not started. Run "engine init" to install it again.',
        )
    return h1


def executable_in(folder: str, source: ProviderSource) -> str:
    program = f"terraform-provider-{source.type}"
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            named = name == program or name.startswith((f"{program}_", f"{program}."))
            if named and os.path.isfile(path := os.path.join(folder, name)):
                return os.path.abspath(path)
    raise error("Incomplete provider package", f"There is no program named {program} in {folder}.")
