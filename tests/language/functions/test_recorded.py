"""Corners of each function, as recorded from the references' consoles by tests/support/console.py."""

from pathlib import Path

import pytest

from tests.support.console import cases_in, shown


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("cases").glob("*.txt")), ids=lambda path: path.stem)
def test_results_are_those_of_the_reference(path):
    recorded = {expression: result for expression, result in cases_in(path) if expression[:1] not in "#"}
    assert recorded
    assert {expression: shown(expression) for expression in recorded} == recorded
