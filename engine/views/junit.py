"""Tests' results as a JUnit report, laid out as Terraform's is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.explain.secrets import Secrets
from engine.testing.results import RunResult
from engine.testing.suite import SuiteResult
from engine.views.diagnostics import render_all
from engine.views.style import PLAIN
from language.diagnostics import Diagnostic
from language.stamps import utc_time

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAGS = {"fail": "failure", "error": "error"}


def junit_report(result: SuiteResult, secrets: Secrets) -> bytes:
    root = Element("testsuites")
    for file in result.files:
        statuses = [run.status for run in file.runs]
        suite = SubElement(root, "testsuite", name=file.name, tests=str(len(statuses)))
        suite.set("skipped", str(statuses.count("skip")))
        suite.set("failures", str(statuses.count("fail")))
        suite.set("errors", str(statuses.count("error")))
        for run in file.runs:
            _add_case(SubElement(suite, "testcase", name=run.name, classname=file.name), run, result, secrets)
        if file.diagnostics:
            SubElement(suite, "system-err").text = _text(file.diagnostics, secrets)
    indent(root)
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode", xml_declaration=True) + "\n").encode()


def _add_case(case: Element, run: RunResult, result: SuiteResult, secrets: Secrets) -> None:
    if run.started:
        case.set("time", f"{run.seconds:.6f}")
        case.set("timestamp", utc_time(run.started))
    if run.status == "skip":
        reason = "The tests were interrupted." if result.interrupted else "An earlier run ended in an error."
        SubElement(case, "skipped", message=reason)
    if run.status in _TAGS:
        first = next(each for each in run.diagnostics if each.severity == "error")
        message = secrets.scrub(first.detail if run.status == "fail" else first.summary)
        SubElement(case, _TAGS[run.status], message=message).text = _text(run.diagnostics, secrets)
    elif run.diagnostics:
        SubElement(case, "system-err").text = _text(run.diagnostics, secrets)


def _text(diagnostics: Sequence[Diagnostic], secrets: Secrets) -> str:
    return render_all(map(secrets.scrub_diagnostic, diagnostics), PLAIN)
