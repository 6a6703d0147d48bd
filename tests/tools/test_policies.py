"""conftest and checkov must judge the engine's plan JSON as they judge Terraform's, for the same real plugin."""

from pathlib import Path

import pytest

from tests.support.folder import ENGINE, Folder
from tests.support.tools import PEERS, need, program, reference

POLICIES = Path(__file__).parent / "policies"
SPARE = """
variable "spares" { default = 1 }
resource "terraform_data" "spare" { count = var.spares }
"""
# With these settings the plugin plans new objects without a single request.
ROOT = """
provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "unused"
  secret_key                  = "unused"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

variable "admins" { default = "10.0.0.0/8" }
variable "disk" { default = 100 }

resource "aws_security_group" "ssh" {
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = [var.admins]
  }
}

resource "aws_vpc" "logged" { cidr_block = "10.0.0.0/16" }
resource "aws_vpc" "unlogged" { cidr_block = "10.1.0.0/16" }

resource "aws_flow_log" "main" {
  vpc_id       = aws_vpc.logged.id
  traffic_type = "ALL"
}

module "disk" {
  source   = "./disk"
  for_each = { boot = 10, data = var.disk }
  size     = each.value
}
"""
DISK = """
variable "size" {}

resource "aws_ebs_volume" "main" {
  availability_zone = "eu-west-1a"
  size              = var.size
}
"""
DATA_DISK = 'module.disk["data"].aws_ebs_volume.main'
VARIABLES = {"good": [], "bad": ["-var=admins=0.0.0.0/0", "-var=disk=900", "-var=spares=0"]}


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    """A folder with `good.json` and `bad.json` in each of `engine` and `terraform`."""
    need((PEERS / "plugins/registry.terraform.io/hashicorp/aws").exists(), "tests/peers/install --large")
    parent = tmp_path_factory.mktemp("plans")
    for name, binary in {"engine": ENGINE, "terraform": reference("terraform")}.items():
        folder = Folder(parent / name).write(SPARE, "spare.tf")
        folder.run("apply", "-auto-approve", tool=binary)
        folder.write(ROOT).write(DISK, "disk/main.tf").run("init", tool=binary)
        for kind, variables in VARIABLES.items():
            folder.run("plan", "-out=saved", *variables, tool=binary)
            folder.write(folder.run("show", "-json", "saved", tool=binary).stdout, f"{kind}.json")
    return parent


def run_conftest(folder, kind, status):
    arguments = "test", "--policy", POLICIES / "conftest", "--output=json", f"{kind}.json"
    [report] = folder.json(*arguments, tool=program("conftest"), status=status)
    return {level: sorted(each["msg"] for each in report.get(level, [])) for level in ("failures", "warnings")}


@pytest.mark.parametrize("name", ["engine", "terraform"])
def test_conftest(plans, name):
    folder, warnings = Folder(plans / name), ["aws_flow_log.main refers to aws_vpc.logged"]
    assert run_conftest(folder, "good", status=0) == {"failures": [], "warnings": warnings}
    assert run_conftest(folder, "bad", status=1) == {
        "failures": [
            "aws_security_group.ssh is open to the world",
            f"{DATA_DISK} has 900 GB",
            "terraform_data.spare[0] is deleted: delete_because_count_index",
        ],
        "warnings": warnings,
    }


def run_checkov(folder, kind):
    """The verdict of every built-in check and of one of our own, by (check, resource)."""
    arguments = "--framework=terraform_plan", "--skip-download", "--output=json", f"--file={kind}.json"
    own = f"--external-checks-dir={POLICIES / 'checkov'}"
    results = folder.json(*arguments, own, tool=program("checkov"), status=1)["results"]
    checks = results["passed_checks"] + results["failed_checks"]
    return {(each["check_id"], each["resource"]): each["check_result"]["result"] for each in checks}


@pytest.mark.parametrize(("kind", "verdict"), [("good", "PASSED"), ("bad", "FAILED")])
def test_checkov(plans, kind, verdict):
    verdicts = run_checkov(Folder(plans / "engine"), kind)
    assert verdicts == run_checkov(Folder(plans / "terraform"), kind)
    assert verdicts["CKV_AWS_24", "aws_security_group.ssh"] == verdict
    assert verdicts["CKV2_TEAM_1", DATA_DISK] == verdict
    # This check follows the references in the plan's `configuration`.
    assert [verdicts["CKV2_AWS_11", f"aws_vpc.{name}"] for name in ("logged", "unlogged")] == ["PASSED", "FAILED"]
