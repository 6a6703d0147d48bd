"""The flags that change what is shown, and the values that an error lists."""

import json

import pytest

SECRETS = """
variable "word" { sensitive = true }
variable "pin" {
  type      = number
  sensitive = true
}
variable "short" { sensitive = true }
variable "token" { ephemeral = true }
resource "terraform_data" "copy" { input = { word = var.word, pin = var.pin, short = var.short } }
output "word" {
  value     = var.word
  sensitive = true
}
"""
VALUES = {"word": "open-sesame", "pin": "987654", "short": "q7z", "token": "passing-through"}


@pytest.fixture
def secretive(folder):
    folder.environment |= {f"TF_VAR_{name}": value for name, value in VALUES.items()}
    folder.write(SECRETS).run("plan", "-out=next.plan")
    return folder


def test_secrets_are_shown_only_on_request(secretive):
    def check(*commands):
        for words in map(str.split, commands):
            assert "open-sesame" not in secretive.run(*words).stdout, words
            shown = secretive.run(*words, "-show-sensitive").stdout
            assert "open-sesame" in shown and "passing-through" not in shown, words

    check("plan", "show -plan=next.plan", "apply -auto-approve", "show -state", "output")
    check("state show terraform_data.copy")


@pytest.mark.parametrize(
    "fault",
    [
        "locals { x = [%s][9] }",
        'output "x" {\nvalue = 1\nprecondition {\ncondition = [%s] == []\nerror_message = "No."\n}\n}',
    ],
    ids=["expression", "condition"],
)
def test_an_error_lists_no_secret_and_no_copy_of_one(secretive, fault):
    secretive.run("apply", "next.plan")
    names = ["var.word", "var.token", *(f"terraform_data.copy.output.{name}" for name in ("word", "pin", "short"))]
    secretive.write(fault % ", ".join(names), "fault.tf")
    text = secretive.run("plan", "-show-sensitive", status=1).stderr
    assert [line.strip("│ ") for line in text.splitlines() if "│" in line] == [f"{name} is secret" for name in names]
    last = json.loads(secretive.run("plan", "-json", status=1).stdout.splitlines()[-1])
    assert last["diagnostic"]["snippet"]["values"] == [{"traversal": name, "statement": "is secret"} for name in names]


def test_a_loop_over_a_secret_shows_none_of_its_items(secretive):
    secretive.write('locals { x = [for part in split("-", var.token) : part + 1] }', "fault.tf")
    text = secretive.run("plan", status=1).stderr
    assert "var.token is secret" in text and "passing" not in text


def test_an_error_lists_the_values_on_its_line(folder):
    folder.write('locals {\n  zones = ["a"]\n  n = 3\n  name = "é"\n  x = [local.name, local.zones[local.n]]\n}\n')
    listed = '│ local.name is "é"\n    │ local.zones is a tuple with 1 item\n    │ local.n is 3\n'
    assert listed in folder.run("plan", status=1).stderr


def test_concise_drops_progress_but_not_the_plan_or_the_result(folder):
    shown = folder.write('resource "terraform_data" "a" {}').run("apply", "-auto-approve", "-concise").stdout
    assert "Plan: 1 to add" in shown and "Apply complete!" in shown and "Creating..." not in shown
    assert "Refreshing state" in folder.run("plan").stdout
    assert "Refreshing state" not in folder.run("plan", "-concise").stdout


def test_similar_errors_are_merged_on_request(folder):
    folder.write("locals {\n  a = [][0]\n  b = [][0]\n}\n")
    assert folder.run("plan", status=1).stderr.count("Error: ") == 2
    merged = folder.run("plan", "-consolidate-errors", status=1).stderr
    assert merged.count("Error: ") == 1 and "(and 1 more similar error)" in merged


def test_similar_warnings_are_merged_unless_all_are_asked_for(folder):
    check = 'check "%s" {\n  assert {\n    condition = var.n == 0\n    error_message = "No."\n  }\n}\n'
    folder.write('variable "n" { default = 1 }\n' + check % "a" + check % "b")
    merged = folder.run("plan").stdout
    assert merged.count("Warning: ") == 1 and "(and 1 more similar warning)" in merged
    assert folder.run("plan", "-consolidate-warnings=false").stdout.count("Warning: ") == 2


def test_show_takes_one_subject(folder):
    folder.write('resource "terraform_data" "a" {}').run("plan", "-out=next.plan")
    assert "will be created" in folder.run("show", "-plan", "next.plan").stdout
    assert folder.run("show", "-state").stdout == "The state is empty.\n"
    assert "only one of" in folder.run("show", "-state", "next.plan", status=1).stderr


def test_the_flag_for_remote_versions_is_taken_where_terraform_takes_it(folder):
    folder.write('resource "terraform_data" "a" {}')
    for command in "init", "import terraform_data.a x", "taint terraform_data.a", "state rm terraform_data.a":
        folder.run(*command.split(), "-ignore-remote-version")
    folder.run("state", "push", "-ignore-remote-version", "-force", "terraform.tfstate.backup")
    assert folder.run("state", "list").stdout == "terraform_data.a\n"
