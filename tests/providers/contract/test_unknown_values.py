"""Any argument, or any block, may be unknown when an object is checked and planned."""

from copy import deepcopy

import pytest

from language.values.model import UNKNOWN
from providers.driver.registry import load_driver
from tests.providers.contract import google_cases, yandex_cases
from tests.providers.contract.subject import edit
from tests.support.drivers import Direct

CASES = [("hashicorp/google", case) for case in google_cases.CASES]
CASES += [("yandex-cloud/yandex", case) for case in yandex_cases.CASES]


def paths(data, prefix=""):
    for name, item in data.items():
        if "." not in name:
            yield prefix + name
        if isinstance(item, dict):
            yield from paths(item, f"{prefix}{name}.")


@pytest.mark.parametrize(("source", "case"), CASES, ids=[case.type for _, case in CASES])
def test_an_unknown_argument_is_planned_as_a_change(rehearsal, source, case):
    arguments = deepcopy(case.first)
    for _, step in case.steps:
        edit(arguments, step)
    driver = Direct(load_driver(source), rehearsal.cloud.transport(), case.type)
    state = driver.apply(None, arguments)
    for path in paths(arguments):
        config = deepcopy(arguments)
        edit(config, {path: UNKNOWN})
        driver.validate(config)
        assert driver.data(driver.plan(state, config).remote) != state, path
        driver.call.replaces = driver.value(state)
        assert driver.data(driver.plan(None, config).remote)["id"] is UNKNOWN, path
        driver.call.replaces = driver.value(None)
