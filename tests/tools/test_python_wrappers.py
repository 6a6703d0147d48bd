"""tftest and tofupy make the same calls to the engine and to Terraform, and must read the same from both."""

import pytest
import tftest
from tofupy import Tofu

from tests.support.folder import ENGINE, Folder
from tests.support.tools import reference

ROOT = """
terraform {
  backend "local" {}
}

variable "name" {
  type = string
  validation {
    condition     = var.name != "bad"
    error_message = "That name is taken."
  }
}

variable "zones" {
  type    = list(string)
  default = ["a"]
}

resource "terraform_data" "cluster" {
  input            = var.name
  triggers_replace = var.name
}

module "pool" {
  source   = "./pool"
  for_each = toset(var.zones)
  name     = "${terraform_data.cluster.output}-${each.key}"
}

check "spread" {
  assert {
    condition     = length(var.zones) > 1
    error_message = "One zone is too few."
  }
}

output "workspace" { value = terraform.workspace }
output "pools" { value = [for pool in module.pool : pool.name] }
output "token" {
  value     = "secret-${var.name}"
  sensitive = true
}
"""
POOL = """
variable "name" {}
resource "terraform_data" "pool" { input = var.name }
output "name" { value = terraform_data.pool.output }
"""
POOL_A = 'module.pool["a"].terraform_data.pool'


def read_from_both(session, tmp_path):
    """What a session read from the engine, once that is shown to be what it reads from Terraform."""
    readings = []
    for name, binary in {"engine": ENGINE, "terraform": reference("terraform")}.items():
        folder = Folder(tmp_path / name).write(ROOT).write(POOL, "pool/main.tf")
        readings.append(dict(session(folder, binary)))
    assert readings[0] == readings[1]
    return readings[0]


def tftest_session(folder, binary):
    module = tftest.TerraformTest(str(folder.path), binary=binary)
    module.setup(init_vars={"path": "own.tfstate"}, workspace_name="trial", cleanup_on_exit=False)
    variables = {"name": "demo", "zones": ["a", "b"]}

    plan = module.plan(tf_vars=variables, output=True, refresh=False, parallelism="2")
    yield "variables", {name: plan.variables[name] for name in plan.variables}
    yield "planned", plan.resources | {name: each.resources for name, each in plan.modules.items()}
    yield "changes", plan.resource_changes
    yield "planned outputs", plan.planned_values["outputs"]
    yield "targeted", list(module.plan(tf_vars=variables, targets=[POOL_A], output=True).resource_changes)

    yield "applied", "Apply complete! Resources: 3 added, 0 changed, 0 destroyed." in module.apply(tf_vars=variables)
    module.refresh(tf_vars=variables)
    outputs = module.output()
    yield "outputs", ({name: outputs[name] for name in outputs}, outputs.sensitive)
    yield "state", sorted(module.state_pull().resources)
    yield "prior", list(module.plan(tf_vars=variables, output=True).prior_resources)

    with pytest.raises(tftest.TerraformTestError) as failure:
        module.plan(tf_vars={"name": "bad"})
    yield "refused", "That name is taken." in failure.value.cmd_error
    yield "destroyed", "Destroy complete! Resources: 3 destroyed." in module.destroy(tf_vars=variables)
    yield "left", module.state_pull().resources


def test_tftest(tmp_path):
    read = read_from_both(tftest_session, tmp_path)
    assert read["outputs"] == (
        {"pools": ["demo-a", "demo-b"], "token": "secret-demo", "workspace": "trial"},
        ("token",),
    )
    assert read["targeted"] == ["terraform_data.cluster", POOL_A]
    assert (read["applied"], read["refused"], read["destroyed"], read["left"]) == (True, True, True, {})


def log_reading(log):
    return {
        "counts": (log.operation, log.added, log.changed, log.removed, log.imported),
        "errors": [each.summary for each in log.errors],
        "warnings": sorted({each.summary for each in log.warnings}),
        "outputs": {name: each.data for name, each in log.outputs.items()},
    }


def tofupy_session(folder, binary):
    tofu = Tofu(folder.path, binary=binary)
    yield "version", (tofu.version, tofu.platform)
    yield "initialized", tofu.init(backend_conf=folder.write('path = "own.tfstate"', "own.hcl").path / "own.hcl")
    yield "valid", tofu.validate().data

    log, plan = tofu.plan({"name": "demo"}, plan_file=folder.path / "saved")
    yield "plan", log_reading(log)
    yield "changes", {address: each.data for address, each in plan.resource_changes.items()}
    yield "relevant", plan.relevant_attributes
    yield "apply", log_reading(tofu.apply(folder.path / "saved"))
    yield "outputs", {name: each.data for name, each in tofu.output().items()}
    state = tofu.state().root_module
    yield "state", [list(each.resources) for each in (state, *state.child_modules.values())]

    events = []
    log = tofu.apply(variables={"name": "other"}, event_handlers={"apply_complete": events.append})
    yield "replace", log_reading(log)
    yield "completed", [(each["hook"]["action"], each["hook"]["resource"]["addr"]) for each in events]

    yield "refused", [each.summary for each in tofu.plan({"name": "bad"})[0].errors]
    folder.write('name = "other"', "terraform.tfvars")
    yield "destroy", log_reading(tofu.destroy())
    folder.write('output "broken" { value = var.missing }', "broken.tf")
    yield "invalid", [(each.severity, each.data["range"]) for each in tofu.validate().diagnostics]


def test_tofupy(tmp_path):
    read = read_from_both(tofupy_session, tmp_path)
    assert read["apply"]["counts"] == ("apply", 2, 0, 0, 0)
    assert read["outputs"]["pools"]["value"] == ["demo-a"]
    cluster = "terraform_data.cluster"
    assert read["completed"] == [("delete", cluster), ("create", cluster), ("update", POOL_A)]
    assert read["refused"] == ["Invalid value for variable"]
    assert read["destroy"]["counts"] == ("apply", 0, 0, 2, 0)
    assert [(severity, place["filename"]) for severity, place in read["invalid"]] == [("error", "broken.tf")]
