"""Every recorded case, through the command line."""

import os
import random

import pytest

from tests.conformance import console_cases, expression_cases, generator, scenario_cases, tools
from tests.conformance.cases import HERE, REFERENCES, cases_in, expressions_in, title
from tests.conformance.comparison import mismatch
from tests.support.tools import reference

SCENARIOS = cases_in(HERE, [".scenario"])
HANDOVERS = int(os.environ.get("ENGINE_HANDOVERS", "6"))
RANDOM_EXPRESSIONS = int(os.environ.get("ENGINE_RANDOM_EXPRESSIONS", "1000"))
BATCH = 1000
DIFFERENCES = expressions_in(HERE / "differences.txt")


def assert_all_pass(verdicts):
    failures = [verdict for verdict in verdicts if verdict]
    assert verdicts
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


def handovers():
    for name in REFERENCES:
        suitable = [case for case in SCENARIOS if scenario_cases.suits_handover(case, name)]
        for case in random.Random(name).sample(suitable, min(HANDOVERS, len(suitable))):
            yield pytest.param(case, name, id=f"{name}-{title(case)}")


@pytest.mark.parametrize("case", cases_in(HERE, [".expr"]), ids=title)
def test_expressions(case):
    assert_all_pass(expression_cases.check(case, tools.forked_engine))


@pytest.mark.parametrize("case", cases_in(HERE, [".console"]), ids=title)
def test_console(case):
    assert_all_pass(console_cases.check(case, tools.forked_engine))


@pytest.mark.parametrize("case", SCENARIOS, ids=title)
def test_scenario(case):
    if scenario_cases.uses_plugins(case):
        reference("terraform")  # The plugins are installed with it.
    assert_all_pass(scenario_cases.check(case, tools.forked_engine))


@pytest.mark.parametrize(("case", "name"), list(handovers()))
def test_handover(case, name):
    assert_all_pass(scenario_cases.check(case, tools.forked_engine, tools.program(reference(name))))


@pytest.fixture(scope="module")
def generated():
    return generator.expressions(int(os.environ.get("ENGINE_RANDOM_SEED", "0")), RANDOM_EXPRESSIONS)


@pytest.mark.parametrize("start", range(0, RANDOM_EXPRESSIONS, BATCH))
def test_random_expressions(generated, start):
    expressions = [text for text in generated[start : start + BATCH] if text not in DIFFERENCES]
    terraform = tools.program(reference("terraform"))
    wanted = console_cases.results_of(terraform, expressions)
    got = console_cases.results_of(tools.forked_engine, expressions)
    assert sum(isinstance(answer, dict) for answer in wanted.values()) > len(expressions) / 2

    def differs(text):
        # Terraform compares the attributes of partly unknown objects in random order, so it has more than one answer.
        copies = [text + " " * count for count in range(100)]
        return got[text] != wanted[text] and got[text] not in console_cases.results_of(terraform, copies).values()

    assert_all_pass([differs(text) and mismatch(text, wanted[text], got[text]) for text in expressions])


def test_the_known_differences_are_still_there():
    wanted = console_cases.results_of(tools.program(reference("terraform")), DIFFERENCES)
    got = console_cases.results_of(tools.forked_engine, DIFFERENCES)
    assert [text for text in DIFFERENCES if got[text] == wanted[text]] == []
