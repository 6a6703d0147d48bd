"""The places that providers' packages come from: folders, network mirrors and registries."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from engine.config.versions import Version, parse_version
from engine.install.installed import package_folder
from language.addresses import ProviderSource
from language.diagnostics import EngineError


class Package(Struct, frozen=True):
    """`location` is a folder, a zip archive, or the URL of one."""

    location: str
    is_remote: bool = False
    # If there are any, the package must match one of them.
    expected: frozenset[str] = frozenset()
    # The checksums of this version for all platforms, where its origin vouches for them.
    vouched: frozenset[str] = frozenset()
    trust: str = "unauthenticated"


class Origin(ABC):
    @abstractmethod
    def describe(self, source: ProviderSource) -> str: ...

    @abstractmethod
    def versions(self, source: ProviderSource) -> set[Version]:
        """Empty if it doesn't have the provider."""

    @abstractmethod
    def package(self, source: ProviderSource, version: Version, platform: str) -> Package | None: ...


class FolderMirror(Origin):
    def __init__(self, root: str) -> None:
        self._root = os.path.abspath(root)

    def describe(self, source: ProviderSource) -> str:
        return self._root

    def versions(self, source: ProviderSource) -> set[Version]:
        prefix = f"terraform-provider-{source.type}_"
        with suppress(OSError):
            names = os.listdir(os.path.join(self._root, str(source)))
            archives = [
                each.removeprefix(prefix) for each in names if each.startswith(prefix) and each.endswith(".zip")
            ]
            return valid_versions([*names, *(each.partition("_")[0] for each in archives)])
        return set()

    def package(self, source: ProviderSource, version: Version, platform: str) -> Package | None:
        archive = os.path.join(self._root, str(source), archive_name(source, version, platform))
        found = [
            each for each in (package_folder(self._root, source, version, platform), archive) if os.path.exists(each)
        ]
        return Package(found[0]) if found else None


def archive_name(source: ProviderSource, version: Version, platform: str) -> str:
    return f"terraform-provider-{source.type}_{version}_{platform}.zip"


def valid_versions(texts: Iterable[str]) -> set[Version]:
    versions = set()
    for text in texts:
        with suppress(EngineError):
            versions.add(parse_version(text))
    return versions
