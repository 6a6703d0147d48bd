"""Terragrunt, with the engine as its binary, on three units of which each needs the one before."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.folder import ENGINE, Folder
from tests.support.registry import serving, signing
from tests.support.tools import program, reference

UNITS = ["network", "cluster", "app"]


class Terragrunt(Folder):
    def __init__(self, path):
        super().__init__(path)
        self.environment |= {"TG_TF_PATH": ENGINE, "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true"}

    def run(self, *arguments, **options):
        return super().run(*arguments, tool=program("terragrunt"), **options)

    def output(self, unit, name):
        return self.json("run", "--working-dir", unit, "--", "output", "-json", name)

    def resources(self, unit):
        return [each["name"] for each in json.loads((self.path / f"states/{unit}.tfstate").read_text())["resources"]]


@pytest.fixture
def live(tmp_path):
    shutil.copytree(Path(__file__).parent / "stacks", tmp_path / "stacks")
    return Terragrunt(tmp_path / "stacks/live")


def units_that_print(text, done):
    return [line.split("[")[1].split("]")[0] for line in done.stdout.splitlines() if text in line]


def test_dependent_units_are_planned_applied_changed_and_destroyed(live):
    mocked = live.run("run", "--all", "--", "plan", "-detailed-exitcode", status=2)
    assert 'terraform_data.pool["mock"] will be created' in mocked.stdout

    applied = live.run("run", "--all", "apply")
    assert units_that_print("Apply complete!", applied) == UNITS
    assert "engine will perform the following actions" in applied.stdout
    assert live.output("network", "tags") == {"team": "ml", "template": "${kept}"}
    assert live.output("app", "token_length") == 12
    live.run("run", "--all", "--", "plan", "-detailed-exitcode", status=0)

    live.environment["NETWORK_RANGE"] = "10.1.0.0/16"
    live.run("run", "--all", "apply")
    assert live.output("app", "placement") == ["3 in 10.1.0.0/24", "3 in 10.1.1.0/24"]

    assert units_that_print("Destroy complete!", live.run("run", "--all", "destroy")) == UNITS[::-1]
    assert [live.resources(unit) for unit in UNITS] == [[], [], []]


def test_units_that_terraform_applied_are_taken_over_in_place_and_changed_by_saved_plans(live, tmp_path):
    live.run("run", "--all", "--tf-path", reference("terraform"), "apply")
    live.write("size = 5", "cluster/unit.tfvars")

    live.run("run", "--all", "--out-dir", tmp_path / "plans", "--json-out-dir", tmp_path / "json", "plan")
    plans = {unit: json.loads((tmp_path / f"json/{unit}/tfplan.json").read_text()) for unit in UNITS}
    actions = {unit: [each["change"]["actions"] for each in plan["resource_changes"]] for unit, plan in plans.items()}
    assert actions == {"network": [["no-op"]] * 2, "cluster": [["no-op"], ["update"], ["update"]], "app": [["no-op"]]}

    live.run("run", "--working-dir", "cluster", "--", "apply", tmp_path / "plans/cluster/tfplan.tfplan")
    assert [pool["size"] for pool in live.output("cluster", "pools")] == [5, 5]


def test_a_unit_that_fails_stops_those_that_need_it(live):
    live.write('size = "many"', "cluster/unit.tfvars")
    failed = live.run("run", "--all", "apply", status=1)
    assert "unit.tfvars line 1" in failed.stderr
    assert live.resources("network") == ["subnet"]
    assert units_that_print("Apply complete!", failed) == ["network"]


def test_the_provider_cache_downloads_a_plugin_once_for_all_units(tmp_path):
    with signing() as signer, serving(tmp_path, signer) as registry:
        signer.new_key("publisher", "rsa2048")
        registry.publish("acme/thing", "1.2.0")
        live, source = Terragrunt(tmp_path / "live"), f"{registry.host}/acme/thing"
        for unit in "first", "second":
            live.write("", f"{unit}/terragrunt.hcl")
            live.write(
                f'terraform {{\n required_providers {{\n thing = {{ source = "{source}" }}\n }}\n}}', f"{unit}/main.tf"
            )
        (tmp_path / "cli.tfrc").touch()
        live.environment |= {"TF_CLI_CONFIG_FILE": str(tmp_path / "cli.tfrc"), "SSL_CERT_FILE": registry.authority}
        live.run("run", "--all", "--provider-cache", "--provider-cache-registry-names", registry.host, "init")

    assert len(registry.downloads()) == 1
    for unit in "first", "second":
        assert '"1.2.0"' in (live.path / unit / ".terraform.lock.hcl").read_text()
