"""From the files of one folder to a module."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TypeVar

from engine.config.calls import read_call
from engine.config.content import Content, Shape
from engine.config.meta import NO_ACTIONS
from engine.config.model import Declaration, Module
from engine.config.named_values import read_locals, read_output, read_variable
from engine.config.provider_blocks import imply_requirements, read_provider_block
from engine.config.report import Report
from engine.config.resources import read_check, read_resource
from engine.config.settings import read_settings
from language.diagnostics import Source, error
from language.syntax.files import parse_body
from language.syntax.nodes import Block

_Key = TypeVar("_Key")
_Declared = TypeVar("_Declared", bound=Declaration)

_FILE = Shape(
    blocks={
        **dict.fromkeys(("terraform", "locals", "moved", "removed", "import"), ""),
        **dict.fromkeys(("variable", "output", "module", "provider", "check"), "NAME"),
        **dict.fromkeys(("resource", "data", "ephemeral"), "TYPE NAME"),
    },
    refused={
        "action": NO_ACTIONS,
        "list": "Queries are not supported.",
        "required_providers": 'It belongs inside a "terraform" block.',
    },
)


def read_module(folder: str, sources: Iterable[Source], report: Report, only: Collection[str] = ()) -> Module:
    """With `only`, all but those types of block are passed over unchecked."""
    primary: list[Block] = []
    overrides: list[Block] = []
    syntax = Report()
    for source in sources:
        if body := syntax.attempt(parse_body, source):
            content = syntax.attempt(Content, body, _FILE, Report() if only else report)
            blocks = [each for each in content.blocks if not only or each.type in only] if content else []
            (overrides if _is_override(source.name) else primary).extend(blocks)
    module = Module(folder)
    read_settings(module, _of_type(primary, "terraform"), _of_type(overrides, "terraform"), report)
    report.errors += syntax.errors
    # What an override seems to lack may be in the file that couldn't be read.
    if syntax.errors:
        overrides = []
    if merged := [each for each in overrides if each.type not in ("terraform", "locals")]:
        from engine.config.overrides import apply_overrides

        primary = apply_overrides(primary, merged, report)
    for block in primary:
        report.attempt(_add_block, module, block, report)
    for block in _of_type(overrides, "locals"):
        for local in read_locals(block, report):
            if local.name not in module.locals:
                report.error("Nothing to override", f"No ordinary file declares local.{local.name}.", local.span)
            module.locals[local.name] = local
    imply_requirements(module)
    return module


def _is_override(name: str) -> bool:
    stem = name.rpartition("/")[2].removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def _of_type(blocks: list[Block], kind: str) -> list[Block]:
    return [block for block in blocks if block.type == kind]


def _add_block(module: Module, block: Block, report: Report) -> None:
    match block.type:
        case "resource" | "data" | "ephemeral":
            resource = read_resource(block, report)
            declare(module.resources, resource.address, resource, block.type)
        case "variable":
            declare(module.variables, block.labels[0], read_variable(block, report), "variable")
        case "output":
            declare(module.outputs, block.labels[0], read_output(block, report), "output")
        case "locals":
            for local in read_locals(block, report):
                report.attempt(declare, module.locals, local.name, local, "local value")
        case "module":
            if call := read_call(block, report):
                declare(module.calls, call.name, call, "module call")
        case "provider":
            provider = read_provider_block(block, report)
            declare(module.providers, provider.name, provider, "provider configuration")
        case "check":
            check, scoped = read_check(block, report)
            declare(module.checks, check.name, check, "check")
            if scoped:
                declare(module.resources, scoped.address, scoped, "data")
        case "moved" | "removed" | "import":
            _add_refactoring(module, block, report)


def _add_refactoring(module: Module, block: Block, report: Report) -> None:
    from engine.config.refactoring import read_import, read_moved, read_removed

    if block.type == "moved":
        module.moved += filter(None, [read_moved(block, report)])
    elif block.type == "removed":
        if removed := read_removed(block, report):
            module.removals.setdefault(removed.source, len(module.removed))
            module.removed.append(removed)
    else:
        module.imports += filter(None, [read_import(block, report)])


def declare(declared: dict[_Key, _Declared], key: _Key, declaration: _Declared, noun: str) -> None:
    first = declared.setdefault(key, declaration)
    if first is not declaration:
        raise error(f"Duplicate {noun}", f'"{key}" is already declared at {first.span}.', declaration.span)
