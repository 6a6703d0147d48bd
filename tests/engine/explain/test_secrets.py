"""Secrets stay out of everything that people read, also where a provider copied one."""

import pytest

from engine.explain.secrets import Secrets
from language.diagnostics import Diagnostic, Source, Span
from language.values.model import SENSITIVE, Marked

CONFIGURATION = """
variable "password" {
  default   = "hunter-one"
  sensitive = true
}
resource "terraform_data" "holder" {
  input            = { user = "admin", password = var.password, pin = sensitive(987654321) }
  triggers_replace = var.password
}
resource "terraform_data" "user" {
  input = "postgres://admin:${terraform_data.holder.output.password}@db"
  provisioner "local-exec" { command = "echo ${self.input}" }
}
output "copy" { value = terraform_data.holder.output.password }
output "plain" { value = terraform_data.holder.output.user }
"""


def test_a_copied_secret_is_hidden_from_people_but_not_from_programs(folder):
    folder.environment["TF_LOG"] = "trace"
    folder.write(CONFIGURATION)
    commands = [
        "apply -auto-approve",
        "output",
        "show",
        "state show terraform_data.holder",
        "state show terraform_data.user",
        "plan -var password=hunter-two -out next",
        "show next",
        "show -markdown next",
        "show -html next",
        "why terraform_data.user next",
        "apply -json next",
        "destroy -auto-approve -var password=hunter-two",
    ]
    for command in commands:
        if command.startswith("destroy"):
            assert folder.json("output", "-json")["copy"] == {
                "sensitive": False,
                "type": "string",
                "value": "hunter-two",
            }
            assert "hunter-one" in folder.run("show", "-json", "next").stdout
            assert folder.run("output").stdout == 'copy = <sensitive>\nplain = "admin"\n'
        done = folder.run(*command.split())
        assert done.stdout
        for secret in "hunter", "987654321":
            assert secret not in done.stdout + done.stderr, command


@pytest.mark.parametrize("command", [["plan"], ["plan", "-json"]])
def test_an_error_does_not_quote_a_secret(folder, command):
    folder.write(CONFIGURATION).run("apply", "-auto-approve")
    folder.write('output "bad" { value = tonumber(terraform_data.holder.output.password) }', "bad.tf")
    done = folder.run(*command, status=1)
    assert "bad.tf" in done.stdout + done.stderr
    assert "hunter" not in done.stdout + done.stderr


def test_a_value_that_was_made_public_is_shown(folder):
    folder.write("""
        variable "s" {
          default   = "public"
          sensitive = true
        }
        output "o" { value = nonsensitive(var.s) }""").run("apply", "-auto-approve")
    assert folder.run("output").stdout == 'o = "public"\n'


def test_scrubbing_keeps_lines_and_columns():
    secrets = Secrets()
    secrets.learn(Marked('top "secret"', SENSITIVE))
    source = Source("a.tfvars", 'x = 1\nkey = "top \\"secret\\"" oops\n')
    scrubbed = secrets.scrub_diagnostic(Diagnostic("Bad", 'Not top "secret".', Span(source, 29, 33)))
    assert scrubbed.detail == "Not (sensitive value)."
    assert (scrubbed.span.line, scrubbed.span.text) == (2, "oops")
    assert "secret" not in scrubbed.span.source.text
