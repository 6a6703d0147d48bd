"""Plugins as a user meets them: through the command line."""

import json
import os
import signal
import subprocess
import time

import pytest

from engine.install.installed import this_platform
from tests.support import fake_plugin
from tests.support.folder import ENGINE
from tests.support.kubernetes import PLUGINS, need_kubernetes_plugin
from tests.support.sandbox import served
from tests.support.tools import PEERS, need_offline, need_plugins, reference

SCALEWAY = 'terraform {\n  required_providers {\n    scaleway = { source = "scaleway/scaleway" }\n  }\n}\n'


@pytest.fixture(autouse=True)
def isolated(folder, tmp_path):
    need_offline()
    folder.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")


def things(folder, **behaviours):
    """Each thing waits for the one before it."""
    blocks, after = [], ""
    for name, behaviour in behaviours.items():
        blocks.append(f'resource "fake_thing" "{name}" {{\nname = "{name}"\nbehaviour = "{behaviour}"\n{after}}}\n')
        after = f"depends_on = [fake_thing.{name}]\n"
    fake_plugin.install(folder.write(fake_plugin.REQUIRE + "".join(blocks)))


def methods(folder):
    return [method for method, _, _ in fake_plugin.calls(folder.path)]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip() not in ("", "Z")


def applying(folder, count):
    """An apply in a process group of its own, once it has asked for `count` objects."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [ENGINE, "apply", "-auto-approve"]
    process = subprocess.Popen(command, cwd=folder.path, env=folder.environment, process_group=0, text=True, **streams)
    wait_for(lambda: methods(folder).count("applying") == count)
    return process


def test_a_plugin_starts_once_a_run_and_is_asked_for_its_schema_once_ever(folder):
    things(folder, a="", b="")
    folder.run("apply", "-auto-approve")
    folder.run("plan", "-detailed-exitcode")
    assert [methods(folder).count(each) for each in ("start", "GetProviderSchema", "Shutdown")] == [2, 1, 2]


def test_a_crash_shows_the_plugins_output_and_loses_nothing(folder):
    things(folder, a="", b="crash")
    assert "panic: out of cheese" in folder.run("apply", "-auto-approve", status=1).stderr
    assert folder.run("state", "list").stdout == "fake_thing.a\n"
    assert "fake_thing.b" in folder.run("plan", status=None).stdout


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_plugin_gracefully_and_keeps_what_it_made(folder, interrupt):
    things(folder, a="hang", b="")
    with applying(folder, 1) as process:
        os.killpg(process.pid, interrupt)
        assert "Stopped early" in process.communicate(timeout=60)[0]
    assert folder.run("state", "list").stdout == "fake_thing.a\n"


def test_no_plugin_outlives_a_killed_engine(folder):
    things(folder, a="hang")
    with applying(folder, 1) as process:
        pid = fake_plugin.calls(folder.path)[0][1]
        assert is_running(pid)
        process.kill()
    wait_for(lambda: not is_running(pid))


def test_a_plugins_diagnostics_point_at_their_lines(folder):
    rules = 'resource "fake_thing" "a" {\n  behaviour = "invalid"\n  rules = [{ port = 1 }]\n}\n'
    fake_plugin.install(folder.write(fake_plugin.REQUIRE, "versions.tf").write(rules))
    assert "on main.tf line 3" in folder.run("validate", status=1).stderr


def test_the_sandbox_runs_only_plugins_that_touch_nothing(folder):
    need_plugins()
    things(folder, a="")
    assert fake_plugin.SOURCE in folder.run("-sandbox", "plan", status=1).stderr
    assert methods(folder) == []
    folder.write('resource "random_pet" "a" {}').run("init")
    assert "1 added" in folder.run("-sandbox", "apply", "-auto-approve").stdout


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_a_folder_that_a_reference_initialized_works_as_it_is(folder, tool):
    folder.write('resource "random_pet" "a" {}')
    assert 'Run "engine init"' in " ".join(folder.run("plan", status=1).stderr.split())
    folder.run("init", tool=reference(tool))
    folder.run("apply", "-auto-approve")
    folder.run("plan", "-detailed-exitcode", tool=reference(tool))
    folder.write('terraform {\n  required_providers {\n    random = { version = "< 1" }\n  }\n}')
    assert "Lock file out of date" in folder.run("plan", status=1).stderr


def test_a_plugin_that_only_the_state_needs_is_installed(folder):
    need_plugins()
    folder.write('resource "random_pet" "a" {}').run("init")
    folder.run("apply", "-auto-approve")
    (folder.path / ".terraform.lock.hcl").unlink()
    folder.write("").run("init")
    assert "1 destroyed" in folder.run("apply", "-auto-approve").stdout


def test_a_development_override_needs_no_init_and_is_never_cached(folder, tmp_path):
    fake_plugin.write_package(tmp_path / "build")
    overrides = f'provider_installation {{\n dev_overrides {{\n "{fake_plugin.SOURCE}" = "{tmp_path}/build"\n }}\n}}'
    folder.environment["TF_CLI_CONFIG_FILE"] = str(folder.write(overrides, "cli.tfrc").path / "cli.tfrc")
    folder.write(fake_plugin.REQUIRE + 'resource "fake_thing" "a" {}')
    assert "development override" in folder.run("validate").stdout
    assert "dev_overrides" in folder.run("init").stdout
    assert not list(tmp_path.glob("cache/engine/schemas*"))


def test_a_driver_serves_its_types_and_the_plugin_the_rest(folder, tmp_path):
    def said(*words, status=0):
        done = folder.run(*words, status=status)
        return " ".join((done.stdout + done.stderr).replace("│", "").split())

    mirror = tmp_path / "mirror"
    fake_plugin.write_package(
        mirror / "registry.terraform.io/scaleway/scaleway/1.0.0" / this_platform(), name="scaleway"
    )
    folder.write(SCALEWAY + 'resource "scaleway_vpc" "a" {\n  name = "a"\n}\n')
    assert "scaleway/scaleway: built-in driver" in said("init", f"-plugin-dir={mirror}")
    assert not (folder.path / ".terraform.lock.hcl").exists()
    for newer in 'resource "scaleway_vpc" "b" { newer = 1 }', 'provider "scaleway" { newer = 1 }':
        folder.write(newer, "more.tf")
        assert "ENGINE_PLUGINS=scaleway" in said("validate", status=1)
    more = 'resource "fake_thing" "b" {\n  provider = scaleway\n  name = scaleway_vpc.a.name\n}\n'
    folder.write(more + 'provider "scaleway" { region = "nl-ams" }', "more.tf")
    assert 'Run "engine init"' in said("plan", status=1)
    said("init", f"-plugin-dir={mirror}")
    assert "built-in driver for scaleway_vpc; plugin for fake_thing (v1.0.0)" in said("providers")
    assert "-sandbox doesn't run it" in said("-sandbox", "plan", status=1)
    with served(tmp_path) as url:
        uuid = "11111111-1111-1111-1111-111111111111"
        folder.environment |= {"SCW_API_URL": url, "SCW_SECRET_KEY": uuid, "SCW_DEFAULT_PROJECT_ID": uuid}
        said("apply", "-auto-approve")
        stored = json.loads((folder.path / "terraform.tfstate").read_text())["resources"]
        assert [each["instances"][0]["attributes"]["id"][:7] for each in stored] == ["nl-ams/"] * 2
        folder.write(more + 'provider "scaleway" { proxy = "elsewhere" }', "more.tf")
        assert 'no provider argument "proxy"' in said("plan", status=1)
        folder.write("", "more.tf")
        assert "1 destroyed" in said("apply", "-auto-approve")
    folder.environment["ENGINE_PLUGINS"] = "google,scaleway"
    assert 'no resource type "scaleway_vpc"' in said("validate", status=1)


def test_schemas_are_printed_as_terraform_prints_them(folder):
    need_plugins()
    need_kubernetes_plugin()
    names = "kubernetes", "tls", "time", "archive"
    required = "\n".join(f'{name} = {{ source = "hashicorp/{name}" }}' for name in names)
    folder.write(f"terraform {{\nrequired_providers {{\n{required}\n}}\n}}")
    folder.run("init", f"-plugin-dir={PLUGINS}", f"-plugin-dir={PEERS / 'plugins'}")
    assert folder.json("providers", "schema", "-json") == folder.json(
        "providers", "schema", "-json", tool=reference("terraform")
    )


def test_a_drivers_provider_without_its_source_gets_a_hint(folder):
    need_plugins()
    folder.write('resource "scaleway_vpc" "a" {}')
    for words in ["init"], ["plan"], ["-sandbox", "plan"]:
        assert '"scaleway/scaleway"?' in folder.run(*words, status=1).stderr


def test_plugins_are_quiet_unless_their_log_is_asked_for(folder):
    need_plugins()
    folder.write('resource "random_pet" "a" {}').run("init")
    assert folder.run("plan").stderr == ""
    folder.environment |= {"TF_LOG_PROVIDER": "trace", "TF_LOG_PATH": "log"}
    folder.run("plan")
    assert "PlanResourceChange" in (folder.path / "log").read_text()
    assert (folder.path / "log").stat().st_mode & 0o777 == 0o600


def test_a_saved_plan_needs_the_plugin_that_made_it(folder, tmp_path):
    things(folder, a="")
    folder.run("plan", "-out=saved")
    fake_plugin.write_package(tmp_path / "mirror" / fake_plugin.SOURCE / "2.0.0" / this_platform())
    folder.run("init", "-upgrade", f"-plugin-dir={tmp_path / 'mirror'}")
    assert "can't be applied" in folder.run("apply", "saved", status=1).stderr
