"""What every resource type must do, in a cloud that works and in one where a fifth of the requests fail."""

import os

import pytest

from providers.driver.registry import BUILT_IN, load_driver
from providers.sandbox import controls, trouble
from tests.providers.contract import google_cases, scaleway_cases, yandex_cases
from tests.providers.contract.subject import Subject

CASES = {case.type: case for module in (scaleway_cases, google_cases, yandex_cases) for case in module.CASES}
KINDS = {kind.name: kind for source in BUILT_IN for kind in load_driver(source).resources}
SEEDS = range(int(os.environ.get("ENGINE_CONTRACT_SEEDS", "1")))


def argument_paths(fields, prefix=""):
    for name, field in fields.items():
        if field.settable:
            yield from argument_paths(field.fields, f"{prefix}{name}.") if field.fields else [prefix + name]


def test_every_resource_type_has_a_case():
    assert set(CASES) == set(KINDS)


@pytest.mark.parametrize("name", CASES)
def test_a_case_changes_every_argument(name):
    assert set(argument_paths(KINDS[name].fields)) <= {next(iter(step)) for _, step in CASES[name].steps}


@pytest.mark.parametrize("seed", [None, *SEEDS], ids=lambda seed: "steady" if seed is None else f"failing{seed}")
@pytest.mark.parametrize("name", CASES)
def test_the_life_of_an_object(rehearsal, name, seed):
    case = CASES[name]
    subject = Subject(rehearsal, case)
    if seed is not None:
        rehearsal.trouble(trouble.inject, trouble.Faults(rate=0.2, seed=seed))
    subject.converge("create", "the first apply")
    subject.import_by_each_id()
    for action, step in case.steps:
        subject.edit(step)
        subject.converge(action, step)
    subject.import_by_each_id()

    method, path, body = case.drift
    identifier = rehearsal.attributes(subject.address)["id"]
    rehearsal.behind_its_back(method, path.format(identifier.rpartition("/")[2]), body)
    subject.converge(case.drift_action, "drift")

    # An ACL is a part of its cluster, and has its id.
    if name != "scaleway_k8s_acl":
        rehearsal.disturb(controls.delete, identifier)
        subject.converge("create", "deleted behind its back")
        subject.import_by_id_alone()

    rehearsal.apply(mode="destroy")
    assert (rehearsal.stored(), rehearsal.cloud.objects()) == ({}, [])
    failed = [each for each in rehearsal.exchanges if each.status in (None, 429, 500, 502, 503)]
    assert len(failed) / len(rehearsal.exchanges) == pytest.approx(0 if seed is None else 0.2, abs=0.1)
