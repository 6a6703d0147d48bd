"""A test loses no real object, however it ends, and never opens the folder's own state."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support.folder import ENGINE
from tests.support.sandbox import served
from tests.support.tools import ROOT

SCALEWAY = 'terraform {\n  required_providers {\n    scaleway = { source = "scaleway/scaleway" }\n  }\n}\n'
NETWORK = """
resource "scaleway_vpc" "main" { name = "setup" }
output "vpc_id" { value = scaleway_vpc.main.id }
output "region" {
  value     = "nl-ams"
  sensitive = true
}
"""
# Nothing here names a region, so only the test file's provider block can find these objects.
CLUSTER = """
variable "vpc_id" {}
variable "on_create" { default = "true" }
resource "scaleway_vpc_private_network" "main" {
  name   = "test"
  vpc_id = var.vpc_id
  lifecycle { prevent_destroy = true }
}
resource "scaleway_k8s_cluster" "main" {
  name                        = "test"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}
resource "terraform_data" "last" {
  input = scaleway_k8s_cluster.main.id
  provisioner "local-exec" { command = var.on_create }
  provisioner "local-exec" {
    when    = destroy
    command = "touch destroying; while test -e stall; do sleep 0.02; done; test ! -e refuse"
  }
}
"""
RUNS = """
provider "scaleway" { region = "nl-ams" }
run "setup" {
  module { source = "./tests/setup" }
}
run "cluster" {
  variables { vpc_id = run.setup.vpc_id }
}
run "after" {
  command = plan
  variables { vpc_id = run.setup.vpc_id }
}
"""
TEST = "tests/cluster.tftest.hcl"
WAITING = "-var=on_create=touch creating; while test -e wait; do sleep 0.02; done"


@pytest.fixture
def sandboxed(folder):
    folder.flags = ["-sandbox"]
    return folder


def with_module(folder):
    return folder.write(SCALEWAY + CLUSTER).write(SCALEWAY + NETWORK, "tests/setup/main.tf").write(RUNS, TEST)


@pytest.fixture
def module(folder, tmp_path):
    """Its cloud is a served sandbox, since -sandbox would run no provisioners."""
    folder.flags = []
    with served(folder.path) as url:
        folder.environment |= {
            "SCW_API_URL": url,
            "SCW_SECRET_KEY": "11111111-1111-1111-1111-111111111111",
            "SCW_DEFAULT_PROJECT_ID": "22222222-2222-2222-2222-222222222222",
            "SCW_CONFIG_PATH": str(tmp_path / "none.yaml"),
        }
        yield with_module(folder)


def in_cloud(folder):
    return len(folder.json("sandbox", "list", "-json"))


def kept(folder):
    return list(folder.path.glob(".terraform/**/test-states/*"))


def run_tests(folder, *flags, status=0):
    done = folder.run(*folder.flags, "test", *flags, status=status)
    return " ".join((done.stdout + done.stderr).split())


@contextmanager
def running(folder, until, *flags):
    """The command, once `until` holds. Its provisioners are let go afterwards."""
    options = {"cwd": folder.path, "env": folder.environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([ENGINE, *folder.flags, "test", *flags], text=True, **options) as process:
        try:
            while not until():
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.02)
            yield process
        finally:
            for name in "wait", "stall":
                (folder.path / name).unlink(missing_ok=True)


def assert_cleanup_takes_everything(folder):
    assert in_cloud(folder)
    assert "Nothing is left behind" in run_tests(folder, "-cleanup")
    assert not in_cloud(folder) and not kept(folder)


def test_a_cluster_module_is_tested_in_the_sandbox_beside_its_own_objects(sandboxed):
    folder = sandboxed
    shutil.copy(ROOT / "examples/kapsule/main.tf", folder.path)
    page = (ROOT / "docs/testing.md").read_text("utf-8")
    folder.write(re.search(r"(?s)```hcl\n(.*?)```", page)[1], "tests/pools.tftest.hcl")
    assert "Success! 2 passed, 0 failed." in run_tests(folder)
    assert not in_cloud(folder) and not kept(folder)

    folder.run("-sandbox", "apply", "-auto-approve")
    before = folder.run("-sandbox", "state", "pull").stdout
    run_tests(folder)
    assert folder.run("-sandbox", "state", "pull").stdout == before
    folder.run("-sandbox", "plan", "-detailed-exitcode")


@pytest.mark.parametrize("backend", ["", 'terraform {\n  backend "local" { path = "terraform.tfstate" }\n}\n'])
def test_the_folders_state_is_neither_read_nor_written(folder, backend):
    folder.write(backend + 'resource "terraform_data" "a" {}').write('run "a" {}', "a.tftest.hcl")
    folder.write("no state at all", "terraform.tfstate")
    assert "1 passed" in folder.run("test").stdout
    assert {each.name for each in folder.path.rglob("*") if each.is_file()} == {
        "main.tf",
        "a.tftest.hcl",
        "terraform.tfstate",
    }
    assert (folder.path / "terraform.tfstate").read_text() == "no state at all"


def test_what_a_failed_apply_made_is_destroyed(module):
    assert "1 passed, 1 failed, 1 skipped" in run_tests(module, "-var=on_create=false", status=1)
    assert not in_cloud(module) and not kept(module)


@pytest.mark.parametrize(
    "substitute",
    [
        'mock_provider "scaleway" { alias = "fake" }\nrun "later" {\nproviders = { scaleway = scaleway.fake }\n}',
        'run "later" {\noverride_resource { target = module.network.scaleway_vpc.main }\n}',
        'run "later" {\noverride_module { target = module.network }\n}',
    ],
    ids=["mock", "override", "module"],
)
def test_a_real_object_is_really_destroyed_though_a_later_run_mocks_it(sandboxed, substitute):
    folder = sandboxed
    folder.write(SCALEWAY + 'module "network" { source = "./network" }').write(SCALEWAY + NETWORK, "network/main.tf")
    folder.write(f'provider "scaleway" {{ region = "nl-ams" }}\nrun "real" {{}}\n{substitute}\n', TEST)
    assert "2 passed" in run_tests(folder)
    assert not in_cloud(folder) and not kept(folder)


def test_after_a_failed_destroy_the_state_is_kept_until_a_cleanup(module):
    module.write("", "refuse")
    printed = run_tests(module, status=1)
    assert "- scaleway_k8s_cluster.main" in printed and "engine test -cleanup" in printed
    assert all(each.stat().st_mode & 0o077 == 0 for each in kept(module))
    stream = module.run("test", "-cleanup", "-json", status=1).stdout
    left = [each["test_cleanup"] for each in map(json.loads, stream.splitlines()) if each["type"] == "test_cleanup"]
    assert {"instance": "scaleway_k8s_cluster.main"} in left[0]["failed_resources"]

    (module.path / "refuse").unlink()
    module.write("", "other.tftest.hcl")
    assert "An earlier test left objects behind" in run_tests(module, "-filter=other.tftest.hcl")
    run_tests(module, "-cleanup", "-filter=other.tftest.hcl")
    assert_cleanup_takes_everything(module)


def test_a_state_whose_test_is_gone_can_be_destroyed_as_the_message_says(module):
    run_tests(module.write("", "refuse"), status=1)
    for name in "refuse", TEST:
        (module.path / name).unlink()
    module.write(SCALEWAY + 'provider "scaleway" { region = "nl-ams" }')
    said = module.run("test", "-cleanup", status=1).stderr
    assert "no longer has the run" in " ".join(said.split())
    for command in re.findall(r"engine (destroy .*)", said):
        module.run(*shlex.split(command), "-auto-approve", "-allow-destroy=scaleway_vpc_private_network.main")
    assert not in_cloud(module)
    run_tests(module, "-cleanup")
    assert not kept(module)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_skips_the_rest_and_destroys_what_was_made(module, number):
    module.write("", "wait").write('run "never" {}', "tests/later.tftest.hcl")
    with running(module, (module.path / "creating").exists, WAITING) as process:
        process.send_signal(number)
        (module.path / "wait").unlink()
        printed = process.stdout.read()
    assert process.returncode == 1 and 'run "after"... skip' in printed and "Failure!" in printed
    assert not in_cloud(module) and not kept(module)


def test_one_interrupt_does_not_stop_the_teardown(module):
    module.write("", "stall")
    with running(module, (module.path / "destroying").exists) as process:
        process.send_signal(signal.SIGINT)
        (module.path / "stall").unlink()
        assert "3 passed" in process.stdout.read()
    assert not in_cloud(module) and not kept(module)


def test_a_second_interrupt_leaves_the_objects_to_a_cleanup(module):
    module.write("", "wait").write("", "stall")
    with running(module, (module.path / "creating").exists, WAITING) as process:
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        assert "engine test -cleanup" in process.stdout.read()
    assert process.returncode == 1
    assert_cleanup_takes_everything(module)


@pytest.mark.parametrize("objects", [1, 3])
def test_a_cleanup_finds_what_a_killed_test_was_creating(sandboxed, objects):
    module = with_module(sandboxed).write("", "other.tftest.hcl")
    module.environment["ENGINE_SANDBOX_DELAY"] = "2"
    with running(module, lambda: in_cloud(module) >= objects) as process:
        process.kill()
    module.environment["ENGINE_SANDBOX_DELAY"] = "0"
    assert "engine -sandbox test -cleanup" in run_tests(module, "-filter=other.tftest.hcl")
    assert_cleanup_takes_everything(module)


def test_a_cleanup_spares_a_test_that_is_still_running_but_not_one_killed_in_its_teardown(module):
    module.write("", "wait").write("", "stall")
    with running(module, (module.path / "creating").exists, WAITING) as process:
        run_tests(module, "-cleanup")
        assert in_cloud(module) == 3
        (module.path / "wait").unlink()
        while not (module.path / "destroying").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert_cleanup_takes_everything(module)


def test_a_kept_state_is_encrypted_as_the_folders_would_be(module):
    settings = """
        terraform {
          encryption {
            key_provider "pbkdf2" "a" {
              passphrase = "correct horse battery staple"
              iterations = 200000
            }
            method "aes_gcm" "a" { keys = key_provider.pbkdf2.a }
            state { method = method.aes_gcm.a }
          }
        }
    """
    run_tests(module.write(settings, "encryption.tf").write("", "refuse"), status=1)
    texts = [each.read_text() for state in kept(module) for each in state.rglob("*.json")]
    texts += [each.read_text() for state in kept(module) for each in state.glob("*.tfstate")]
    assert texts and not any("vpc_id" in each for each in texts)
    (module.path / "refuse").unlink()
    assert_cleanup_takes_everything(module)


@pytest.mark.parametrize("name", ["origin.json", "terraform.tfstate"])
def test_a_damaged_file_is_kept_and_named(folder, name):
    failing = 'provisioner "local-exec" {\nwhen = destroy\ncommand = "false"\n}'
    folder.write(f'resource "terraform_data" "a" {{\n{failing}\n}}').write('run "a" {}', "a.tftest.hcl")
    folder.run("test", status=1)
    (state,) = kept(folder)
    (state / name).write_text("{")
    assert str(state / name) in "".join(folder.run("test", "-cleanup", status=1).stderr.split())
    assert "Anearliertest" in "".join(folder.write("", "a.tftest.hcl").run("test").stdout.split())
    assert (state / name).read_text() == "{"
