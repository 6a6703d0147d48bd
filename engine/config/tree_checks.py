"""The checks that need more than one module."""

from __future__ import annotations

from collections.abc import Mapping

from engine.config.model import Import, Module, ModuleCall, ProviderBlock, ProviderName, ProviderReference, Removed
from engine.config.provider_blocks import implied_source
from engine.config.report import Report
from language.address_parsing import target_of
from language.addresses import ModulePath, Target, path_of
from language.diagnostics import Diagnostic, Span, suggest
from language.syntax.nodes import Traversal


def check_tree(modules: Mapping[ModulePath, Module], report: Report) -> None:
    for path, module in modules.items():
        for removed in module.removed:
            _check_removed(removed, modules.get((*path, *path_of(removed.source.module))), report)
        if path:
            _check_arguments(modules[path[:-1]].calls[path[-1]], module, report)
            _check_providers(path, modules, report)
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


def _check_arguments(call: ModuleCall, child: Module, report: Report) -> None:
    for name, argument in call.arguments.items():
        variable = child.variables.get(name)
        if variable is None:
            detail = f'The module in {child.folder} has no variable "{name}".{suggest(name, child.variables)}'
            report.error("Unsupported argument", detail, argument.span)
        elif variable.deprecated and not call.ignore_deprecations:
            report.warn(f'The variable "{name}" is deprecated', variable.deprecated, argument.span)
    for name, variable in child.variables.items():
        if variable.default is None and name not in call.arguments:
            report.error("Missing required argument", f'The module in {child.folder} needs "{name}".', call.brace)


def _check_providers(path: ModulePath, modules: Mapping[ModulePath, Module], report: Report) -> None:
    """Check what the module at `path` is handed against what it expects and what it configures itself."""
    parent, child = modules[path[:-1]], modules[path]
    call = parent.calls[path[-1]]
    passed = call.providers or {}
    configured = {name: block for name, block in child.providers.items() if _configures(block)}
    for local_name, requirement in child.requirements.items():
        for name in (ProviderName(local_name, alias) for alias in requirement.aliases):
            if name not in passed and name not in configured:
                detail = f"The module expects {name}. Pass it with providers = {{ {name} = … }}."
                report.error("Missing provider configuration", detail, call.span)
    for name, reference in passed.items():
        _check_passed(name, reference, parent, child, report)
    for depth in range(len(path) if configured else 0):
        above = modules[path[:depth]].calls[path[depth]]
        if above.repetition or above.depends_on:
            span = above.repetition.expression.span if above.repetition else above.depends_on[0].span
            report.errors.append(_has_own_provider(next(iter(configured.values())), span))


def _configures(block: ProviderBlock) -> bool:
    """An empty block only says that the module expects to be passed a configuration."""
    return bool(block.body.attributes or block.body.blocks or block.repetition)


def _check_passed(
    name: ProviderName, reference: ProviderReference, parent: Module, child: Module, report: Report
) -> None:
    block, requirement = child.providers.get(name), child.requirements.get(name.name)
    inner = requirement.source if requirement else implied_source(name.name)
    outer = parent.requirements[reference.name.name].source
    if block and _configures(block):
        detail = f"The module configures {name} itself, at {block.span}."
        report.error("Cannot override a provider configuration", detail, reference.span)
    elif (inner.namespace, inner.type) != (outer.namespace, outer.type):
        detail = f"In the module, {name} means {inner}, but {reference.name} here is {outer}."
        report.error("Provider type mismatch", f'{detail} Name its source in "required_providers".', reference.span)
    elif not block and not (requirement and requirement.declared and name.alias in ("", *requirement.aliases)):
        detail = f'The module doesn\'t list {name} in its "required_providers".'
        report.warn("Provider is not declared in the module", detail, reference.span)


def _has_own_provider(block: ProviderBlock, span: Span) -> Diagnostic:
    detail = (
        f"The provider block at {block.span} is inside this module, so the call can't use count, for_each, enabled "
        'or depends_on. Move that block out, and pass it in with "providers".'
    )
    return Diagnostic("Module has a provider configuration of its own", detail, span)
