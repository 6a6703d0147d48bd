"""Random edits and failures. ENGINE_SEQUENCES and ENGINE_REFERENCE_SEQUENCES set how many sequences run."""

import json
import os
import random
from contextlib import suppress

import pytest

from engine.plan import PlanOptions
from engine.project import Project
from language.diagnostics import EngineError
from tests.engine.model.worlds import World
from tests.support.fake_cloud import Cloud
from tests.support.tools import reference

BATCH = 25
SEQUENCES = int(os.environ.get("ENGINE_SEQUENCES", "100"))
REFERENCE_SEQUENCES = int(os.environ.get("ENGINE_REFERENCE_SEQUENCES", "4"))
STEPS = 5


def thing(uses, links, token, note):
    return f"uses = {uses}\nlinks = {links}\ntoken = {token}\nnote = {note}"


def write(folder, files):
    for name, text in files.items():
        folder.write(text, name)


def apply(cloud, folder, rng, failure_rate, options):
    """Whether it succeeded. Whatever happens, the state has exactly the objects that exist."""
    faults = ["before", "after", "unreported"]
    cloud.fault = lambda *_: rng.choice(faults) if rng.random() < failure_rate else None
    # One call at a time makes the seed decide everything. Ten find races.
    with cloud.project(folder.path, parallelism=rng.choice([1, 1, 10])) as project:
        plan = project.plan(options)
        try:
            project.apply(plan)
            succeeded = True
        except EngineError as failure:
            assert {each.summary for each in failure.diagnostics} == {"Injected failure"}, (failure, cloud.refusals)
            succeeded = False
        tracked = [json.loads(each.attributes)["id"] for each in project.state().objects.values()]
        assert len(tracked) == len(set(tracked))
        assert set(cloud.objects) <= set(tracked)
        if succeeded:
            assert set(cloud.objects) == set(tracked)
            assert not project.plan(options).has_changes
    return succeeded


def run_sequence(seed, folder):
    rng = random.Random(seed)
    world, cloud = World(rng), Cloud()
    for _ in range(STEPS):
        write(folder, world.files("fake_thing", thing))
        apply(cloud, folder, rng, rng.choice([0, 0, 0.1, 0.3]), PlanOptions())
        world.edit()
    if rng.random() < 0.5:
        write(folder, world.files("fake_thing", thing))
        assert apply(cloud, folder, rng, 0, PlanOptions())
    apply(cloud, folder, rng, 0.1, PlanOptions(mode="destroy"))
    assert apply(cloud, folder, rng, 0, PlanOptions(mode="destroy"))
    assert not cloud.objects


@pytest.mark.parametrize("first", range(0, SEQUENCES, BATCH))
def test_nothing_is_lost_and_a_clean_apply_converges(first, folder):
    for seed in range(first, first + BATCH):
        own = type(folder)(folder.path / str(seed))
        try:
            run_sequence(seed, own)
        except (AssertionError, EngineError) as failure:
            failure.add_note(f"Seed {seed}, in {own.path}")
            raise


def data(uses, links, token, note):
    provisioner = f'provisioner "local-exec" {{ command = "test ! -e fail-${{{token}}}" }}'
    return f"triggers_replace = [{uses}, {token}]\ninput = [{links}, {note}]\n{provisioner}"


@pytest.mark.parametrize("seed", range(REFERENCE_SEQUENCES))
def test_planned_actions_equal_terraforms(seed, folder):
    terraform = reference("terraform")
    rng = random.Random(seed)
    world = World(rng)
    compared = 0
    for _ in range(STEPS):
        write(folder, world.files("terraform_data", data))
        folder.run("get", tool=terraform)
        with Project(folder.path) as project:
            plan = project.plan()
            ours = {(str(each.address), each.address.deposed): each.action for each in plan.changes}
            planned = folder.run("plan", "-out=theirs", tool=terraform, status=None)
            # Terraform finds cycles where there are none, and won't move a module's objects when `count` comes or goes.
            comparable = planned.returncode == 0 and not any(map(changes_module_key, plan.changes))
            assert planned.returncode == 0 or "Cycle" in planned.stderr, planned.stderr
            if comparable:
                changes = folder.json("show", "-json", "theirs", tool=terraform).get("resource_changes", [])
                theirs = {
                    (each["address"], each.get("deposed", "")): "-then-".join(each["change"]["actions"])
                    for each in changes
                }
                assert ours == theirs
                compared += 1
            obstacle = folder.path / f"fail-{rng.randint(0, 3)}"
            obstacle.touch()
            if not comparable or rng.random() < 0.5:
                with suppress(EngineError):
                    project.apply(plan)
            else:
                folder.run("apply", "theirs", tool=terraform, status=None)
            obstacle.unlink()
        world.edit()
    assert compared


def changes_module_key(change):
    old = change.previous_address or change.address
    return [key for _, key in old.module] != [key for _, key in change.address.module]
