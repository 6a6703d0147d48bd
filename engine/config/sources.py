"""The `source` and `version` of a module call."""

from __future__ import annotations

from engine.config.model import ModuleCall
from engine.config.provider_blocks import version_constraint
from language.diagnostics import EngineError, error
from language.syntax.nodes import Expression, Literal


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def check_source(call: ModuleCall, version: Expression | None) -> None:
    if version:
        version_constraint(Literal(version.span, call.version))
    if not _is_in_registry(call) and call.version:
        detail = 'Only a module from a registry has a "version". For git, add ?ref=TAG to the source.'
        raise error("Invalid module source", detail, call.source_span)


def _is_in_registry(call: ModuleCall) -> bool:
    if is_local(call.source):
        return False
    from engine.install.module_sources import RegistrySource, parse_source

    try:
        return isinstance(parse_source(call.source), RegistrySource)
    except EngineError as failure:
        raise failure.at(call.source_span) from None
