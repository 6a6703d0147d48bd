"""Running a module's tests, from finding them to the last clean-up."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from engine.backend import ciphers
from engine.config.loader import installed_modules, load
from engine.config.report import Report
from engine.project import Project
from engine.testing.discovery import DEFAULT_TEST_FOLDER, test_file_names
from engine.testing.file_runner import FileRunner
from engine.testing.helpers import load_helpers
from engine.testing.interrupts import Interrupts
from engine.testing.model import TestFile
from engine.testing.reading import read_test_files
from engine.testing.results import FileResult, Observer, RunResult, Status, worst
from engine.testing.states import States
from engine.testing.variables import FileScope, Inputs
from engine.walk.interrupts import on_interrupt
from language.diagnostics import suggest


class SuiteResult(Struct):
    files: list[FileResult]
    interrupted: bool
    only_cleaned_up: bool

    @property
    def status(self) -> Status:
        return worst(each.status for each in self.files)

    @property
    def succeeded(self) -> bool:
        return self.status not in ("fail", "error") and not self.interrupted

    def count(self, status: Status) -> int:
        return sum(run.status == status for file in self.files for run in file.runs)


def run_tests(
    project: Project,
    observer: Observer,
    flags: Sequence[tuple[str, str]] = (),
    test_folder: str = DEFAULT_TEST_FOLDER,
    only: Sequence[str] = (),
    only_clean_up: bool = False,
) -> SuiteResult:
    """`flags` are the -var and -var-file flags, in order. Of the project, only its folder and plugins are used."""
    folder, inputs, report = project.folder, Inputs(project.folder, flags), Report()
    files = read_test_files(folder, test_folder, _chosen(folder, test_folder, only, report), report)
    main = load(folder, project.data_dir, inputs.values)
    # A fault in a flag or a variables file is the command's, not one run's.
    inputs.values(main.root)
    configurations = {run: main for file in files for run in file.runs.values()}
    helpers = load_helpers(files, folder, inputs.values, installed_modules(project.data_dir))
    configurations |= {run: configuration for run, _, configuration in helpers}
    # A driver gets its plugin only for the types that it knows of when it starts.
    for configuration in dict.fromkeys(configurations.values()):
        project.catalog.prepare(configuration)
    cipher = ciphers(folder, main.root, partial(inputs.values, main.root))[0]
    states = States(project.data_dir, project.sandbox, cipher, lambda each: observer.warn([each]))
    observer.warn([*main.warnings, *report.warnings])
    interrupts = Interrupts(observer)

    def runner_for(file: TestFile) -> FileRunner:
        scope = FileScope(file, inputs.with_files_in(test_folder) if file.is_in_test_folder else inputs, main.root)
        return FileRunner(project, file, scope, main, configurations, states, observer, interrupts)

    with on_interrupt(interrupts.note):
        if only_clean_up:
            from engine.testing.resuming import clean_up

            by_name = {file.name: file for file in files}
            results = list(clean_up(states, by_name, only, runner_for, observer, interrupts))
        else:
            observer.warn(list(states.reminders()))
            observer.found({file.name: list(file.runs) for file in files})
            results = [_skipped(file) if interrupts.count else runner_for(file).run() for file in files]
    return SuiteResult(results, bool(interrupts.count), only_clean_up)


def _skipped(file: TestFile) -> FileResult:
    return FileResult(file.name, [RunResult(name) for name in file.runs])


def _chosen(folder: str, test_folder: str, only: Sequence[str], report: Report) -> list[str]:
    names = test_file_names(folder, test_folder)
    if test_folder != DEFAULT_TEST_FOLDER and not os.path.isdir(os.path.join(folder, test_folder)):
        report.warn("Test directory does not exist", f"There is no folder {test_folder}.", None)
    wanted = set(map(posixpath.normpath, only))
    for name in sorted(wanted.difference(names)):
        report.warn("Unknown test file", f"-filter names {name}, which is no test file.{suggest(name, names)}", None)
    return [name for name in names if name in wanted or not only]
