"""Small configurations, each under `== valid` or `== FILE:LINE`: where Terraform or OpenTofu reports its error."""

import re
from pathlib import Path

import pytest

from engine.project import Project
from language.diagnostics import EngineError

# These cases can be loaded, but checking them further would need a plugin.
NEEDS_PLUGIN = re.compile(r'"(null|tls|google)[_"]|providers')


def cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        _, *parts = re.split(r"(?m)^== (.*)\n", path.read_text("utf-8"))
        for number, (expected, text) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
            yield pytest.param(expected, text, id=f"{path.stem}-{number}")


def places_of_errors(folder, text):
    parts = ["main.tf", *re.split(r"(?m)^-- (.*) --\n", text)]
    for name, content in zip(parts[::2], parts[1::2], strict=True):
        folder.write(content, name)
    try:
        with Project(folder.path) as project:
            project.graph() if NEEDS_PLUGIN.search(text) else project.validate()
    except EngineError as failure:
        return [str(each.span) for each in failure.diagnostics]
    return ["valid"]


@pytest.mark.parametrize(("expected", "text"), list(cases()))
def test_verdict_and_line_are_those_of_the_references(expected, text, folder):
    assert expected in places_of_errors(folder, text)
