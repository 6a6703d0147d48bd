"""From the text of test files to their models."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable

from engine.config.calls import read_providers
from engine.config.content import OPEN, Content, Shape, check_name, unsupported
from engine.config.meta import read_conditions
from engine.config.model import ModuleCall, ProviderName
from engine.config.modules import declare
from engine.config.named_values import read_variable
from engine.config.provider_blocks import read_provider_block
from engine.config.report import Report
from engine.config.sources import check_source
from engine.plan import PlanOptions
from engine.testing.mock_blocks import MOCK_PROVIDER, NO_FOR_EACH, OVERRIDES, add_overrides, read_mock
from engine.testing.model import RunBlock, TestFile
from language.address_parsing import target_of
from language.diagnostics import error, suggest
from language.syntax.files import parse_body, read_source
from language.syntax.nodes import Block, Expression, Traversal

_EXPERIMENTAL = "It is an experiment of Terraform's. A test always destroys what it made, from a state of its own."
_FILE = Shape(
    blocks={
        **dict.fromkeys(("run", "provider", "mock_provider", "variable"), "NAME"),
        **dict.fromkeys(("test", "variables"), ""),
        **OVERRIDES,
    }
)
_TEST = Shape("parallel", refused={"skip_cleanup": _EXPERIMENTAL})
_RUN = Shape(
    "command providers expect_failures state_key parallel",
    {**dict.fromkeys(("plan_options", "variables", "module", "assert"), ""), **OVERRIDES},
    refused=dict.fromkeys(("skip_cleanup", "backend"), _EXPERIMENTAL),
)
_PLAN_OPTIONS = Shape("mode refresh replace target")
_HELPER = Shape("version", required="source")
_NOT_IN_PROVIDERS = NO_FOR_EACH | {"version": "Put the constraint in the module's required_providers."}


def read_test_files(folder: str, test_folder: str, names: Iterable[str], report: Report) -> list[TestFile]:
    files = [report.attempt(_read_file, folder, test_folder, name, report) for name in names]
    report.raise_errors()
    return [each for each in files if each]


def _read_file(folder: str, test_folder: str, name: str, report: Report) -> TestFile:
    content = Content(parse_body(read_source(os.path.join(folder, name), name)), _FILE, report)
    file = TestFile(name, (posixpath.dirname(name) or ".") == posixpath.normpath(test_folder))
    file.variables = _read_variables(content)
    add_overrides(file.overrides, content)
    if settings := content.single("test"):
        Content(settings.body, _TEST, report).flag("parallel")
    for block in content.blocks:
        report.attempt(_add_block, file, block, folder, report)
    for variable in sorted(file.declared.keys() & file.variables.keys()):
        detail = f'"{variable}" is also set in the variables block, at {file.variables[variable].span}.'
        report.error("Duplicate variable", detail, file.declared[variable].span)
    for run in file.runs.values():
        for passed in (run.providers or {}).values():
            if passed.name not in file.providers or passed.key:
                hint = suggest(str(passed.name), map(str, file.providers))
                report.error(
                    "Missing provider configuration", f"This file has no {passed.span.text}.{hint}", passed.span
                )
    return file


def _add_block(file: TestFile, block: Block, folder: str, report: Report) -> None:
    match block.type:
        case "run":
            declare(file.runs, block.labels[0], _read_run(block, report), "run")
        case "variable":
            declare(file.declared, block.labels[0], read_variable(block, report), "variable")
        case "provider":
            for name in _NOT_IN_PROVIDERS.keys() & block.body.attributes.keys():
                raise error(
                    f'"{name}" is not supported here', _NOT_IN_PROVIDERS[name], block.body.attributes[name].span
                )
            provider = read_provider_block(block, report)
            declare(file.providers, provider.name, provider, "provider configuration")
        case "mock_provider":
            content = Content(block.body, MOCK_PROVIDER, report)
            mocked = ProviderName(block.labels[0], content.text("alias"))
            declare(file.providers, mocked, read_mock(block, content, folder), "provider configuration")


def _read_variables(content: Content) -> dict[str, Expression]:
    block = content.single("variables")
    if block is None:
        return {}
    body = Content(block.body, OPEN, content.report).rest()
    content.report.errors += [unsupported(each, [each.type], ()) for each in body.blocks]
    return {name: attribute.expression for name, attribute in body.attributes.items()}


def _read_run(block: Block, report: Report) -> RunBlock:
    report.attempt(check_name, block.labels[0], "run name", block.span)
    content = Content(block.body, _RUN, report)
    # Runs that may go in parallel give the same results in order.
    content.flag("parallel")
    helper = report.attempt(_read_helper, content)
    options = report.attempt(_read_options, content)
    run = RunBlock(
        block.span,
        name=block.labels[0],
        applies=content.keyword("command", ("apply", "plan")) == "apply",
        options=options or PlanOptions(),
        variables=_read_variables(content),
        helper=helper,
        state_key=content.text("state_key") if "state_key" in content.attributes or not helper else helper.source,
        providers=read_providers(content),
        overrides={},
        assertions=read_conditions(content, "assert"),
        expected_failures={_checkable(content.unquoted(each)): each.span for each in content.items("expect_failures")},
        text=block.body.span.text,
    )
    add_overrides(run.overrides, content)
    return run


def _read_helper(run: Content) -> ModuleCall | None:
    block = run.single("module")
    if block is None:
        return None
    content = Content(block.body, _HELPER, run.report)
    source = content.expression("source")
    if source is None:
        return None
    call = ModuleCall(block.span, "", content.text("source"), source.span, {}, content.text("version"))
    check_source(call, content.expression("version"))
    return call


def _read_options(run: Content) -> PlanOptions | None:
    block = run.single("plan_options")
    if block is None:
        return None
    content = Content(block.body, _PLAN_OPTIONS, run.report)
    options = PlanOptions(
        mode="normal" if content.keyword("mode", ("normal", "refresh-only")) == "normal" else "refresh-only",
        refresh=content.flag("refresh") is not False,
        targets=tuple(map(target_of, content.items("target"))),
        replace=tuple(map(target_of, content.items("replace"))),
    )
    for written, target in zip(content.items("replace"), options.replace, strict=True):
        if not target.resource or target.resource.mode != "managed":
            raise error("Invalid address", "Only an instance of a managed resource can be replaced.", written.span)
    if options.mode == "refresh-only" and (options.replace or not options.refresh):
        raise error("Incompatible plan options", "refresh-only must refresh, and replaces nothing.", block.span)
    return options


def _checkable(written: Expression) -> str:
    """The address of something that has conditions."""
    if isinstance(written, Traversal) and written.root not in ("local", "module", "run", "path", "terraform"):
        if written.root not in ("var", "output", "check"):
            return str(target_of(written))
        if written.steps:
            return f"{written.root}.{written.steps[0].key}"
    detail = "Only a variable, output, check block, resource or data source of the module under test can fail."
    raise error("Invalid expect_failures reference", detail, written.span)
