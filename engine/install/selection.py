"""Choosing a provider's version and origin, and fetching that package."""

from __future__ import annotations

import os
from collections.abc import Sequence

from msgspec import Struct

from engine.config.versions import Version
from engine.install.hashes import archive_hash, folder_hash
from engine.install.installed import check_pin, executable_in
from engine.install.lockfile import NAME, Lock
from engine.install.needs import Need, publisher_hint
from engine.install.origins import FolderMirror, Origin, Package
from engine.install.session import Session
from engine.install.settings import Method, plugin_folders
from language.addresses import DEFAULT_REGISTRY, ProviderSource
from language.diagnostics import EngineError, error
from language.registries import OPEN_REGISTRY, at_host, canonical_host, short_name, spellings

DIRECT = (Method("direct"),)


class Choice(Struct, frozen=True):
    source: ProviderSource
    version: Version
    # Those that have this version, in the order that they are configured.
    origins: Sequence[Origin]

    def __str__(self) -> str:
        return f"{short_name(self.source)} v{self.version}"


class Fetched(Struct, frozen=True):
    """A package that has passed every check. `archive` is empty if it came as a folder."""

    folder: str
    archive: str
    h1: str
    package: Package


def configured_methods(session: Session, source: ProviderSource) -> Sequence[Method]:
    """Without a `provider_installation` block, a provider that is in a plugin folder is never downloaded."""
    if session.settings.methods is not None:
        return session.settings.methods
    folders = plugin_folders(session.folder)
    local = [each for each in folders if any(map(FolderMirror(each).versions, spellings(source)))]
    return [Method("filesystem_mirror", each) for each in local] or DIRECT


def lock_name(need: Need, found: ProviderSource | None) -> ProviderSource | None:
    """A source that names its registry is not satisfied by what was locked from the other one."""
    return None if need.names_host and found != need.source else found


def choose(
    session: Session, need: Need, methods: Sequence[Method], locked: ProviderSource | None, pinned: Version | None
) -> Choice:
    """The `pinned` version, or else the newest that is allowed. `locked` is the provider's name in the lock file."""
    constraints = need.allowed
    if pinned:
        check_pin(need, pinned)
    offers = [
        (name, origin, origin.versions(name))
        for method in methods
        if method.covers(need.source)
        for origin in [_origin(session, method)]
        for name in ([locked] if locked else _names(need, method))
    ]
    offered = {version for _, _, versions in offers for version in versions}
    fitting = offered & {pinned} if pinned else {each for each in offered if constraints.allows(each)}
    if not fitting:
        places = list(dict.fromkeys(origin.describe(name) for name, origin, _ in offers))
        raise _unavailable(
            locked or need.source, f"{pinned}, as {NAME} asks" if pinned else str(constraints), places, offered
        )
    version = max(fitting)
    source = next(name for name, _, versions in offers if version in versions)
    return Choice(source, version, [each for name, each, versions in offers if name == source and version in versions])


def fetch(session: Session, choice: Choice, platform: str, scratch: str, lock: Lock | None) -> Fetched:
    """Downloads into `scratch`. The package must match its origin's checksums, and those of `lock`."""
    packages = (origin.package(choice.source, choice.version, platform) for origin in choice.origins)
    package = next(filter(None, packages), None)
    if package is None:
        raise error("Provider not available", f"{choice} has no package for {platform}.")
    folder, archive = package.location, ""
    found = set()
    if package.is_remote or not os.path.isdir(folder):
        from engine.install.archives import unpack

        folder, archive = os.path.join(scratch, "package"), package.location
        if package.is_remote:
            archive = os.path.join(scratch, "package.zip")
            with session.progress.downloading(f"{choice} for {platform}") as advance:
                session.web().download(package.location, archive, advance)
        found.add(archive_hash(archive))
        if all(each.startswith("zh:") for each in package.expected):
            _check(choice, found, package.expected, "that its origin gives")
        unpack(archive, "zip", folder, str(choice))
    found.add(h1 := folder_hash(folder))
    _check(choice, found, package.expected, "that its origin gives")
    _check(choice, found, lock.hashes if lock else frozenset(), f"in {NAME}")
    program = executable_in(folder, choice.source)
    if archive:
        os.chmod(program, os.stat(program).st_mode | 0o111)
    return Fetched(folder, archive, h1, package)


def _check(choice: Choice, found: set[str], expected: frozenset[str], whose: str) -> None:
    if expected and found.isdisjoint(expected):
        detail = f"The package of {choice} matches none of the checksums {whose}, so nothing was installed."
        if NAME in whose:
            detail += ' If that was written on another platform, run "engine providers lock".'
        raise error("Checksum mismatch", detail)


def _names(need: Need, method: Method) -> list[ProviderSource]:
    """A mirror may have a public provider under either registry's name."""
    if need.names_host or canonical_host(need.source.hostname) != DEFAULT_REGISTRY:
        return [need.source]
    return [at_host(need.source, OPEN_REGISTRY)] if method.kind == "direct" else spellings(need.source)


def _origin(session: Session, method: Method) -> Origin:
    if method.kind == "filesystem_mirror":
        return FolderMirror(method.location)
    if method.kind == "oci_mirror":
        raise error(
            "Unsupported installation method", "oci_mirror is not supported. Use a network or filesystem mirror."
        )
    from engine.install.remote_origins import NetworkMirror, Registry

    return Registry(session.web()) if method.kind == "direct" else NetworkMirror(session.web(), method.location)


def _unavailable(source: ProviderSource, wanted: str, places: Sequence[str], offered: set[Version]) -> EngineError:
    name = short_name(source)
    if not places:
        detail = f"No method in the CLI configuration's provider_installation block includes {name}."
    elif not offered:
        detail = f"{source} is not in {' or '.join(places)}.{publisher_hint(source)}"
    else:
        newest = ", ".join(map(str, sorted(offered)[-5:]))
        detail = (
            f"No version of {name} in {' or '.join(places)} fits {wanted or 'a stable release'}. The newest: {newest}."
        )
    return error("Provider not available", detail)
