"""`provider` blocks and `required_providers`."""

from __future__ import annotations

from collections.abc import Iterator

from engine.config.content import OPEN, Content, Shape, check_name, unsupported
from engine.config.meta import RESERVED, check_provider_name, provider_reference, read_repetition
from engine.config.model import Module, ProviderBlock, ProviderName, Requirement
from engine.config.report import Report
from engine.config.static import constant
from engine.config.versions import parse_constraints
from language.address_parsing import parse_provider_source
from language.addresses import BUILTIN_PROVIDER, DEFAULT_REGISTRY, ProviderSource
from language.diagnostics import EngineError, Span, error, suggest
from language.syntax.nodes import Attribute, Block, Expression, ObjectConstructor, TupleConstructor
from language.values.convert import convert
from language.values.types import STRING

PROVIDER = Shape(
    "alias version for_each count depends_on source",
    {"_": ""},
    refused={"lifecycle": RESERVED, "locals": RESERVED},
    is_open=True,
)
_REQUIREMENT_KEYS = ("source", "version", "configuration_aliases")


def implied_source(name: str) -> ProviderSource:
    """What a local name means when `required_providers` doesn't say."""
    return BUILTIN_PROVIDER if name == "terraform" else ProviderSource(DEFAULT_REGISTRY, "hashicorp", name)


def read_provider_block(block: Block, report: Report) -> ProviderBlock:
    check_provider_name(block.labels[0], block.span)
    content = Content(block.body, PROVIDER, report)
    for name in ("count", "depends_on", "source"):
        if name in content.attributes:
            report.error(f'"{name}" is not supported here', RESERVED, content.attributes[name].span)
    alias = content.text("alias")
    if "alias" in content.attributes:
        report.attempt(check_name, alias, "provider alias", content.attributes["alias"].expression.span)
    provider = ProviderBlock(block.span, ProviderName(block.labels[0], alias), content.rest(), read_repetition(content))
    if "for_each" in content.attributes and not alias:
        detail = 'A default configuration has one instance, so "for_each" needs an "alias".'
        report.error("Invalid provider block", detail, content.attributes["for_each"].expression.span)
    if version := content.attributes.get("version"):
        report.warn('"version" is deprecated in a provider block', 'Move it to "required_providers".', version.span)
        provider.version = version_constraint(version.expression)
    return provider


def version_constraint(expression: Expression) -> str:
    try:
        text = convert(constant(expression), STRING)
        if not isinstance(text, str):
            raise error("Invalid version constraint", "It can't be null.")
        parse_constraints(text)
    except EngineError as failure:
        raise failure.at(expression.span) from None
    return text


def read_requirements(block: Block, report: Report) -> dict[str, Requirement]:
    report.errors += [unsupported(each, [each.type], ()) for each in block.body.blocks]
    found: dict[str, Requirement] = {}
    for name, attribute in Content(block.body, OPEN, report).attributes.items():
        if requirement := report.attempt(_read_requirement, attribute):
            if twin := next((other for other, each in found.items() if each.source == requirement.source), None):
                report.warn("Duplicate required provider", f'{requirement.source} is also "{twin}".', attribute.span)
            found[name] = requirement
    return found


def _read_requirement(attribute: Attribute) -> Requirement:
    name, written = attribute.name, attribute.expression
    check_provider_name(name, attribute.span)
    requirement = Requirement(attribute.span, implied_source(name), declared=True)
    if not isinstance(written, ObjectConstructor):
        requirement.version = version_constraint(written)
        return requirement
    for key, value in written.items:
        word = str(constant(key))
        if word == "version":
            _string(value, word)
            requirement.version = version_constraint(value)
        elif word == "source":
            source = _string(value, word)
            try:
                requirement.source = parse_provider_source(source)
            except EngineError as failure:
                raise failure.at(value.span) from None
            requirement.names_host = source.count("/") == 2
        elif word == "configuration_aliases":
            requirement.aliases = tuple(_aliases(value, attribute))
        else:
            detail = f"It may set only {', '.join(_REQUIREMENT_KEYS)}.{suggest(word, _REQUIREMENT_KEYS)}"
            raise error("Invalid provider requirement", detail, key.span)
    return requirement


def _string(expression: Expression, name: str) -> str:
    value = constant(expression)
    if not isinstance(value, str):
        raise error("Invalid provider requirement", f'"{name}" must be a string.', expression.span)
    return value


def _aliases(written: Expression, attribute: Attribute) -> Iterator[str]:
    if attribute.is_json:
        from language.syntax.json_bodies import as_native

        written = as_native(written)
    detail = f"Write a list such as [{attribute.name}.east, {attribute.name}.west]."
    if not isinstance(written, TupleConstructor):
        raise error("Invalid configuration_aliases", detail, written.span)
    for item in written.items:
        reference = provider_reference(item)
        if reference.key or reference.name.name != attribute.name:
            raise error("Invalid configuration_aliases", detail, item.span)
        if reference.name.alias:
            yield reference.name.alias


def imply_requirements(module: Module) -> None:
    """Give every provider that a module mentions a requirement."""

    def mention(name: str, span: Span) -> Requirement:
        if name not in module.requirements:
            module.requirements[name] = Requirement(span, implied_source(name))
        return module.requirements[name]

    for block in module.providers.values():
        requirement = mention(block.name.name, block.span)
        requirement.version = ", ".join(filter(None, (requirement.version, block.version)))
    for resource in module.resources.values():
        mention(resource.provider.name.name, resource.span)
    for call in module.calls.values():
        for reference in (call.providers or {}).values():
            mention(reference.name.name, reference.span)
    for each in module.imports:
        if each.provider:
            mention(each.provider.name.name, each.span)
        elif not each.path and each.resource not in module.resources:
            mention(each.resource.type.partition("_")[0], each.span)
