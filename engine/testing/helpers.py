"""The modules that runs name in place of the root module."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from engine.config.loader import Locator, RootVariables, load
from engine.config.model import Configuration, ModuleCall, Requirement
from engine.config.provider_blocks import implied_source
from engine.config.report import Report
from engine.config.sources import is_local
from engine.testing.model import RunBlock, TestFile
from engine.testing.reading import read_test_files
from language.diagnostics import Diagnostic, EngineError, Span, error


def load_helpers(
    files: Iterable[TestFile], folder: str, variables: RootVariables, locate: Locator
) -> Iterator[tuple[RunBlock, ModuleCall, Configuration]]:
    """Each call is named as the list of installed modules knows it, which Terraform decides."""
    self_contained: dict[str, Configuration] = {}
    for file in files:
        stem = file.name.rsplit(".", 2)[0].replace("/", ".")
        for run in file.runs.values():
            if run.helper:
                call = replace(run.helper, name=f"test.{stem}.{run.name}")
                configuration = self_contained.get(call.source) or _load(call, folder, variables, locate)
                calls = [call, *(each for module in configuration.modules.values() for each in module.calls.values())]
                if all(is_local(each.source) for each in calls):
                    self_contained[call.source] = configuration
                yield run, call, configuration


def _load(call: ModuleCall, folder: str, variables: RootVariables, locate: Locator) -> Configuration:
    try:
        start = call.source.replace("\\", "/") if is_local(call.source) else locate((call.name,), call)
        configuration = load(
            folder, "", variables, lambda path, inner: locate((call.name, *path), inner), posixpath.normpath(start)
        )
    except EngineError as failure:
        raise failure.at(call.source_span) from None
    if not configuration.sources:
        raise error("No configuration files", f"{call.source} has no .tf files.", call.source_span)
    return configuration


def with_helpers(
    folder: str,
    test_folder: str,
    names: list[str],
    variables: RootVariables,
    warn: Callable[[Diagnostic], None],
    configuration: Configuration,
    locate: Locator,
) -> Configuration:
    """For installing: a root module that also has the tests' helpers and providers. A faulty test only warns."""
    root = replace(
        configuration.root, calls=dict(configuration.root.calls), requirements=dict(configuration.root.requirements)
    )
    whole = Configuration(configuration.modules | {(): root}, dict(configuration.sources), configuration.warnings)
    supplied: dict[str, Span] = {}
    for name in names:
        try:
            files = read_test_files(folder, test_folder, [name], Report())
        except EngineError as failure:
            for each in failure.diagnostics:
                warn(replace(each, severity="warning"))
            continue
        supplied |= {each.name: block.span for file in files for each, block in file.providers.items()}
        for _, call, helper in load_helpers(files, folder, variables, locate):
            root.calls[call.name] = call
            whole.modules |= {(call.name, *path): module for path, module in helper.modules.items()}
            whole.sources |= helper.sources
    for name in sorted(supplied.keys() - provider_names([whole])):
        root.requirements[name] = Requirement(supplied[name], implied_source(name))
    return whole


def provider_names(configurations: Iterable[Configuration]) -> set[str]:
    return {name for each in set(configurations) for module in each.modules.values() for name in module.requirements}
