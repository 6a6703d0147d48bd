"""`engine test`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.project import Project
from engine.testing.discovery import DEFAULT_TEST_FOLDER
from engine.testing.suite import run_tests
from engine.views.testing import TestText, TestView
from state import files


def run(invocation: Invocation) -> int:
    view = _view(invocation)
    test_folder = invocation.text("test-directory", DEFAULT_TEST_FOLDER)
    with Project(
        sandbox=invocation.sandbox,
        parallelism=invocation.integer("parallelism", minimum=1),
        listener=view.listen,
        original_folder=invocation.original_folder,
    ) as project:
        only, cleanup = invocation.texts("filter"), invocation.switch("cleanup")
        result = run_tests(project, view, invocation.variable_inputs, test_folder, only, cleanup)
    view.summary(result)
    if path := invocation.text("junit-xml"):
        from engine.views.junit import junit_report

        files.write(path, junit_report(result, view.secrets))
    return 0 if result.succeeded else 1


def _view(invocation: Invocation) -> TestView:
    if invocation.switch("json"):
        from engine.views.testing_stream import TestStream

        return TestStream(invocation.terminal, invocation.switch("verbose"))
    return TestText(invocation.terminal, invocation.switch("verbose"))


COMMAND = Command(
    run=run,
    description=(
        "Runs the .tftest.hcl files here and in the test directory, each against states of its own. "
        "Unless they are mocked or in the sandbox, the objects are real, and are destroyed afterwards."
    ),
    example="engine -sandbox test -filter=tests/pools.tftest.hcl",
    flags=(
        Flag("filter", "Run only this test file. May be repeated.", "PATH"),
        flags.TEST_DIRECTORY,
        Flag("cleanup", "Run no tests, but destroy what earlier ones left behind."),
        Flag("verbose", "Show each run's plan or state."),
        Flag("junit-xml", "Also write a JUnit report to this file.", "PATH"),
        *flags.VARIABLES,
        flags.PARALLELISM,
        flags.JSON,
    ),
)
