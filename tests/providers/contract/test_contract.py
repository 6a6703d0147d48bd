"""What every resource type must do, in a cloud that works and in one where a fifth of the requests fail."""

import json
import os
from copy import deepcopy

import pytest

from engine.adoption.by_id import prepare, written
from providers.driver.registry import BUILT_IN, load_driver
from providers.sandbox import controls, trouble
from tests.providers.contract import google_cases, scaleway_cases, yandex_cases

CASES = {case.type: case for module in (scaleway_cases, google_cases, yandex_cases) for case in module.CASES}
KINDS = {kind.name: kind for source in BUILT_IN for kind in load_driver(source).resources}
SEEDS = range(int(os.environ.get("ENGINE_CONTRACT_SEEDS", "1")))


def argument_paths(fields, prefix=""):
    for name, field in fields.items():
        if field.settable:
            yield from argument_paths(field.fields, f"{prefix}{name}.") if field.fields else [prefix + name]


class Subject:
    """The object under test, with its arguments as JSON."""

    def __init__(self, rehearsal, case):
        self.rehearsal = rehearsal.write(case.around)
        self.case = case
        self.address = f"{case.type}.it"
        self.arguments = deepcopy(case.first)
        self.edit({})

    def edit(self, step):
        for path, value in deepcopy(step).items():
            *parents, last = path.split(".")
            if parents == ["var"]:
                (self.rehearsal.path / "terraform.tfvars.json").write_text(json.dumps({last: value}))
                continue
            holder = self.arguments
            for name in parents:
                holder = holder.setdefault(name, {})
            holder[last] = value
            if value is None:
                del holder[last]
        body = {"resource": {self.case.type: {"it": self.arguments}}}
        (self.rehearsal.path / "it.tf.json").write_text(json.dumps(body))

    def converge(self, action, why):
        """One apply does `action`, and leaves the state, the cloud and the configuration in agreement."""
        assert self.rehearsal.apply().get(self.address) == action, why
        assert not self.rehearsal.changes(), why
        self.assert_nothing_is_untracked()

    def assert_nothing_is_untracked(self):
        stored = self.rehearsal.stored()
        tracked = [
            (address.split(".")[0], json.loads(bytes(each.attributes))["id"]) for address, each in stored.items()
        ]
        assert sorted((each["type"], each["id"]) for each in self.rehearsal.cloud.objects()) == sorted(tracked)

    def import_by_each_id(self):
        attributes = self.rehearsal.attributes(self.address)
        for form in ("{id}", *self.case.import_ids):
            self.rehearsal.forget(self.address)
            self.rehearsal.adopt(self.address, form.format(**attributes))
            assert not self.rehearsal.changes(), form

    def import_by_id_alone(self):
        identifier = self.rehearsal.attributes(self.address)["id"]
        self.rehearsal.forget(self.address)
        (self.rehearsal.path / "it.tf.json").unlink()
        with self.rehearsal.project() as project:
            adoption = prepare(project, identifier)
        with written(project.folder, adoption), self.rehearsal.project() as project:
            project.import_objects(adoption.identifiers)
        assert [address.resource.type for address in adoption.identifiers] == [self.case.type]
        assert not self.rehearsal.changes()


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
