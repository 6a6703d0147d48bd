"""The checks that need more than one module."""

from __future__ import annotations

from collections.abc import Mapping

from engine.config.calls import check_arguments, check_providers
from engine.config.content import Report
from engine.config.model import Import, Module, Removed
from language.address_parsing import target_of
from language.addresses import ModulePath, Target, path_of
from language.syntax.nodes import Traversal


def check_tree(modules: Mapping[ModulePath, Module], report: Report) -> None:
    for path, module in modules.items():
        for removed in module.removed:
            _check_removed(removed, modules.get((*path, *path_of(removed.source.module))), report)
        if path:
            check_arguments(modules[path[:-1]].calls[path[-1]], module, report)
            check_providers(path, modules, report)
            _check_child(module, report)
    targets: dict[Target, Import] = {}
    for block in modules[()].imports:
        _check_import_provider(block, modules, report)
        if isinstance(block.to, Traversal) and (first := targets.setdefault(target_of(block.to), block)) is not block:
            report.error("Duplicate import", f"{block.to.span.text} is already imported at {first.span}.", block.span)


def _check_child(module: Module, report: Report) -> None:
    for block in module.imports:
        report.error("Import in a child module", "Import blocks work only in the root module.", block.span)
    for setting in filter(None, (module.backend, module.encryption)):
        report.warn(f"This {setting.type} block has no effect", "Only the root module's is used.", setting.span)


def _check_removed(removed: Removed, module: Module | None, report: Report) -> None:
    resource = removed.source.resource
    if module and (resource is None or resource in module.resources):
        detail = f"The configuration still declares {removed.source}. Delete its block, or this one."
        report.error("Removed object is still declared", detail, removed.span)


def _check_import_provider(block: Import, modules: Mapping[ModulePath, Module], report: Report) -> None:
    if block.provider is None:
        return
    resource = modules[block.path].resources.get(block.resource) if block.path in modules else None
    is_implied = resource and resource.provider.span == resource.span
    if block.path or is_implied or (resource and resource.provider.name != block.provider.name):
        detail = "An import uses the provider of its resource, so set it on the resource or module block instead."
        report.error("Invalid import provider", detail, block.provider.span)
