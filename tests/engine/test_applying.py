"""Apply does what was approved, in the right order, and keeps whatever was made."""

import json
import threading

import pytest

from engine.events import Warned
from engine.plan import PlanOptions
from engine.project import Project
from language.address_parsing import parse_instance
from language.diagnostics import Diagnostic, EngineError
from language.values.model import Object
from providers.contract import Applied, OutcomeUnknown, Planned, Remote
from tests.support.fake_cloud import Cloud, FakeProvider

LATE = "lifecycle { create_before_destroy = true }"


def apply(cloud, folder, provider=None, **options):
    with cloud.project(folder.path, provider, **options) as project:
        return project.apply(project.plan())


def stored(folder):
    with Project(folder.path) as project:
        return {
            str(address) + "(deposed)" * bool(address.deposed): json.loads(each.attributes) | {"tainted": each.tainted}
            for address, each in project.state().objects.items()
        }


def test_reversing_a_dependency_between_late_replacements_is_no_cycle(folder):
    def pair(user, used, token):
        return (
            f'resource "fake_thing" "{used}" {{\n token = {token}\n note = "{used}{token}"\n {LATE}\n}}\n'
            f'resource "fake_thing" "{user}" {{\n uses = [fake_thing.{used}.id]\n note = "{user}{token}"\n {LATE}\n}}\n'
        )

    cloud = Cloud()
    apply(cloud, folder.write(pair("a", "b", 1)))
    apply(cloud, folder.write(pair("b", "a", 2)))
    assert cloud.notes("create") == ["b1", "a1", "a2", "b2"]
    assert cloud.notes("delete") == ["a1", "b1"]


def test_a_precondition_that_fails_during_a_late_replacement_leaves_the_old_object_current(folder):
    folder.write(
        """
        variable "v" {}
        resource "terraform_data" "gate" { input = var.v }
        resource "terraform_data" "a" {
          triggers_replace = var.v
          lifecycle {
            create_before_destroy = true
            precondition {
              condition     = terraform_data.gate.output == "open"
              error_message = "Shut."
            }
          }
        }
        """
    ).run("apply", "-auto-approve", "-var=v=open")
    before = stored(folder)["terraform_data.a"]
    assert "Shut." in folder.run("apply", "-auto-approve", "-var=v=shut", status=1).stderr
    after = stored(folder)
    assert set(after) == {"terraform_data.gate", "terraform_data.a"}
    assert after["terraform_data.a"] == before


def test_an_instance_waits_only_for_the_instance_that_it_uses(folder):
    used_first = threading.Event()

    class Slow(FakeProvider):
        def apply(self, type_name, prior, planned, config, call):
            note = planned.value.items["note"]
            if note == "disk1":
                assert used_first.wait(30)
            if note == "user":
                used_first.set()
            return super().apply(type_name, prior, planned, config, call)

    folder.write('variable "id" {}\nresource "fake_thing" "user" {\n note = "user"\n uses = [var.id]\n}', "m/main.tf")
    folder.write(
        'resource "fake_thing" "disk" {\n count = 2\n note = "disk${count.index}"\n}\n'
        'module "m" {\n source = "./m"\n id = fake_thing.disk[0].id\n}'
    )
    assert apply(Cloud(), folder, Slow).added == 3


@pytest.mark.parametrize(("pace", "parallelism", "most"), [("calls", None, 10), ("waits", None, 30), ("waits", 3, 3)])
def test_creates_that_only_wait_hold_no_slot_unless_parallelism_is_given(folder, pace, parallelism, most):
    together, running, seen = threading.Barrier(most), [], []

    class Counting(FakeProvider):
        def pace(self, mode, type_name):
            return pace

        def apply(self, *arguments):
            running.append(1)
            seen.append(len(running))
            together.wait(30)
            running.pop()
            return super().apply(*arguments)

    apply(Cloud(), folder.write('resource "fake_thing" "a" { count = 30 }'), Counting, parallelism=parallelism)
    assert max(seen) == most


def test_a_final_plan_that_contradicts_the_approved_one_is_not_applied(folder):
    class Fickle(FakeProvider):
        def plan(self, type_name, prior, proposed, config, call):
            self.cloud.made += 1
            return Planned(Remote(Object(proposed.items | {"id": f"plan-{self.cloud.made}"})))

    cloud = Cloud()
    with pytest.raises(EngineError, match="The plan no longer holds"):
        apply(cloud, folder.write('resource "fake_thing" "a" {}'), Fickle)
    assert not cloud.objects


def test_a_result_that_contradicts_the_plan_is_kept_tainted_and_stops_its_users(folder):
    class Wayward(FakeProvider):
        def apply(self, *arguments):
            return Applied(Remote(Object(super().apply(*arguments).remote.value.items | {"note": "other"})))

    folder.write('resource "fake_thing" "a" { note = "asked" }\nresource "fake_thing" "b" { uses = [fake_thing.a.id] }')
    with pytest.raises(EngineError, match="contradicted its plan"):
        apply(Cloud(), folder, Wayward)
    assert [(name, each["note"], each["tainted"]) for name, each in stored(folder).items()] == [
        ("fake_thing.a", "other", True)
    ]


