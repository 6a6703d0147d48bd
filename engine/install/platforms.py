"""Packages for any platform: recording their checksums, and copying them into a mirror."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Sequence

import msgspec

from engine.install.hashes import archive_hash, folder_hash
from engine.install.installed import locked_source, this_platform
from engine.install.lockfile import NAME, Lock, read_locks, write_locks
from engine.install.needs import Need
from engine.install.origins import archive_name
from engine.install.parallel import for_all
from engine.install.plugins import split_needs
from engine.install.selection import DIRECT, Choice, Fetched, choose, fetch, lock_name
from engine.install.session import Session
from engine.install.settings import Method
from language.addresses import ProviderSource
from language.diagnostics import error
from state.files import reporting, write


def lock_plugins(
    session: Session, needs: Sequence[Need], platforms: Sequence[str], methods: Sequence[Method] = DIRECT
) -> None:
    """The old checksums aren't held against a package, since the point is to add those that are missing."""
    old = read_locks(session.folder)
    new = dict(old)
    for need, choice, packages in _fetch_all(session, needs, platforms, methods, old, lambda _: None):
        before = old.get(choice.source)
        hashes = before.hashes if before else frozenset()
        for platform, fetched in packages.items():
            hashes |= {fetched.h1, *fetched.package.vouched}
            session.progress.say(f"- Got the checksums of {choice} for {platform} ({fetched.package.trust})")
        new[choice.source] = Lock(choice.version, str(need.allowed), hashes)
    if new != old:
        write_locks(session.folder, new)
    session.progress.say(f"Wrote {NAME}." if new != old else f"{NAME} needed no change.")


def mirror_plugins(
    session: Session, needs: Sequence[Need], platforms: Sequence[str], target: str, use_locks: bool
) -> None:
    """The folder serves as a filesystem mirror, and as a network mirror behind any web server."""
    locks = read_locks(session.folder) if use_locks else {}
    for _, choice, packages in _fetch_all(session, needs, platforms, DIRECT, locks, locks.get):
        folder = os.path.join(target, str(choice.source))
        with reporting("write", folder):
            os.makedirs(folder, exist_ok=True)
            for platform, fetched in packages.items():
                path = os.path.join(folder, archive_name(choice.source, choice.version, platform))
                os.replace(shutil.copyfile(fetched.archive, f"{path}.partial"), path)
                session.progress.say(f"- Mirrored {choice} for {platform} ({fetched.package.trust})")
            _write_indexes(session, folder, choice.source)


def _fetch_all(
    session: Session,
    needs: Sequence[Need],
    platforms: Sequence[str],
    methods: Sequence[Method],
    locks: dict[ProviderSource, Lock],
    must_match: Callable[[ProviderSource], Lock | None],
) -> list[tuple[Need, Choice, dict[str, Fetched]]]:
    platforms = list(dict.fromkeys(platforms)) or [this_platform()]
    for platform in platforms:
        if not re.fullmatch("[a-z0-9]+_[a-z0-9]+", platform):
            raise error("Invalid platform", f'"{platform}" is not like linux_amd64 or darwin_arm64.')

    def select(need: Need) -> Choice:
        name = lock_name(need, locked_source(os.path.join(session.data_dir, "providers"), need.source, locks))
        return choose(session, need, methods, name, locks[name].version if name else None)

    def get(job: tuple[Choice, str]) -> Fetched:
        choice, platform = job
        fetched = fetch(session, choice, platform, session.scratch(), must_match(choice.source))
        if fetched.archive:
            shutil.rmtree(fetched.folder)
        return fetched

    wanted, _ = split_needs(session, needs, locks)
    choices = for_all(select, wanted)
    fetched = iter(for_all(get, [(choice, platform) for choice in choices for platform in platforms]))
    return [
        (need, choice, {each: next(fetched) for each in platforms})
        for need, choice in zip(wanted, choices, strict=True)
    ]


def _write_indexes(session: Session, folder: str, source: ProviderSource) -> None:
    """They list every archive in the folder, those of earlier runs too."""
    from engine.install.archives import unpack

    versions: dict[str, dict[str, object]] = {}
    for name in sorted(os.listdir(folder)):
        if found := re.fullmatch(rf"terraform-provider-{re.escape(source.type)}_([^_]+)_([^_]+_[^_]+)\.zip", name):
            path, unpacked = os.path.join(folder, name), os.path.join(session.scratch(), "package")
            unpack(path, "zip", unpacked, path)
            hashes = [folder_hash(unpacked), archive_hash(path)]
            shutil.rmtree(unpacked)
            versions.setdefault(found[1], {})[found[2]] = {"hashes": hashes, "url": name}
    documents: dict[str, object] = {version: {"archives": archives} for version, archives in versions.items()}
    for name, document in (documents | {"index": {"versions": {version: {} for version in versions}}}).items():
        write(
            os.path.join(folder, f"{name}.json"), msgspec.json.format(msgspec.json.encode(document)) + b"\n", mode=0o644
        )
