"""What stops a test file before its first run, and so before anything is made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from engine.catalog import Catalog
from engine.config.model import Configuration
from engine.config.provider_blocks import implied_source
from engine.testing.helpers import provider_names
from engine.testing.model import TestFile
from language.diagnostics import Diagnostic, EngineError, Span, suggest
from language.syntax.nodes import Expression
from language.syntax.references import traversals


def faults_in(file: TestFile, configurations: Iterable[Configuration], catalog: Catalog) -> list[Diagnostic]:
    return [*_later_runs(file), *_variable_cycle(file), *_unknown_providers(file, configurations, catalog)]


def _named(root: str, expressions: Iterable[Expression]) -> Iterator[tuple[str, Span]]:
    for expression in expressions:
        for each in traversals(expression):
            if each.root == root and each.steps:
                yield str(each.steps[0].key), each.span


def _later_runs(file: TestFile) -> Iterator[Diagnostic]:
    unfinished = set(file.runs)
    for run in file.runs.values():
        asserted = [part for each in run.assertions for part in (each.condition, each.error_message)]
        for name, span in _named("run", [*run.variables.values(), *asserted]):
            if name in unfinished:
                hint = " Its own outputs are output.NAME." * (name == run.name)
                yield Diagnostic("Reference to an unavailable run", f"A run can use only those above it.{hint}", span)
        unfinished.remove(run.name)


def _variable_cycle(file: TestFile) -> Iterator[Diagnostic]:
    """A variable's own name is the value from outside."""
    needs = {name: dict(_named("var", [each])).keys() - {name} for name, each in file.variables.items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as failure:
        cycle = failure.args[1]
        detail = " needs ".join(f"var.{name}" for name in reversed(cycle))
        yield Diagnostic("Cycle", f"{detail}.", file.variables[cycle[0]].span)


def _unknown_providers(
    file: TestFile, configurations: Iterable[Configuration], catalog: Catalog
) -> Iterator[Diagnostic]:
    """A misspelt mock would leave the real provider in place."""
    used = provider_names(configurations)
    for name, block in file.providers.items():
        try:
            if name.name not in used:
                catalog.create(implied_source(name.name))
        except EngineError:
            detail = f'No module under test uses "{name.name}", and it is not installed.{suggest(name.name, used)}'
            yield Diagnostic("Unknown provider", detail, block.span)
