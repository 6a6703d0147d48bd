import json

import pytest

from tests.support.tools import reference

RESOURCE = 'resource "terraform_data" "a" {}\n'


def local(arguments=""):
    return f'terraform {{\n  backend "local" {{\n    {arguments}\n  }}\n}}\n{RESOURCE}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('terraform {\n  backend "azurerm" {}\n}', 'no "azurerm" backend'),
        ('terraform {\n  backend "s3" { buckets = "b" }\n}', 'Did you mean "bucket"'),
        ('terraform {\n  backend "s3" { endpoints = { s4 = "b" } }\n}', "s4"),
        ('terraform {\n  backend "s3" { use_lockfile = "perhaps" }\n}', "use_lockfile"),
        ('terraform {\n  backend "http" { path = "x" }\n}', 'no argument "path"'),
    ],
)
def test_what_is_unsupported_is_refused_by_name_and_line(folder, text, message):
    folder.write(f"{text}\n{RESOURCE}")
    for command in ["init"], ["apply", "-auto-approve"]:
        refusal = folder.run(*command, status=1).stderr
        assert message in refusal
        assert "main.tf line 2" in refusal
    assert not (folder.path / "terraform.tfstate").exists()


def test_a_changed_backend_needs_a_decision(folder):
    folder.write(local('path = "a.tfstate"'))
    assert "engine init" in folder.run("plan", status=1).stderr
    folder.run("init")
    folder.run("apply", "-auto-approve")
    for text in local(), RESOURCE, local('path = "b.tfstate"'):
        assert "-migrate-state" in folder.write(text).run("plan", status=1).stderr
        assert "-reconfigure" in folder.run("init", status=1).stderr
    folder.run("init", "-reconfigure")
    folder.run("plan", "-detailed-exitcode", status=2)
    folder.write(local('path = "a.tfstate"')).run("init", "-reconfigure")
    folder.write(RESOURCE).run("init", "-force-copy")
    folder.run("plan", "-detailed-exitcode")


@pytest.mark.parametrize("remote", ["pg"], indirect=True)
def test_every_workspace_moves_to_a_backend_and_back(folder, remote):
    folder.write(RESOURCE).run("apply", "-auto-approve")
    folder.run("workspace", "new", "other")
    folder.run("apply", "-auto-approve")
    before = folder.json("state", "pull")
    folder.write(remote.block + RESOURCE).run("init", status=1)
    del folder.environment["TF_INPUT"]
    folder.run("init", stdin="yes\nyes\n")
    assert folder.json("state", "pull") == before
    assert sorted(path.name for path in folder.path.glob("*.tfstate*")) == [
        "terraform.tfstate.backup",
        "terraform.tfstate.d",
    ]
    folder.write(RESOURCE).run("init", "-migrate-state", stdin="yes\nyes\n")
    assert folder.json("state", "pull") == before
    folder.run("workspace", "select", "default")
    folder.run("plan", "-detailed-exitcode")


def test_a_partial_configuration_is_saved_as_terraform_saves_it(folder, remote):
    name = next(iter(remote.arguments))
    extra = {"s3": {"forbidden_account_ids": ["2", "1"], "max_retries": 3}}.get(remote.kind, {})
    flag, remote.arguments = f"-backend-config={name}={remote.arguments.pop(name)}", remote.arguments | extra
    folder.write(remote.block + RESOURCE)
    saved = folder.path / ".terraform/terraform.tfstate"
    folder.run("init", flag, tool=reference("terraform"))
    theirs = json.loads(saved.read_text())["backend"]
    saved.unlink()
    folder.run("init", flag)
    ours = json.loads(saved.read_text())["backend"]
    assert (ours["hash"], ours["config"].keys()) == (theirs["hash"], theirs["config"].keys())
    assert saved.stat().st_mode & 0o777 == 0o600
    saved.unlink()
    folder.run("init", flag, tool=reference("tofu"))
    folder.run("plan")


def test_arguments_come_from_files_flags_and_variables(folder):
    folder.write(local("workspace_dir = var.place") + 'variable "place" { default = "spaces" }')
    folder.write('path = "from-file.tfstate"', "a.tfbackend")
    folder.run("init", "-backend-config=path=first", "-backend-config=a.tfbackend")
    folder.run("init")
    folder.run("apply", "-auto-approve")
    folder.run("workspace", "new", "w")
    assert (folder.path / "from-file.tfstate").exists()
    assert (folder.path / "spaces/w").is_dir()
    assert "has changed" in folder.run("plan", "-var=place=other", status=1).stderr


def test_the_sandbox_ignores_the_backend_and_the_real_state(folder):
    folder.write('terraform {\n  backend "azurerm" {}\n}\n' + RESOURCE).write("damaged", "terraform.tfstate")
    folder.run("-sandbox", "apply", "-auto-approve")
    assert folder.run("-sandbox", "state", "list").stdout == "terraform_data.a\n"
    assert (folder.path / "terraform.tfstate").read_text() == "damaged"


def test_the_empty_file_that_terraform_leaves_after_a_migration_is_no_obstacle(folder):
    folder.write(RESOURCE).run("apply", "-auto-approve")
    folder.write(local('path = "moved.tfstate"')).run("init", "-force-copy", tool=reference("terraform"))
    assert (folder.path / "terraform.tfstate").read_bytes() == b""
    folder.run("init", "-reconfigure")
    folder.write(RESOURCE).run("init", "-force-copy")
    folder.run("plan", "-detailed-exitcode")
