"""One apply, however much is unknown."""

import pytest

from engine.plan import PlanOptions
from engine.project import Project
from language.address_parsing import parse_target
from language.diagnostics import EngineError
from tests.support.fake_cloud import Cloud

TWO_LEVELS = """
variable "generation" { default = 1 }
resource "terraform_data" "root" {
  count            = 2
  triggers_replace = var.generation
}
resource "terraform_data" "child" {
  for_each = toset(terraform_data.root[*].id)
}
resource "terraform_data" "grandchild" {
  for_each = toset([for each in terraform_data.child : each.id])
}
resource "terraform_data" "user" { input = length(terraform_data.grandchild) }
resource "terraform_data" "unrelated" {}
output "grandchildren" { value = terraform_data.user.output }
"""
BEHIND_A_CLUSTER = """
variable "generation" { default = 1 }
resource "terraform_data" "cluster" { triggers_replace = var.generation }
provider "fake" { endpoint = terraform_data.cluster.id }
resource "fake_thing" "app" { note = "app" }
data "fake_thing" "facts" { note = "facts" }
"""


def converge(project, options=None):
    plans = []
    for plan in project.rounds(options or PlanOptions()):
        project.apply(plan)
        plans.append(plan)
    return plans


def actions(plan):
    return {str(each.address): each.action for each in plan.changes if each.action != "no-op"}


def deferred(plan):
    return {str(each.address): each.reason for each in plan.deferred}


def test_ids_two_levels_deep_converge_in_one_apply_and_destroy_undoes_it(folder):
    folder.write(TWO_LEVELS)
    assert "8 added" in folder.run("apply", "-auto-approve").stdout
    assert folder.json("output", "-json")["grandchildren"]["value"] == 2
    folder.run("plan", "-detailed-exitcode")
    assert "8 destroyed" in folder.run("destroy", "-auto-approve").stdout
    assert folder.run("state", "list").stdout == ""


def test_the_plan_says_what_is_deferred_and_why(folder):
    folder.write(TWO_LEVELS).run("plan", "-out=saved")
    plan = folder.json("show", "-json", "saved")
    assert plan["complete"] is False
    assert {each["resource_change"]["address"]: each["reason"] for each in plan["deferred_changes"]} == {
        "terraform_data.child": "instance_count_unknown",
        "terraform_data.grandchild": "deferred_prereq",
        "terraform_data.user": "deferred_prereq",
    }
    applied = folder.run("apply", "saved")
    assert "3 added" in applied.stdout
    assert "terraform_data.child" in applied.stdout + applied.stderr
    assert "3 destroyed" in folder.run("destroy", "-auto-approve").stdout


def test_nothing_that_is_deferred_is_destroyed(folder):
    folder.write(TWO_LEVELS).run("apply", "-auto-approve")
    with Project(folder.path, variables={"generation": 2}) as project:
        first, *_ = converge(project)
        assert set(actions(first)) == {"terraform_data.root[0]", "terraform_data.root[1]"}
        assert len(project.state().objects) == 8
        assert not project.plan().has_changes


def test_a_delete_waits_for_the_deferred_objects_that_use_it(folder):
    users = 'resource "fake_thing" "user" {{\n count = {count}\n uses = {uses}\n}}\n'
    cloud = Cloud()
    folder.write('resource "fake_thing" "old" {}\n' + users.format(count=1, uses="[fake_thing.old.id]"))
    with cloud.project(folder.path) as project:
        converge(project)
    folder.write('resource "fake_thing" "new" {}\n' + users.format(count='fake_thing.new.id == "" ? 0 : 1', uses="[]"))
    with cloud.project(folder.path) as project:
        first, second = converge(project)
    assert actions(first) == {"fake_thing.new": "create"}
    assert actions(second) == {"fake_thing.old": "delete", "fake_thing.user[0]": "delete-then-create"}
    assert len(cloud.objects) == 2


def test_only_the_module_instance_with_unknown_keys_is_deferred(folder):
    folder.write('variable "n" {}\nresource "terraform_data" "a" { count = var.n }', "m/main.tf").write(
        """
        resource "terraform_data" "n" { input = 2 }
        module "m" {
          source   = "./m"
          for_each = { known = 1, unknown = terraform_data.n.output }
          n        = each.value
        }
        module "later" {
          source = "./m"
          count  = terraform_data.n.output
          n      = 1
        }
        """
    )
    with Project(folder.path) as project:
        first, second = converge(project)
    assert set(deferred(first)) == {'module.m["unknown"].terraform_data.a', "module.later"}
    assert set(actions(first)) == {"terraform_data.n", 'module.m["known"].terraform_data.a[0]'}
    assert len(actions(second)) == 4


