"""One state, shared with the references and with other runs."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import pytest

from state import locks
from tests.support.backends import KINDS
from tests.support.folder import ENGINE, Folder
from tests.support.states import local_store
from tests.support.tools import reference

CONFIGURATION = """
variable "size" { default = 1 }
resource "terraform_data" "a" {
  count = var.size
  input = { text = "<é & ${terraform.workspace}>", secret = sensitive("s"), index = count.index }
}
output "size" { value = length(terraform_data.a) }
"""
HOLDING = """
resource "terraform_data" "first" {}
resource "terraform_data" "held" {
  input = terraform_data.first.id
  provisioner "local-exec" { command = "touch held; while [ -e held ]; do sleep 0.05; done" }
}
"""


@pytest.fixture(params=["local", *KINDS])
def block(request, new_remote, tmp_path):
    if request.param == "local":
        return f'terraform {{\n  backend "local" {{\n    path = "{tmp_path}/shared.tfstate"\n  }}\n}}\n'
    return new_remote(request.param).block


def checkout(tmp_path, name, text, tool=ENGINE):
    folder = Folder(tmp_path / name).write(text)
    folder.run("init", tool=tool)
    return folder


def start(folder, *arguments, tool=ENGINE):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.Popen([tool, *arguments], cwd=folder.path, env=folder.environment, **options)


@contextmanager
def holding_the_lock(folder, tool, *arguments):
    with start(folder, "apply", "-auto-approve", *arguments, tool=tool) as process:
        while not (folder.path / "held").exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)
        try:
            yield
        finally:
            (folder.path / "held").unlink()
        output = process.stdout.read()
    assert process.returncode == 0, output


def test_each_tool_finds_no_change_after_the_other(block, tmp_path):
    terraform = reference("terraform")
    folder = checkout(tmp_path, "one", block + CONFIGURATION, terraform)
    folder.run("apply", "-auto-approve", tool=terraform)
    folder.run("plan", "-detailed-exitcode")
    folder = checkout(tmp_path, "two", block + CONFIGURATION)
    folder.run("apply", "-auto-approve", "-var=size=3")
    for tool in terraform, reference("tofu"):
        folder.run("plan", "-detailed-exitcode", "-var=size=3", tool=tool)


@pytest.mark.parametrize("remote", ["s3", "gcs", "pg"], indirect=True)
def test_workspaces_are_where_terraform_keeps_them(remote, tmp_path):
    folder = checkout(tmp_path, "one", remote.block + CONFIGURATION)
    folder.run("workspace", "new", "ours")
    folder.run("apply", "-auto-approve")
    folder.run("plan", "-detailed-exitcode", tool=reference("terraform"))
    folder.run("workspace", "new", "theirs", tool=reference("terraform"))
    listed = folder.run("workspace", "list", "-no-color", tool=reference("terraform")).stdout
    assert folder.run("workspace", "list").stdout == listed == "  default\n  ours\n* theirs\n\n"


@pytest.mark.parametrize("name", ["terraform", "tofu"])
def test_each_tool_is_refused_while_the_other_holds_the_lock(block, tmp_path, name):
    tool = reference(name)
    ours, theirs = checkout(tmp_path, "one", block + HOLDING), checkout(tmp_path, "two", block + HOLDING, tool)
    # Whoever goes first holds the lock of a state that doesn't exist yet.
    turns = [(ours, ENGINE), (theirs, tool)][:: 1 if name == "terraform" else -1]
    for (holder, holding_tool), (other, other_tool) in turns, turns[::-1]:
        with holding_the_lock(holder, holding_tool, "-replace=terraform_data.held"):
            assert "Error acquiring the state lock" in other.run("plan", tool=other_tool, status=1).stderr


def test_terraform_waits_for_a_local_lock_and_then_writes_the_real_file(folder):
    folder.write(HOLDING).run("apply", "-auto-approve", "-target=terraform_data.first")
    with holding_the_lock(folder, ENGINE):
        folder.write('resource "terraform_data" "later" {}', "later.tf")
        waiter = start(folder, "apply", "-auto-approve", "-lock-timeout=60s", tool=reference("terraform"))
        assert "Acquiring state lock" in waiter.stdout.readline()
    assert "1 added" in waiter.communicate()[0]
    assert len(folder.run("state", "list").stdout.split()) == 3


def test_of_simultaneous_applies_none_loses_a_write(block, tmp_path):
    count = int(os.environ.get("ENGINE_TEST_APPLIES") or 3)
    folder = checkout(tmp_path, "one", block + f'resource "terraform_data" "a" {{ count = {count} }}')
    folder.environment["ENGINE_LOCK_LEASE"] = "20"
    runs = [
        start(folder, "apply", "-auto-approve", "-lock-timeout=5m", f"-target=terraform_data.a[{index}]")
        for index in range(count)
    ]
    outputs = [run.communicate()[0] for run in runs]
    assert all("1 added" in output for output in outputs), outputs
    assert len(json.loads(folder.run("state", "pull").stdout)["resources"][0]["instances"]) == count


def test_remote_state_reads_each_backend(remote, tmp_path):
    checkout(tmp_path, "one", remote.block + CONFIGURATION).run("apply", "-auto-approve", "-var=size=2")
    reader = Folder(tmp_path / "two").write(f"""
        data "terraform_remote_state" "other" {{
          backend = "{remote.kind}"
          config  = {json.dumps(remote.arguments)}
        }}
        output "found" {{ value = data.terraform_remote_state.other.outputs.size }}
    """)
    assert "found = 2" in reader.run("apply", "-auto-approve").stdout
    assert "Not available in the sandbox" in reader.run("-sandbox", "plan", status=1).stderr


KILLER = """
resource "terraform_data" "made" { count = 3 }
resource "terraform_data" "killer" {
  depends_on = [terraform_data.made]
  provisioner "local-exec" { command = "[ -e killed ] || { touch killed; kill -9 $PPID; }" }
}
"""


def test_the_next_run_takes_over_from_a_killed_one_and_terraform_agrees(block, tmp_path):
    folder = checkout(tmp_path, "one", block + KILLER)
    folder.environment["ENGINE_LOCK_LEASE"] = "2"
    folder.run("apply", "-auto-approve", status=-9)
    assert "1 added, 0 changed, 1 destroyed" in folder.run("apply", "-auto-approve").stdout
    folder.run("plan", "-detailed-exitcode", tool=reference("terraform"))


@pytest.mark.parametrize("remote", ["pg"], indirect=True)
def test_what_a_killed_run_made_is_not_lost_when_terraform_applies_next(remote, tmp_path):
    folder = checkout(tmp_path, "one", remote.block + KILLER)
    folder.run("apply", "-auto-approve", status=-9)
    made = folder.json("state", "pull")["resources"][1]["instances"]
    folder.run("apply", "-auto-approve", "-target=terraform_data.made[0]", tool=reference("terraform"))
    merged = folder.run("state", "pull")
    assert all(each["attributes"]["id"] in merged.stdout for each in made)
    assert "terraform_data.made[0] has two objects" in merged.stderr


def test_terraform_starts_from_the_file_that_a_killed_plan_locked(folder):
    local_store(folder.path).storage.lock(locks.LockInfo(), print)
    left = (folder.path / "terraform.tfstate").read_text()
    (folder.path / "terraform.tfstate").unlink()
    folder.write(left, "terraform.tfstate").write(CONFIGURATION)
    folder.run("apply", "-auto-approve", tool=reference("terraform"))
    state = folder.json("state", "pull")
    assert state["lineage"] and state["resources"]
