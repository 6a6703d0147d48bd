"""From a folder to a configuration: its module, and every module that is called from there."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeAlias

from msgspec.structs import replace

from engine.config.folders import Disk, Folders, Saved
from engine.config.model import Configuration, Module, ModuleCall
from engine.config.modules import read_module
from engine.config.report import Report
from engine.config.sources import check_source, is_local
from engine.config.static import StaticScope
from engine.config.tree_checks import check_tree
from language.addresses import ModulePath, path_text
from language.diagnostics import EngineError, Source, error
from language.values.model import Value

MAX_MODULE_DEPTH = 100
MAX_MODULE_CALLS = 50_000

Folder: TypeAlias = str | os.PathLike[str]
RootVariables: TypeAlias = Callable[[Module], Mapping[str, Value]]
# Gives the folder, relative to the root module, that holds what a call names.
Locator: TypeAlias = Callable[[ModulePath, ModuleCall], str]


def load(
    folder: Folder, data_dir: Folder, root_variables: RootVariables, install: Locator | None = None, start: str = "."
) -> Configuration:
    """`root_variables` is called only if a module's source needs them, and `install` only for remote sources.

    `start` is the folder, relative to `folder`, of the module to take as the root.
    """
    return _Loader(Disk(folder), folder, root_variables).load(install or installed_modules(data_dir), start)


def installed_modules(data_dir: Folder) -> Locator:
    """Finds what `init` has installed. Its list is read on first use."""

    @cache
    def installed() -> Locator:
        from engine.config.manifest import installed_folder, read_manifest

        records = read_manifest(data_dir)
        return lambda path, call: installed_folder(records, path, call)

    return lambda path, call: installed()(path, call)


def reload(sources: dict[str, str], folders: dict[ModulePath, str]) -> Configuration:
    """Load again from the files and module folders that a saved plan carries."""

    def saved_folder(path: ModulePath, call: ModuleCall) -> str:
        if path not in folders:
            raise error("Invalid saved plan", f"It lacks the files of {path_text(path)}.")
        return folders[path]

    return _Loader(Saved(sources), ".", None).load(saved_folder)


def load_settings(folder: Folder) -> Module:
    """The root module's `terraform` blocks, with the variables and local values that those may use."""
    disk, report = Disk(folder), Report()
    kinds = ("terraform", "variable", "locals")
    mentions = re.compile(rf"(?:{'|'.join(kinds)})(?![-\w.])").search
    sources = [each for each in map(disk.read, disk.names(".")) if each.name.endswith(".json") or mentions(each.text)]
    module = read_module(".", sources, report, only=kinds)
    report.raise_errors()
    return module


class _Loader:
    def __init__(self, folders: Folders, root: Folder, root_variables: RootVariables | None) -> None:
        """Without `root_variables`, sources that use variables are left unevaluated."""
        self.folders = folders
        self.root = root
        self.root_variables = root_variables
        self.report = Report()
        self.sources: dict[str, Source] = {}
        self.by_folder: dict[str, Module] = {}
        self.modules: dict[ModulePath, Module] = {}
        self.identity = cache(folders.identity)

    def load(self, locate: Locator, start: str = ".") -> Configuration:
        root, variables = self._module(start), self.root_variables
        scope = StaticScope(root, cache(lambda: variables(root) if variables else {}), self.root)
        self._descend((), root, scope, (self.identity(start),), locate)
        self.report.raise_errors()
        check_tree(self.modules, self.report)
        self.report.raise_errors()
        return Configuration(self.modules, self.sources, list(dict.fromkeys(self.report.warnings)))

    def _module(self, folder: str) -> Module:
        if folder not in self.by_folder:
            read = [self.report.attempt(self.folders.read, name) for name in self.folders.names(folder)]
            sources = {source.name: source for source in read if source}
            self.sources |= sources
            self.by_folder[folder] = read_module(folder, sources.values(), self.report)
        return self.by_folder[folder]

    def _descend(
        self, path: ModulePath, module: Module, scope: StaticScope, above: tuple[str, ...], locate: Locator
    ) -> None:
        if self.root_variables and any(call.computed for call in module.calls.values()):
            # Another call of this folder may give it other variables, and so other sources.
            calls = [self.report.attempt(_with_source, call, scope) for call in module.calls.values()]
            module = replace(module, calls={call.name: call for call in calls if call})
        self.modules[path] = module
        for name, call in module.calls.items():
            if len(self.modules) > MAX_MODULE_CALLS or len(path) == MAX_MODULE_DEPTH:
                detail = f"Modules may nest {MAX_MODULE_DEPTH} deep, with {MAX_MODULE_CALLS:,} calls in all."
                raise error("Too many module calls", detail, call.span)
            if child := self.report.attempt(self._child, (*path, name), module, call, above, locate):
                lineage = (*above, self.identity(child.folder))
                self._descend((*path, name), child, scope.child(call, child), lineage, locate)

    def _child(
        self, path: ModulePath, parent: Module, call: ModuleCall, above: tuple[str, ...], locate: Locator
    ) -> Module:
        try:
            if is_local(call.source):
                folder = posixpath.normpath(posixpath.join(parent.folder, call.source.replace("\\", "/")))
            else:
                folder = posixpath.normpath(locate(path, call))
            child = self._module(folder)
        except EngineError as failure:
            raise failure.at(call.source_span) from None
        if self.identity(folder) in above:
            detail = f"{path_text(path)} leads back to {folder}, so the calls would never end."
            raise error("Module calls itself", detail, call.source_span)
        return child


def _with_source(call: ModuleCall, scope: StaticScope) -> ModuleCall:
    if call.computed is None:
        return call
    source, version = call.computed
    call = replace(call, source=scope.text(source), version=scope.text(version) if version else "")
    check_source(call, version)
    return call
