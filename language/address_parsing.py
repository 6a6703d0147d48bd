"""Addresses from text, and from expressions that spell them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from language.addresses import (
    DEFAULT_REGISTRY,
    InstanceAddress,
    Key,
    Mode,
    ModuleAddress,
    ProviderAddress,
    ProviderSource,
    Resource,
    Target,
    path_of,
)
from language.diagnostics import EngineError, Source, Span, error

if TYPE_CHECKING:
    from language.syntax.nodes import Expression

# A name, and the key in brackets that follows it.
_Segment = tuple[str, Key]

# Nearly every address is this plain, and needs no parser.
_plain_segment = re.compile(
    r'([A-Za-z_][-\w]*)(?:\[(?:(\d{1,18})|"([ !#&-\[\]-~]*)")\])?(?:\.(?!\Z)|\Z)', re.ASCII
).match
_PREFIXES: dict[str, Mode] = {"data": "data", "ephemeral": "ephemeral", "resource": "managed"}
_SHAPE = 'An address looks like TYPE.NAME, TYPE.NAME[0], data.TYPE.NAME["key"] or module.NAME.TYPE.NAME.'


def parse_target(text: str) -> Target:
    return _target(_segments(text), text, None)


def target_of(expression: Expression) -> Target:
    return _target(_segments_of(expression), expression.span.text, expression.span)


def parse_instance(text: str) -> InstanceAddress:
    target = parse_target(text)
    if target.resource is None:
        raise error("Invalid address", f"{text} is a module, and a resource is needed here.")
    return InstanceAddress(target.module, target.resource, target.key)


@lru_cache(maxsize=4096)
def parse_module_address(text: str) -> ModuleAddress:
    """The root module's address is the empty string."""
    module, rest = _split_module(_segments(text) if text else [])
    if rest:
        raise error("Invalid module address", f'{text} is not like module.NAME or module.NAME["key"].module.NAME.')
    return module


@lru_cache(maxsize=4096)
def parse_provider_address(text: str) -> ProviderAddress:
    """As a state file names a provider's configuration."""
    module, rest = _split_module(_segments(text))
    if len(rest) not in (1, 2) or rest[0][0] != "provider" or not isinstance(rest[0][1], str):
        raise error("Invalid provider address", f'{text} is not like provider["HOST/NAMESPACE/TYPE"].ALIAS.')
    alias, key = rest[1] if len(rest) == 2 else ("", None)
    return ProviderAddress(parse_provider_source(rest[0][1]), path_of(module), alias, key)


def parse_provider_source(text: str) -> ProviderSource:
    """`[[HOST/]NAMESPACE/]TYPE`, in any case."""
    parts = text.lower().split("/")
    if len(parts) > 3:
        raise error("Invalid provider source", f'"{text}" is not like NAMESPACE/TYPE or HOST/NAMESPACE/TYPE.')
    hostname, namespace, type_ = [DEFAULT_REGISTRY, "hashicorp"][: 3 - len(parts)] + parts
    host, colon, port = hostname.partition(":")
    if not all(label.replace("-", "").isalnum() for label in host.split(".")) or (colon and not port.isdecimal()):
        raise error("Invalid provider source", f'In "{text}", "{hostname}" is not a host name.')
    # Terraform 0.12 knew no namespaces, and its providers are still found under "-".
    for part in (type_,) if namespace == "-" else (namespace, type_):
        if not is_provider_name(part):
            detail = f'In "{text}", "{part}" may hold only letters, digits and single dashes between them.'
            raise error("Invalid provider source", detail)
    if type_.startswith("terraform-"):
        raise error(
            "Invalid provider source", f'In "{text}", leave "terraform-" or "terraform-provider-" off the type.'
        )
    return ProviderSource(hostname.removesuffix(":443"), namespace, type_)


def is_provider_name(text: str) -> bool:
    return all(word.isalnum() for word in text.split("-"))


def _segments(text: str) -> list[_Segment]:
    segments: list[_Segment] = []
    at = 0
    while found := _plain_segment(text, at):
        name, number, string = found.groups()
        segments.append((name, int(number) if number else string))
        at = found.end()
        if at == len(text):
            return segments
    from language.syntax.parser import parse_expression

    try:
        return _segments_of(parse_expression(Source("<address>", text)))
    except EngineError:
        hint = " A key that is text needs double quotes, which a shell removes unless they are protected."
        raise error("Invalid address", f"{text!r} can't be read. {_SHAPE}{hint if '[' in text else ''}") from None


def _segments_of(expression: Expression) -> list[_Segment]:
    from language.syntax.nodes import Traversal

    if not isinstance(expression, Traversal):
        raise error("Invalid address", f"{_SHAPE} It takes no quotes, and its keys are constants.", expression.span)
    segments: list[_Segment] = [(expression.root, None)]
    for step in expression.steps:
        if step.is_attribute:
            segments.append((str(step.key), None))
        elif segments[-1][1] is None and isinstance(step.key, str | int) and not isinstance(step.key, bool):
            segments[-1] = (segments[-1][0], step.key)
        else:
            raise error("Invalid address", "An instance has one key, which is text or a whole number.", step.span)
    return segments


def _split_module(segments: list[_Segment]) -> tuple[ModuleAddress, list[_Segment]]:
    at = 0
    while at + 1 < len(segments) and segments[at] == ("module", None):
        at += 2
    return tuple(segments[1:at:2]), segments[at:]


def _target(segments: list[_Segment], text: str, span: Span | None) -> Target:
    module, rest = _split_module(segments)
    if not rest:
        return Target(module)
    mode: Mode = "managed"
    if rest[0][0] in _PREFIXES and rest[0][1] is None:
        mode, rest = _PREFIXES[rest[0][0]], rest[1:]
    if len(rest) != 2 or rest[0][1] is not None:
        raise error("Invalid address", f"{text} is neither a resource nor a module. {_SHAPE}", span)
    return Target(module, Resource(mode, rest[0][0], rest[1][0]), rest[1][1])