def test_a_later_round_repeats_no_replacement_and_misses_no_trigger(folder):
    folder.write(
        """
        resource "terraform_data" "always" { triggers_replace = timestamp() }
        resource "terraform_data" "asked" {}
        resource "terraform_data" "triggered" {
          count = terraform_data.always.id == "" ? 0 : 1
          lifecycle { replace_triggered_by = [terraform_data.asked] }
        }
        """
    )
    with Project(folder.path) as project:
        converge(project)
        first, second = converge(project, PlanOptions(replace=(parse_target("terraform_data.asked"),)))
    assert set(actions(first)) == {"terraform_data.always", "terraform_data.asked"}
    assert actions(second) == {"terraform_data.triggered[0]": "delete-then-create"}


def test_a_round_that_makes_no_progress_is_an_error(folder):
    folder.write('resource "terraform_data" "a" {\n  count = length(uuid())\n}\nresource "terraform_data" "b" {}')
    failed = folder.run("apply", "-auto-approve", status=1)
    assert "terraform_data.a is deferred" in failed.stderr
    assert "on main.tf line 2" in failed.stderr
    assert folder.run("state", "list").stdout == "terraform_data.b\n"


def test_a_provider_whose_cluster_is_not_there_plans_new_objects_but_reads_nothing(folder):
    cloud = Cloud()
    with cloud.project(folder.write(BEHIND_A_CLUSTER).path) as project:
        first, _ = converge(project)
    assert actions(first) == {"terraform_data.cluster": "create", "fake_thing.app": "create"}
    assert deferred(first) == {"data.fake_thing.facts": "provider_config_unknown"}
    assert [(method, type(endpoint)) for method, endpoint, _ in cloud.calls] == [("create", str), ("read_data", str)]


def test_a_provider_whose_cluster_is_being_replaced_is_asked_nothing(folder):
    cloud = Cloud()
    with cloud.project(folder.write(BEHIND_A_CLUSTER + 'resource "fake_thing" "gone" {}').path) as project:
        converge(project)
    folder.write(BEHIND_A_CLUSTER + 'resource "fake_thing" "in" {}\nimport {\n to = fake_thing.in\n id = "x"\n}')
    cloud.calls.clear()
    with cloud.project(folder.path, variables={"generation": 2}) as project:
        plan = project.plan()
    assert actions(plan) == {"terraform_data.cluster": "delete-then-create"}
    assert set(deferred(plan)) == {"fake_thing.app", "fake_thing.gone", "fake_thing.in", "data.fake_thing.facts"}
    assert cloud.calls == []


def test_a_destroy_reaches_the_objects_behind_a_cluster_before_the_cluster_goes(folder):
    cloud = Cloud()
    with cloud.project(folder.write(BEHIND_A_CLUSTER).path) as project:
        converge(project)
        [plan] = converge(project, PlanOptions(mode="destroy"))
        assert project.state().objects == {}
    assert set(actions(plan)) == {"terraform_data.cluster", "fake_thing.app"}
    assert len({endpoint for _, endpoint, _ in cloud.calls}) == 1
    assert not cloud.objects


def test_a_destroy_never_guesses_the_cluster(folder):
    cloud = Cloud()
    with cloud.project(folder.write(BEHIND_A_CLUSTER).path) as project:
        converge(project)
    folder.write(BEHIND_A_CLUSTER.replace('"cluster"', '"other"').replace(".cluster.", ".other."))
    with cloud.project(folder.path) as project, pytest.raises(EngineError, match=r"fake_thing\.app is deferred"):
        converge(project, PlanOptions(mode="destroy"))
    assert len(cloud.objects) == 1


def test_a_deferred_object_keeps_its_type_until_it_is_converted(folder):
    cloud = Cloud()
    with cloud.project(folder.write('resource "fake_thing" "old" { count = 1 }').path) as project:
        converge(project)
    folder.write(
        """
        resource "terraform_data" "first" {}
        resource "terraform_data" "new" { count = length(terraform_data.first.id) }
        moved {
          from = fake_thing.old
          to   = terraform_data.new
        }
        """
    )
    with cloud.project(folder.path) as project:
        project.apply(project.plan())
        assert sorted(map(str, project.state().objects)) == ["fake_thing.old[0]", "terraform_data.first"]
