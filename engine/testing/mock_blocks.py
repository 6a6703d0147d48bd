"""`mock_provider` and the `override_` blocks."""

from __future__ import annotations

import os

from engine.config.content import Content, Shape
from engine.config.modules import declare
from engine.config.report import Report
from engine.testing.discovery import files_in
from engine.testing.model import Mock, Replacement
from language.address_parsing import target_of
from language.addresses import Mode, Target
from language.diagnostics import error
from language.syntax.files import parse_body, read_source
from language.syntax.nodes import Block

OVERRIDES = dict.fromkeys(("override_resource", "override_data", "override_module"), "")
_MOCKS = {"mock_resource": "TYPE", "mock_data": "TYPE", "override_resource": "", "override_data": ""}
NO_FOR_EACH = {"for_each": "A test's providers can't have instances."}
MOCK_PROVIDER = Shape("alias source override_during", _MOCKS, refused=NO_FOR_EACH)
_MOCK_FILE = Shape(blocks=_MOCKS)
_DEFAULTS = Shape("defaults override_during")
_OBJECT_OVERRIDE = Shape("values override_during", required="target")
_MODULE_OVERRIDE = Shape("outputs override_during", required="target")
_MODES: dict[str, Mode] = {"resource": "managed", "data": "data"}
_TARGET_NOUNS = {"resource": "a resource", "data": "a data source", "module": "a module call"}


def read_mock(block: Block, content: Content, folder: str) -> Mock:
    """What the block itself says wins over the files in its `source`."""
    during_plan = _during_plan(content, inherited=False)
    from_files, own = Mock(block.span), Mock(block.span)
    if source := content.text("source"):
        if not os.path.isdir(os.path.join(folder, source)):
            raise error("No such folder", f"{source} is not a folder.", content.attributes["source"].span)
        for name in files_in(folder, source, (".tfmock.hcl", ".tfmock.json")):
            body = parse_body(read_source(os.path.join(folder, name), name))
            _add_mocks(from_files, Content(body, _MOCK_FILE, content.report), during_plan)
    _add_mocks(own, content, during_plan)
    return Mock(block.span, from_files.defaults | own.defaults, from_files.overrides | own.overrides)


def _add_mocks(mock: Mock, content: Content, during_plan: bool) -> None:
    for kind, mode in _MODES.items():
        for block in content.each(f"mock_{kind}"):
            inner = Content(block.body, _DEFAULTS, content.report)
            defaults = Replacement(block.span, inner.expression("defaults"), _during_plan(inner, during_plan))
            content.report.attempt(declare, mock.defaults, (mode, block.labels[0]), defaults, block.type)
    add_overrides(mock.overrides, content, during_plan)


def add_overrides(overrides: dict[Target, Replacement], content: Content, during_plan: bool = False) -> None:
    for block in content.blocks:
        if block.type in OVERRIDES:
            content.report.attempt(_add_override, overrides, block, content.report, during_plan)


def _add_override(overrides: dict[Target, Replacement], block: Block, report: Report, during_plan: bool) -> None:
    kind = block.type.removeprefix("override_")
    content = Content(block.body, _MODULE_OVERRIDE if kind == "module" else _OBJECT_OVERRIDE, report)
    if written := content.syntax("target"):
        target = target_of(written)
        if (target.resource and target.resource.mode) != _MODES.get(kind):
            raise error("Invalid override target", f"{block.type} takes {_TARGET_NOUNS[kind]}.", written.span)
        values = content.expression("outputs" if kind == "module" else "values")
        declare(overrides, target, Replacement(block.span, values, _during_plan(content, during_plan)), "override")


def _during_plan(content: Content, inherited: bool) -> bool:
    return content.keyword("override_during", ("plan", "apply") if inherited else ("apply", "plan")) == "plan"
