"""`module` blocks, and whether each fits the module that it calls."""

from __future__ import annotations

from collections.abc import Mapping

from engine.config.content import Content, Report, Shape, as_value, brace_of, check_name, unsupported
from engine.config.meta import RESERVED, provider_reference, read_depends_on, read_repetition
from engine.config.model import Module, ModuleCall, ProviderBlock, ProviderName, ProviderReference
from engine.config.provider_blocks import implied_source
from engine.config.sources import check_source
from language.addresses import ModulePath
from language.diagnostics import Diagnostic, Span, suggest
from language.syntax.nodes import Block, Literal, ObjectConstructor, Traversal
from language.syntax.parser import repeated_argument
from language.values.model import NULL

CALL = Shape(
    "version count for_each depends_on providers ignore_nested_deprecations",
    {"lifecycle": "", "_": ""},
    required="source",
    refused={"locals": RESERVED, "provider": 'To hand a module a provider, use the "providers" argument.'},
    is_open=True,
)
_LIFECYCLE = Shape("enabled")


def read_call(block: Block, report: Report) -> ModuleCall | None:
    name = block.labels[0]
    report.attempt(check_name, name, "module name", block.span)
    content = Content(block.body, CALL, report)
    rest, lifecycle = content.rest(), content.single("lifecycle")
    report.errors += [unsupported(each, [each.type], ()) for each in rest.blocks if each.type not in CALL.refused]
    for repeat in rest.repeats:
        report.errors += repeated_argument(rest.attributes[repeat.name], repeat).diagnostics
    source, version = content.expression("source"), content.expression("version")
    if isinstance(version, Literal) and version.value is NULL:
        version = None
    call = ModuleCall(
        block.span,
        name,
        "",
        source.span if source else block.span,
        {name: report.attempt(as_value, each) or each.expression for name, each in rest.attributes.items()},
        repetition=read_repetition(content, Content(lifecycle.body, _LIFECYCLE, report) if lifecycle else None),
        depends_on=read_depends_on(content),
        providers=_read_providers(content),
        ignore_deprecations=bool(content.flag("ignore_nested_deprecations")),
        brace=brace_of(block.body),
    )
    if source is None:
        return None
    if isinstance(source, Literal) and (version is None or isinstance(version, Literal)):
        call.source, call.version = content.text("source"), content.text("version") if version else ""
        check_source(call, version)
    else:
        call.source, call.computed = source.span.text, (source, version)
    return call


def _read_providers(content: Content) -> dict[ProviderName, ProviderReference] | None:
    written, report = content.syntax("providers"), content.report
    if not isinstance(written, ObjectConstructor):
        if written:
            report.error("Invalid providers argument", "Write it out, as in { aws = aws.west }.", written.span)
        return None
    passed: dict[ProviderName, ProviderReference] = {}
    for key, value in written.items:
        if isinstance(key, Literal) and key.span.text == key.value:
            key = Traversal(key.span, key.span.text, ())
        inner = report.attempt(provider_reference, content.unquoted(key))
        outer = report.attempt(provider_reference, content.unquoted(value))
        if inner and inner.key:
            report.error("Invalid providers argument", "The name inside the module takes no key.", key.span)
        elif inner and outer and passed.setdefault(inner.name, outer) is not outer:
            report.error("Duplicate provider", f"{inner.name} is already passed to this module.", key.span)
    return passed


def check_arguments(call: ModuleCall, child: Module, report: Report) -> None:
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


def check_providers(path: ModulePath, modules: Mapping[ModulePath, Module], report: Report) -> None:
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