@pytest.mark.parametrize("argument", ['input = file("n")', 'count = file("n")'])
def test_a_file_that_changes_after_the_plan_stops_the_apply(folder, argument):
    folder.write("2", "n").write(f'resource "terraform_data" "a" {{ {argument} }}').run("plan", "-out=saved")
    assert "The plan no longer holds" in folder.write("1", "n").run("apply", "saved", status=1).stderr


def test_a_plan_is_refused_once_it_has_been_applied(folder):
    with Project(folder.write('resource "terraform_data" "a" {}').path) as project:
        plan = project.plan()
        project.apply(plan)
        with pytest.raises(EngineError, match="stale"):
            project.apply(plan)


def test_a_providers_error_does_not_quote_a_secret(folder):
    class Blurting(FakeProvider):
        def apply(self, type_name, prior, planned, config, call):
            raise OutcomeUnknown(Diagnostic("Rejected", f"The token {config.items['token']} is wrong."))

    folder.write('variable "t" { sensitive = true }\nresource "fake_thing" "a" { token = var.t }')
    with pytest.raises(EngineError) as failure:
        apply(Cloud(), folder, Blurting, variables={"t": "hunter2-hunter2"})
    assert "The token (sensitive value) is wrong." in str(failure.value)


def test_a_create_whose_outcome_is_unknown_is_reported_until_it_is_imported(folder):
    class Crashing(FakeProvider):
        def apply(self, *arguments):
            super().apply(*arguments)
            raise OutcomeUnknown(Diagnostic("Crashed"))

    def warnings():
        events = []
        with cloud.project(folder.path, listener=events.extend) as project:
            project.plan(PlanOptions())
        return [each.diagnostic.detail.split()[-2] for each in events if isinstance(each, Warned)]

    cloud = Cloud()
    with pytest.raises(EngineError, match="Crashed"):
        apply(cloud, folder.write('resource "fake_thing" "a" { count = 2 }'), Crashing, parallelism=1)
    assert warnings() == ["'fake_thing.a[0]'", "'fake_thing.a[1]'"]
    with cloud.project(folder.path) as project:
        project.import_objects({parse_instance("fake_thing.a[0]"): "thing-00001"})
    assert warnings() == ["'fake_thing.a[1]'"]


def test_the_sandbox_runs_no_provisioner(folder):
    folder.write('resource "terraform_data" "a" {\n provisioner "local-exec" { command = "touch ran" }\n}')
    done = folder.run("-sandbox", "apply", "-auto-approve")
    assert "Provisioner not run" in done.stdout + done.stderr
    assert not (folder.path / "ran").exists()


def test_a_provisioner_that_is_given_a_secret_shows_nothing(folder):
    folder.write(
        'variable "t" { sensitive = true }\nresource "terraform_data" "a" {\n provisioner "local-exec" {\n'
        '  command = "echo $T | rev; exit 3"\n  environment = { T = var.t }\n }\n}'
    )
    done = folder.run("apply", "-auto-approve", "-var=t=terces-pot", status=1)
    assert "status 3" in done.stderr
    assert "top-secret" not in done.stdout + done.stderr


@pytest.mark.parametrize("saved", [False, True])
def test_a_module_output_that_the_plan_knew_keeps_its_value(folder, saved):
    """An unknown string is no list. When it turns out null, the default makes it one."""
    folder.write(
        """
        variable "input" {
          type     = any
          nullable = false
          default  = []
        }
        output "given" { value = var.input != [] }
        """,
        "child/main.tf",
    ).write("""
        resource "terraform_data" "a" {}
        module "child" {
          source = "./child"
          input  = terraform_data.a.id == "" ? "text" : null
        }
        resource "terraform_data" "b" { input = [module.child.given, terraform_data.a.id] }
        output "given" { value = terraform_data.b.output[0] }
    """)
    if saved:
        folder.run("plan", "-out=saved")
    folder.run("apply", "saved" if saved else "-auto-approve")
    assert folder.json("output", "-json", "given") is True


def test_a_dot_into_a_map_in_ignore_changes_is_warned_of(folder):
    def warnings(path):
        lifecycle = f"lifecycle {{ ignore_changes = [{path}] }}"
        folder.write(f'resource "google_tpu_v2_vm" "a" {{\n name = "a"\n runtime_version = "v"\n {lifecycle}\n}}\n')
        events = []
        with Project(folder.path, listener=events.extend) as project:
            project.validate()
        return [each.diagnostic.detail for each in events if isinstance(each, Warned)]

    assert warnings('labels["team"]') == []
    assert warnings("labels.team") == ['Here a dot never reaches into a map. Write ["team"] in place of .team.']
