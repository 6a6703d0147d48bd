"""Installing the plugins that a folder needs, and keeping its lock file."""

from __future__ import annotations

import os
from collections.abc import Sequence

from msgspec import Struct

from engine.install.folders import remove
from engine.install.hashes import folder_hash
from engine.install.installed import check_pin, locked_source, package_folder, this_platform
from engine.install.lockfile import NAME, Lock, read_locks, write_locks
from engine.install.needs import Need, Service, service_of
from engine.install.parallel import for_all
from engine.install.selection import Choice, choose, configured_methods, fetch, lock_name
from engine.install.session import Session
from engine.install.settings import Method
from language.addresses import ProviderSource
from language.diagnostics import error, warning
from language.registries import canonical, short_name, spellings
from state.files import reporting


class Options(Struct, frozen=True):
    upgrade: bool = False
    readonly: bool = False
    # If there are any, plugins come from these folders alone.
    folders: Sequence[str] = ()


class _Ready(Struct, frozen=True):
    """A verified package, not yet in place. A `fresh` folder is moved there, and any other is linked."""

    source: ProviderSource
    lock: Lock
    folder: str
    report: str
    fresh: bool = False


def install_plugins(session: Session, needs: Sequence[Need], options: Options) -> None:
    """Every package is fetched and checked before any is put in place."""
    old = read_locks(session.folder)
    wanted, kept = split_needs(session, needs, old)
    installer = _Installer(session, old, options)
    packages = for_all(installer.prepare, wanted)
    new = kept | {each.source: each.lock for each in packages}
    if options.readonly and _versions(new) != _versions(old):
        changed = sorted({short_name(source) for source, _ in _versions(new) ^ _versions(old)})
        raise error(
            "Lock file out of date", f"-lockfile=readonly forbids the change in {NAME} for {', '.join(changed)}."
        )
    for package in packages:
        installer.put_in_place(package)
        session.progress.say(package.report)
    if options.readonly and new != old:
        session.progress.warn(warning("Lock file not updated", f"{NAME} lacks some checksums or constraints."))
    elif new != old:
        write_locks(session.folder, new)
        session.progress.say(f"Wrote {NAME}. Commit it, so that every run uses the same plugins.")


def split_needs(
    session: Session, needs: Sequence[Need], locks: dict[ProviderSource, Lock]
) -> tuple[list[Need], dict[ProviderSource, Lock]]:
    """The needs that call for a package, and the locks of the others, which stay for the references' sake."""
    wanted = []
    kept: dict[ProviderSource, Lock] = {}
    for need in needs:
        service = service_of(need)
        override = session.settings.dev_overrides.get(canonical(need.source))
        if service.has_driver or override:
            session.progress.say(f"- {short_name(need.source)}: {describe_service(service, override)}")
        if service.wants_plugin and not override:
            wanted.append(need)
        else:
            kept |= {name: locks[name] for name in spellings(need.source) if name in locks}
    return wanted, kept


def describe_service(service: Service, override: str | None = None) -> str:
    plugin = f"plugin in {override} (dev_overrides)" if override else "plugin"
    if not service.has_driver:
        return plugin
    if not service.wants_plugin:
        return "built-in driver"
    driver = f"built-in driver for {', '.join(service.driver_types)}; " if service.driver_types else ""
    return f"{driver}{plugin} for {', '.join(service.plugin_types) or 'its functions'}"


def _versions(locks: dict[ProviderSource, Lock]) -> set[tuple[ProviderSource, str]]:
    return {(source, str(lock.version)) for source, lock in locks.items()}


class _Installer:
    def __init__(self, session: Session, locks: dict[ProviderSource, Lock], options: Options) -> None:
        self._session = session
        self._locks = locks
        self._options = options
        self._root = os.path.join(session.data_dir, "providers")
        self._cache = os.path.abspath(session.settings.cache_folder) if session.settings.cache_folder else ""

    def prepare(self, need: Need) -> _Ready:
        name = lock_name(need, locked_source(self._root, need.source, self._locks))
        pinned = self._locks[name].version if name and not self._options.upgrade else None
        if name and pinned:
            check_pin(need, pinned)
            if ready := self._reuse(need, Choice(name, pinned, ())):
                return ready
        folders = [Method("filesystem_mirror", each) for each in self._options.folders]
        choice = choose(self._session, need, folders or configured_methods(self._session, need.source), name, pinned)
        if not pinned and (ready := self._reuse(need, choice)):
            return ready
        scratch = self._session.scratch(self._cache or self._session.data_dir)
        fetched = fetch(self._session, choice, this_platform(), scratch, self._lock_of(choice))
        lock = self._new_lock(need, choice, {fetched.h1, *fetched.package.vouched})
        report = f"- Installed {choice} ({fetched.package.trust})"
        return _Ready(choice.source, lock, fetched.folder, report, fresh=bool(fetched.archive))

    def put_in_place(self, package: _Ready) -> None:
        folder, place = package.folder, package_folder(self._root, package.source, package.lock.version)
        with reporting("write", place):
            if package.fresh:
                folder = package_folder(self._cache or self._root, package.source, package.lock.version)
                _move(package.folder, folder)
            # A mirror may itself be a link to this very place.
            if os.path.realpath(folder) != os.path.realpath(place):
                remove(place)
                os.makedirs(os.path.dirname(place), exist_ok=True)
                os.symlink(os.path.abspath(folder), place)

    def _reuse(self, need: Need, choice: Choice) -> _Ready | None:
        """A package that is installed or cached already, if the lock file vouches for it."""
        lock = self._lock_of(choice)
        for root, where in (self._root, "already installed"), (self._cache, "from the shared cache"):
            folder = package_folder(root, choice.source, choice.version)
            trusted = root == self._cache and self._session.settings.trust_cache
            if root and (lock or trusted) and os.path.isdir(folder):
                h1 = folder_hash(folder)
                if trusted or (lock and h1 in lock.hashes):
                    return _Ready(
                        choice.source, self._new_lock(need, choice, {h1}), folder, f"- Using {choice} ({where})"
                    )
        return None

    def _lock_of(self, choice: Choice) -> Lock | None:
        lock = self._locks.get(choice.source)
        return lock if lock and lock.version == choice.version else None

    def _new_lock(self, need: Need, choice: Choice, hashes: set[str]) -> Lock:
        old = self._lock_of(choice)
        return Lock(choice.version, str(need.allowed), frozenset(hashes).union(old.hashes if old else ()))


def _move(fresh: str, place: str) -> None:
    """Other runs may be using a cache, or filling it: a package appears whole, and an identical one is left alone."""
    os.makedirs(os.path.dirname(place), exist_ok=True)
    try:
        os.rename(fresh, place)
    except OSError:
        if not os.path.isdir(place) or folder_hash(place) != folder_hash(fresh):
            os.rename(place, f"{fresh}.old")
            os.rename(fresh, place)
