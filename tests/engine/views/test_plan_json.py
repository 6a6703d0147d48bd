"""The corners of plan JSON, beside Terraform's for the same configuration and state."""

import json

import pytest

from tests.support.folder import ENGINE
from tests.support.tools import reference

SOURCES = """
variable "n" { default = 1 }
resource "terraform_data" "source" { for_each = toset(split("", "abcdefghijklm")) }
"""
PATHS = """
resource "random_id" "tag" {
  count       = 3
  byte_length = var.n
  keepers     = { a = "x" }
}
resource "random_shuffle" "order" { input = ["a", var.n] }
resource "terraform_data" "untyped" { input = { a = { b = var.n } } }
output "all" {
  value = [
    random_id.tag[0].keepers.a, try(random_id.tag[1].keepers["absent"], 1), random_id.tag["2"].hex,
    random_shuffle.order.result[0], terraform_data.untyped.input.a.b,
  ]
}
"""
THROUGH_RESOURCES = """
resource "terraform_data" "part" {
  input            = terraform_data.source["a"].id
  triggers_replace = terraform_data.source["b"].id
}
resource "terraform_data" "whole" { triggers_replace = terraform_data.source["c"].id }
resource "terraform_data" "computed" { input = terraform_data.source["d"].id }
resource "terraform_data" "each" {
  for_each = { x = terraform_data.source["e"].id }
  input    = each.value
}
resource "terraform_data" "keyed" {
  for_each = { x = terraform_data.source["f"].id }
  input    = 1
}
locals { part = terraform_data.part.input }
resource "terraform_data" "user" {
  input = [
    var.n, local.part, terraform_data.whole, terraform_data.computed.output, terraform_data.each["x"].input,
    terraform_data.keyed["x"].input,
  ]
}
resource "terraform_data" "counted" {
  count = length([terraform_data.source["g"].id])
  input = var.n + count.index
}
"""
ONLY_ORDER = """
resource "terraform_data" "user" {
  count      = length([terraform_data.source["a"].id])
  input      = [var.n, terraform_data.source["b"].id]
  depends_on = [terraform_data.source["c"]]
  lifecycle {
    replace_triggered_by = [terraform_data.source["d"].id]
    precondition {
      condition     = terraform_data.source["e"].id != ""
      error_message = "Empty."
    }
  }
}
output "n" {
  value      = var.n
  depends_on = [terraform_data.source["f"]]
}
"""
MODULES = """
module "keyed" {
  source   = "./child"
  for_each = { x = terraform_data.source["a"].id }
  used     = [var.n, each.value, terraform_data.source["b"].id]
  unused   = terraform_data.source["c"].id
}
module "counted" {
  source = "./child"
  count  = length([terraform_data.source["d"].id])
}
module "single" { source = "./child" }
output "all" { value = [var.n, module.counted[*].one, module.single.one, module.keyed["x"]] }
"""
CHILD = """
variable "used" { default = 1 }
variable "unused" { default = 1 }
resource "terraform_data" "one" { input = var.used }
resource "terraform_data" "two" {}
output "one" { value = terraform_data.one.id }
output "two" { value = terraform_data.two.id }
"""
RENAMED_PROVIDER = """
terraform {
  required_providers {
    %s = { source = "hashicorp/%s" }
  }
}
"""


@pytest.fixture
def plans(folder):
    """Gives the engine's plan and Terraform's. With `applied`, Terraform first applies the folder."""

    def plan(*arguments, applied=False):
        terraform, documents = reference("terraform"), []
        folder.run("init", tool=terraform)
        if applied:
            folder.run("apply", "-auto-approve", tool=terraform)
        for tool in ENGINE, terraform:
            folder.run("plan", "-out=saved", *arguments, tool=tool)
            documents.append(folder.json("show", "-json", "saved", tool=tool))
        return documents

    return plan


@pytest.mark.parametrize(
    "text", [PATHS, THROUGH_RESOURCES, ONLY_ORDER, MODULES], ids=["paths", "chains", "order", "modules"]
)
def test_relevant_attributes(folder, plans, text):
    folder.write(SOURCES + text).write(CHILD, "child/main.tf")
    ours, theirs = (
        sorted(f"{each['resource']} {each['attribute']}" for each in plan["relevant_attributes"])
        for plan in plans("-var=n=2", applied=True)
    )
    assert ours == theirs


def test_a_provider_with_another_local_name_is_also_listed_by_type(folder, plans):
    folder.write(RENAMED_PROVIDER % ("dice", "random") + 'module "child" { source = "./child" }')
    folder.write(RENAMED_PROVIDER % ("clock", "time"), "child/main.tf")
    folder.write('resource "random_uuid" "inherited" {}', "child/more.tf")
    ours, theirs = (plan["configuration"] for plan in plans())
    assert ours == theirs
    assert list(ours["provider_config"]) == ["dice", "module.child:clock", "module.child:time", "random"]


def test_blocks_written_in_json_are_described_as_blocks(folder, plans):
    dynamic = {"part": {"for_each": ["b"], "content": {"content": "${part.value}"}}}
    body = {"part": {"//": "a comment", "content": "a"}, "dynamic": dynamic}
    folder.write(json.dumps({"data": {"cloudinit_config": {"c": body}}}), "main.tf.json")
    ours, theirs = (plan["configuration"]["root_module"]["resources"][0]["expressions"] for plan in plans())
    assert ours == theirs == {"part": [{"content": {"constant_value": "a"}}]}


def test_a_move_alone_is_no_change_to_a_refresh_only_plan(folder, plans):
    folder.write('resource "terraform_data" "a" {}').run("apply", "-auto-approve")
    folder.write('resource "terraform_data" "a" { count = 1 }')
    assert [plan["applyable"] for plan in plans("-refresh-only", "-detailed-exitcode")] == [False, False]


def test_a_replaced_secret_stays_marked_though_terraform_forgets_it(folder, plans):
    folder.write(SOURCES + 'resource "local_sensitive_file" "key" {\n filename = "key"\n content = "secret${var.n}"\n}')
    ours, theirs = (plan["planned_values"]["root_module"]["resources"][0] for plan in plans("-var=n=2", applied=True))
    assert ours["values"]["content"] == theirs["values"]["content"] == "secret2"
    assert (ours["sensitive_values"]["content"], theirs["sensitive_values"]) == (True, {})
