"""Each case is a module with its test files, and under `verdicts` what Terraform makes of them.

A line there has a test file's status, and then that of each of its runs. The text before the first file is flags.
"""

import json
import re
from pathlib import Path

import pytest

from tests.support.folder import ENGINE
from tests.support.tools import reference

CASES = sorted((Path(__file__).parent / "cases").glob("*.txt"))
NEED_PLUGINS = ("mocks", "providers")


def verdicts(stream):
    """A run that Terraform never comes to has no status there."""
    messages = [json.loads(line) for line in stream.splitlines()]
    bodies = [each[each["type"]] for each in messages if each["type"] in ("test_file", "test_run")]
    statuses = {(each["path"], each.get("run")): each["status"] for each in bodies if "status" in each}
    (found,) = (each["test_abstract"] for each in messages if each["type"] == "test_abstract")
    return [
        " ".join([file, statuses[file, None], *(f"{run}={statuses.get((file, run), 'skip')}" for run in runs or ())])
        for file, runs in sorted(found.items())
    ]


@pytest.mark.parametrize("tool", ["engine", "terraform"])
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_the_verdicts_are_terraforms(folder, case, tool):
    flags, *parts = re.split(r"(?m)^-- (.*) --\n", case.read_text("utf-8"))
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    expected = files.pop("verdicts").splitlines()
    for name, text in files.items():
        folder.write(text, name)
    program = reference(tool) if tool == "terraform" else ENGINE
    if tool == "terraform" or case.stem in NEED_PLUGINS:
        reference("terraform")
        folder.run("init", tool=program)
    assert verdicts(folder.run("test", "-json", *flags.split(), tool=program, status=1).stdout) == expected


def one_run(folder, module, test, *flags, status=0):
    return folder.write(module).write(test, "a.tftest.hcl").run("test", *flags, status=status)


def test_a_variable_may_be_set_from_its_value_outside_as_in_opentofu(folder):
    test = """
        variables { name = "${var.name}!" }
        run "a" {
          assert {
            condition     = var.name == "flag!"
            error_message = "no"
          }
        }
    """
    assert "1 passed" in one_run(folder, 'variable "name" {}', test, "-var=name=flag").stdout


def test_an_unknown_count_is_deferred_and_applied_in_a_further_round(folder):
    module = """
        resource "terraform_data" "a" {}
        resource "terraform_data" "b" { count = terraform_data.a.id == "" ? 1 : 2 }
    """
    test = """
        run "plan" { command = plan }
        run "apply" {
          assert {
            condition     = length(terraform_data.b) == 2
            error_message = "no"
          }
        }
    """
    printed = one_run(folder, module, test).stdout
    assert "Part of the plan is deferred" in printed and "2 passed" in printed


def test_a_misspelt_mock_stops_the_file_before_the_real_provider_is_used(folder):
    module = """
        terraform {
          required_providers {
            scaleway = { source = "scaleway/scaleway" }
          }
        }
        resource "scaleway_vpc" "a" {}
    """
    folder.write(module).write('mock_provider "scalway" {}\nrun "a" {}\n', "a.tftest.hcl")
    done = folder.run("-sandbox", "test", status=1)
    assert 'run "a"... skip' in done.stdout
    assert "a.tftest.hcl line 1" in done.stderr and 'Did you mean "scaleway"?' in " ".join(done.stderr.split())


def test_a_provider_that_only_a_test_names_is_installed(folder):
    reference("terraform")
    folder.write('variable "a" { default = 1 }').write('mock_provider "random" {}\nrun "a" {}\n', "a.tftest.hcl")
    folder.run("init")
    assert "hashicorp/random" in (folder.path / ".terraform.lock.hcl").read_text()
    assert "1 passed" in folder.run("test").stdout
