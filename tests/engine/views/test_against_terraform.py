"""The machine formats and the text of each change, beside Terraform's for the same configuration and state."""

import json
import re
import shutil

import pytest

from tests.support.folder import ENGINE, Folder
from tests.support.tools import reference

CHILD = """
variable "size" {
  type        = number
  description = "How many."
}
resource "terraform_data" "inner" { input = var.size }
output "id" { value = terraform_data.inner.id }
"""
COMMON = """
terraform {
  required_providers {
    tls = { source = "hashicorp/tls", version = ">= 1.0" }
  }
}
provider "tls" {
  alias = "other"
  proxy { from_env = false }
}
variable "n" {
  type    = number
  default = 1
}
variable "secret" {
  default   = "s3"
  sensitive = true
}
resource "terraform_data" "values" {
  triggers_replace = {
    list   = var.n == 1 ? ["a", "b", "c", "d", "e", "f"] : ["a", "b", "c", "x", "y", "e", "f"]
    text   = "one\\ntwo ${var.n}\\nthree\\n"
    json   = jsonencode({ a = var.n, b = "x" })
    secret = "${var.secret}${var.n}"
    name   = "same"
    half   = 0.5
  }
  provisioner "local-exec" { command = "true" }
}
resource "terraform_data" "counted" {
  count      = 3 - var.n
  input      = terraform_data.values.id
  depends_on = [module.child]
  lifecycle {
    precondition {
      condition     = var.n > 0
      error_message = "Too few."
    }
  }
}
resource "tls_private_key" "key" {
  provider  = tls.other
  algorithm = "ED25519"
}
resource "tls_cert_request" "request" {
  private_key_pem = tls_private_key.key.private_key_pem
  subject {
    common_name = "host${var.n}"
    country     = "FR"
  }
}
module "child" {
  source   = "./child"
  for_each = toset(["a", "b"])
  size     = var.n
}
check "small" {
  assert {
    condition     = var.n == 1
    error_message = "Not small."
  }
}
output "child" { value = module.child["a"].id }
output "partly" { value = { n = var.n, id = terraform_data.counted[0].id } }
output "secret" {
  value     = "${var.secret}${var.n}"
  sensitive = true
}
"""
REFACTORED = """
resource "terraform_data" "new" { input = 1 }
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
resource "terraform_data" "imported" {}
import {
  to = terraform_data.imported
  id = "abc"
}
"""


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Each tool with a copy of one folder, which Terraform has applied, and which has been edited since."""
    terraform, base = reference("terraform"), tmp_path_factory.mktemp("pair")
    theirs = Folder(base / "theirs").write(COMMON).write(CHILD, "child/main.tf")
    theirs.write('resource "terraform_data" "old" { input = 1 }', "more.tf").run("init", tool=terraform)
    theirs.run("apply", "-auto-approve", tool=terraform)
    theirs.write(REFACTORED, "more.tf")
    ours = Folder(shutil.copytree(theirs.path, base / "ours", symlinks=True))
    tools = [(ours, ENGINE), (theirs, terraform)]
    for folder, tool in tools:
        folder.run("plan", "-var=n=2", "-out=plan", tool=tool)
    return lambda *arguments: [folder.run(*arguments, tool=tool).stdout for folder, tool in tools]


def test_state_json(pair):
    ours, theirs = map(json.loads, pair("show", "-json"))
    assert unordered(ours) == unordered(theirs)


def test_plan_json(pair):
    ours, theirs = map(json.loads, pair("show", "-json", "plan"))
    assert ours.keys() == theirs.keys()
    for key in ours.keys() - {"timestamp"}:
        assert unordered({key: ours[key]}) == unordered({key: theirs[key]})


def unordered(document):
    """Terraform's order of these lists varies from run to run."""
    if isinstance(document, dict):
        return {
            key: sorted(unordered(item), key=lambda each: json.dumps(each, sort_keys=True))
            if key in ("child_modules", "relevant_attributes", "checks")
            else unordered(item)
            for key, item in document.items()
        }
    return list(map(unordered, document)) if isinstance(document, list) else document


def test_text_of_each_change(pair):
    ours, theirs = (text[text.index("following actions:") :] for text in pair("show", "-no-color", "plan"))
    # Terraform forgets to say what forces a replacement when it is an object of no fixed type.
    theirs = theirs.replace("~ triggers_replace = {", "~ triggers_replace = { # forces replacement")
    assert ours.partition("\nSummary:")[0].strip() == theirs.strip()


def test_graph(pair):
    ours, theirs = pair("graph")
    assert ours.splitlines() == [line for line in theirs.splitlines() if "terraform_data.old" not in line]


def test_event_stream(pair):
    def comparable(line):
        line = re.sub(r'"output":"Executing: .*?"}', '"output":"Executing"}', line)
        line = re.sub(r'"elapsed_seconds":\d+', '"elapsed_seconds":0', line)
        event = json.loads(re.sub(r'(id=|"id_value":"|"id":")[0-9a-f-]+', r"\1", line))
        return json.dumps(event | {"@timestamp": "", "@message": "", "outputs": "", "diagnostic": ""}, sort_keys=True)

    for command in ("plan", "-json", "-var=n=2"), ("apply", "-json", "-var=n=2", "-auto-approve", "-state-out=next"):
        ours, theirs = ({comparable(line) for line in text.splitlines()} for text in pair(*command))
        assert ours == theirs
