"""A faulty test file is refused by name and line, before any file runs."""

import pytest

from engine.project import Project
from engine.testing.suite import run_tests
from language.diagnostics import EngineError


def in_run(text):
    return f'run "a" {{\n{text}\n}}'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('run "a" {', 1, "Unclosed block"),
        ('run "a" {}\nrun "a" {}', 2, "Duplicate run"),
        ('run "a b" {}', 1, "Invalid run name"),
        ("run {}", 1, "Missing block label"),
        ('resource "a" "b" {}', 1, "resource"),
        ("variables {}\nvariables {}", 2, "Duplicate variables"),
        ("variables {\nb {}\n}", 2, "Unsupported block"),
        ('variable "a" {}\nvariables { a = 1 }', 1, "Duplicate variable"),
        ('test {\nparallel = "x"\n}', 2, "Invalid argument value"),
        ("test {\nskip_cleanup = true\n}", 2, "skip_cleanup"),
        (in_run("command = destroy"), 2, "apply or plan"),
        (in_run("comand = plan"), 2, '"command"?'),
        (in_run("skip_cleanup = true"), 2, "skip_cleanup"),
        (in_run('backend "local" {}'), 2, "backend"),
        (in_run("state_key = var.a"), 2, "Variables not allowed"),
        (in_run("assert { condition = var.a }"), 2, "error_message"),
        (in_run("expect_failures = [local.a]"), 2, "expect_failures"),
        (in_run("providers = { a = b }"), 2, "Missing provider configuration"),
        (in_run("module {}"), 2, "source"),
        (in_run('module { source = "./absent" }'), 2, "absent"),
        (in_run('module { source = "a/b/c" }'), 2, "not installed"),
        (in_run("plan_options { mode = destroy }"), 2, "normal or refresh-only"),
        (in_run("plan_options { replace = [module.a] }"), 2, "managed resource"),
        (in_run("plan_options {\nmode = refresh-only\nrefresh = false\n}"), 2, "Incompatible"),
        ("override_resource {\ntarget = data.a.b\n}", 2, "takes a resource"),
        ("override_module {\ntarget = a.b\n}", 2, "takes a module call"),
        ("override_data {}", 1, "target"),
        ('mock_provider "a" {\nsource = "./absent"\n}', 2, "No such folder"),
        ('mock_provider "a" {\nfor_each = []\n}', 2, "for_each"),
        ('provider "a" {\nversion = "1"\n}', 2, "version"),
        ('mock_provider "a" {}\nprovider "a" {}', 2, "Duplicate provider"),
    ],
)
def test_a_fault_is_named_with_its_line(folder, text, line, words):
    folder.write('variable "a" { default = 1 }').write('run "good" {}', "a.tftest.hcl")
    folder.write(text + "\n", "tests/b.tftest.hcl")
    # With no observer, a run that started would crash.
    with Project(folder.path) as project, pytest.raises(EngineError) as refusal:
        run_tests(project, None)
    first = refusal.value.diagnostics[0]
    assert str(first.span) == f"tests/b.tftest.hcl:{line}"
    assert words in f"{first.summary} {first.detail}"


@pytest.mark.parametrize("place", ["..", "/tests"])
def test_the_test_directory_is_inside_the_module(folder, place):
    assert "Invalid test directory" in folder.run("test", f"-test-directory={place}", status=1).stderr


def test_validate_reads_the_test_files(folder):
    folder.write('variable "a" {}').write(in_run("comand = plan"), "tests/a.tftest.hcl")
    assert "tests/a.tftest.hcl line 2" in folder.run("validate", status=1).stderr
    assert folder.json("validate", "-json", status=1)["error_count"] == 1
    folder.run("validate", "-no-tests")
    folder.run("validate", "-test-directory=other")
