"""Installing the modules that a configuration calls, as its loader meets them."""

from __future__ import annotations

import os
import shutil
from functools import cached_property
from glob import escape, glob
from typing import TYPE_CHECKING

import msgspec

from engine.config.loader import RootVariables, load
from engine.config.manifest import Manifest, Record, manifest_path, read_manifest, satisfies
from engine.config.model import Configuration, ModuleCall
from engine.config.sources import is_local
from engine.install.folders import is_inside, remove
from engine.install.module_sources import RegistrySource, parse_source
from engine.install.redaction import without_secrets
from engine.install.session import Session
from engine.testing.discovery import test_file_names
from language.addresses import ModulePath, path_text
from language.diagnostics import error
from state import files

if TYPE_CHECKING:
    from engine.install.module_packages import Fetcher
    from engine.install.module_registry import ModuleRegistry


def install_modules(session: Session, root_variables: RootVariables, upgrade: bool, test_folder: str) -> Configuration:
    """The configuration that it gives also calls the modules that tests name, since those need plugins too."""
    installer = _Installer(session, upgrade)
    configuration = load(session.folder, session.data_dir, root_variables, installer.install)
    if tests := test_file_names(session.folder, test_folder):
        from engine.testing.helpers import with_helpers

        configuration = with_helpers(
            session.folder, test_folder, tests, root_variables, session.progress.warn, configuration, installer.install
        )
    installer.finish(configuration)
    return configuration


def copy_module(session: Session, source: str) -> None:
    """Fill an empty folder with a module's files."""
    if set(os.listdir(session.folder)) - {os.path.basename(session.data_dir)}:
        raise error("The folder is not empty", "-from-module only copies a module into an empty folder.")
    with files.reporting("write", session.folder):
        folder = os.path.join(session.folder, source)
        if not is_local(source):
            folder = os.path.join(*_Installer(session, upgrade=True).fetch(source, "")[1:])
        if os.path.abspath(session.folder).startswith(os.path.abspath(folder) + os.sep) or not os.path.isdir(folder):
            raise error("Module not found", f"{source} is not a folder, or holds the one to copy it into.")
        shutil.copytree(
            folder, session.folder, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True
        )


class _Installer:
    def __init__(self, session: Session, upgrade: bool) -> None:
        self._session = session
        self._upgrade = upgrade
        self._root = os.path.join(session.data_dir, "modules")
        self._records = read_manifest(session.data_dir)

    @cached_property
    def _fetcher(self) -> Fetcher:
        from engine.install.module_packages import Fetcher

        return Fetcher(self._session.scratch(), self._session.web, self._session.progress)

    @cached_property
    def _registry(self) -> ModuleRegistry:
        from engine.install.module_registry import ModuleRegistry

        return ModuleRegistry(self._session.web())

    def fetch(self, source: str, constraints: str) -> tuple[str, str, str]:
        """The version if it has one, a folder that holds the package, and the module's place in that."""
        parsed = parse_source(source)
        version, remote = (
            self._registry.locate(parsed, constraints) if isinstance(parsed, RegistrySource) else ("", parsed)
        )
        package, subfolder = self._fetcher.fetch(remote)
        return version, package, _existing_subfolder(package, subfolder, source)

    def install(self, path: ModulePath, call: ModuleCall) -> str:
        from engine.install.module_packages import copy_package

        key = ".".join(path)
        record = self._records.get(key)
        present = record and os.path.isdir(os.path.join(self._session.folder, record.dir))
        if record and present and satisfies(record, call) and not self._upgrade:
            return record.dir
        place = os.path.join(self._root, key)
        with files.reporting("write", place):
            version, package, subfolder = self.fetch(call.source, call.version)
            # Until the new files are all there, the manifest must not vouch for the place.
            self._records.pop(key, None)
            self._save()
            remove(place)
            copy_package(package, place)
        folder = os.path.relpath(os.path.join(place, subfolder), self._session.folder)
        self._records[key] = Record(key, str(parse_source(call.source)), folder, version)
        self._save()
        self._session.progress.say(
            f"- Installed {path_text(path)} from {without_secrets(call.source)} {version}".strip()
        )
        return folder

    def finish(self, configuration: Configuration) -> None:
        """The references want local modules in the manifest too."""
        records = {"": Record("", "", ".")}
        # The package that each module is in, unless it is one of the user's own.
        packages: dict[ModulePath, str] = {(): ""}
        for path, module in list(configuration.modules.items())[1:]:
            key, call = ".".join(path), configuration.modules[path[:-1]].calls[path[-1]]
            if not is_local(call.source):
                records[key], packages[path] = self._records[key], os.path.abspath(os.path.join(self._root, key))
                continue
            records[key], packages[path] = (
                Record(key, _tidy(call.source), module.folder),
                packages[path[:-1]],
            )
            folder = os.path.abspath(os.path.join(self._session.folder, module.folder))
            if packages[path] and not f"{folder}/".startswith(f"{packages[path]}/"):
                raise error("Invalid module source", "It leads out of the package that calls it.", call.source_span)
        if len(records) > 1 or self._records:
            self._records = records
            self._save()

    def _save(self) -> None:
        records = [self._records[key] for key in sorted(self._records)]
        path, data = manifest_path(self._session.data_dir), msgspec.json.encode(Manifest(records))
        if files.read(path) != data:
            files.write(path, data)


def _tidy(local_source: str) -> str:
    path = os.path.normpath(local_source.replace("\\", "/"))
    return f"{path}/" if path in (".", "..") else path if path.startswith("../") else f"./{path}"


def _existing_subfolder(package: str, subfolder: str, source: str) -> str:
    """It may be a pattern that matches one folder: registries give `//*` for archives with one top folder."""
    found = [each for each in glob(os.path.join(escape(package), subfolder)) if os.path.isdir(each)]
    if len(found) != 1 or not is_inside(found[0], package):
        what = f'one folder "{subfolder}"' if subfolder else "a folder"
        raise error("Module not found", f"{without_secrets(source)} doesn't lead to {what} inside its package.")
    return os.path.relpath(found[0], package)
