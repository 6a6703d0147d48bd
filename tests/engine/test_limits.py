"""Long chains work, and absurd sizes are refused."""

import pytest

from engine.plan import PlanOptions
from engine.project import Project

LENGTH = 20_000


def test_a_long_chain_of_locals(folder):
    chain = "\n".join(f"v{n} = local.v{n - 1} + 1" for n in range(1, LENGTH))
    folder.write(f'locals {{\nv0 = 1\n{chain}\n}}\noutput "last" {{ value = local.v{LENGTH - 1} }}')
    assert f"last = {LENGTH}" in folder.run("plan").stdout


def test_a_long_chain_of_resources_is_destroyed_from_its_end(folder):
    block = 'resource "terraform_data" "r{0}" {{ input = terraform_data.r{1}.id }}\n'
    folder.write('resource "terraform_data" "r0" {}\n' + "".join(block.format(n, n - 1) for n in range(1, LENGTH)))
    events = []
    with Project(folder.path, listener=events.extend) as project:
        assert project.apply(project.plan()).added == LENGTH
        project.apply(project.plan(PlanOptions(mode="destroy")))
    deleted = [each.address.resource.name for each in events if getattr(each, "operation", "") == "delete"]
    assert deleted[::2] == [f"r{n}" for n in reversed(range(LENGTH))]


@pytest.mark.parametrize("call", ["count = 1e9", "count = 1000"])
def test_too_many_instances(folder, call):
    folder.write('resource "terraform_data" "a" { count = 100000 }', "m/main.tf")
    folder.write(f'module "m" {{\n source = "./m"\n {call}\n}}')
    assert "Too many instances" in folder.run("plan", status=1).stderr


def test_a_cycle_is_shown_as_a_short_path_with_lines(folder):
    folder.write("locals {\n a = [local.b, local.far]\n b = local.a\n far = local.farther\n farther = local.a\n}")
    message = folder.run("validate", status=1).stderr
    assert "local.a refers to local.b at main.tf:2\n  local.b refers to local.a at main.tf:3" in message
    assert "local.farther" not in message


def test_independent_errors_are_reported_together(folder):
    folder.write('locals {\n a = 1 + "x"\n b = local.a\n c = upper([])\n}\nresource "terraform_data" "r" { inpt = 1 }')
    message = folder.run("plan", status=1).stderr
    assert [f"on main.tf line {line}" in message for line in (2, 3, 4, 6)] == [True, False, True, True]
