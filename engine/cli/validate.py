"""`engine validate`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import open_project
from engine.config.report import Report
from engine.testing.discovery import DEFAULT_TEST_FOLDER, test_file_names
from language.diagnostics import Diagnostic, EngineError


def run(invocation: Invocation) -> int:
    terminal = invocation.terminal
    if invocation.switch("json"):
        return _as_json(invocation)
    _validate(invocation)
    terminal.line(f"{terminal.style('Success!', 'bold', 'green')} The configuration is valid.")
    return 0


def _validate(invocation: Invocation) -> None:
    with open_project(invocation) as project:
        test_folder = invocation.text("test-directory", DEFAULT_TEST_FOLDER)
        if not invocation.switch("no-tests") and (names := test_file_names(project.folder, test_folder)):
            from engine.testing.reading import read_test_files

            report = Report()
            read_test_files(project.folder, test_folder, names, report)
            invocation.terminal.report(report.warnings)
        project.validate()


def _as_json(invocation: Invocation) -> int:
    from engine.views.diagnostics_json import diagnostic_document
    from engine.views.json_values import dump

    terminal = invocation.terminal
    found: list[Diagnostic] = []
    terminal.divert = found.extend
    try:
        _validate(invocation)
    except EngineError as failure:
        terminal.report(failure.diagnostics)
    errors = [each for each in found if each.severity == "error"]
    document = {
        "format_version": "1.0",
        "valid": not errors,
        "error_count": len(errors),
        "warning_count": len(found) - len(errors),
        "diagnostics": [diagnostic_document(each) for each in found],
    }
    terminal.line(dump(document, indent=2))
    return 1 if errors else 0


COMMAND = Command(
    run=run,
    description="Checks syntax, references and types against the providers' schemas. It contacts no cloud.",
    example="engine validate -json",
    flags=(
        flags.JSON,
        Flag("no-tests", "Don't read the test files."),
        flags.TEST_DIRECTORY,
        *flags.VARIABLES,
    ),
)
