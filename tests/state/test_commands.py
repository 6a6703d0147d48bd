import json

import pytest

CONFIGURATION = """
variable "step" { type = number }
resource "terraform_data" "a" {
  input = { size = var.step, password = sensitive("hunter${var.step}"), keys = sensitive({ "key${var.step}" = 1 }) }
}
resource "terraform_data" "b" { count = var.step }
output "plain" { value = var.step }
output "hidden" {
  value     = "token${var.step}"
  sensitive = true
}
"""


@pytest.fixture
def serials(folder):
    folder.write(CONFIGURATION)
    for step in 1, 2:
        folder.run("apply", "-auto-approve", f"-var=step={step}")
    return [entry["serial"] for entry in folder.json("state", "history", "-json")]


def test_diff_shows_what_changed_and_no_secret(folder, serials):
    text = folder.run("state", "diff", *serials).stdout
    for line in "~ input.size = 1 -> 2", "~ input.password = (sensitive value)", "+ terraform_data.b[1]":
        assert line in text
    assert "~ output.plain = 1 -> 2" in text
    assert not any(secret in text for secret in ("hunter", "token", "key1", "key2"))
    assert folder.run("state", "diff", serials[1], "terraform.tfstate").stdout == "No differences.\n"
    assert "no serial 99" in folder.run("state", "diff", "99", status=1).stderr


def test_diff_hides_every_value_of_a_type_with_no_schema(folder):
    for name in "ab":
        instance = {"attributes": {"id": "1", "password": f"hunter-{name}"}}
        resource = {"mode": "managed", "type": "x_y", "name": "z", "provider": 'provider["example.com/n/x"]'}
        folder.write(json.dumps({"version": 4, "resources": [resource | {"instances": [instance]}]}), name)
    done = folder.run("state", "diff", "a", "b")
    assert "~ password = (hidden)" in done.stdout
    assert "hunter" not in done.stdout + done.stderr


def test_rollback_asks_before_it_forgets_an_object_and_can_be_undone(folder, serials):
    assert "terraform_data.b[1]" in folder.run("state", "rollback", serials[0], status=1).stdout
    folder.run("state", "rollback", serials[0], "-auto-approve")
    assert folder.run("output", "-raw", "plain").stdout == "1"
    folder.run("state", "rollback", serials[1])
    folder.run("plan", "-detailed-exitcode", "-var=step=2")
    assert folder.run("state", "history").stdout.count("state-rollback") == 2


def test_pull_prints_the_file_and_push_takes_it_back(folder, serials):
    pulled = folder.run("state", "pull").stdout
    assert pulled == (folder.path / "terraform.tfstate").read_text()
    folder.run("state", "rm", "terraform_data.a")
    assert "newer" in folder.run("state", "push", "-", stdin=pulled, status=1).stderr
    assert "not a valid state" in folder.run("state", "push", "-force", "-", stdin="", status=1).stderr
    folder.run("state", "push", "-force", "-", stdin=pulled)
    folder.run("plan", "-detailed-exitcode", "-var=step=2")
    folder.run("workspace", "new", "-state=terraform.tfstate", "copy")
    folder.run("plan", "-detailed-exitcode", "-var=step=2")


def test_state_out_leaves_the_state_that_was_read(folder, serials):
    before = (folder.path / "terraform.tfstate").read_bytes()
    folder.run("apply", "-auto-approve", "-var=step=3", "-state-out=out.tfstate", "-backup=-")
    assert (folder.path / "terraform.tfstate").read_bytes() == before
    folder.run("plan", "-detailed-exitcode", "-var=step=3", "-state=out.tfstate")


@pytest.mark.parametrize("name", ["..", "../x", "a b", ""])
def test_a_workspace_name_cannot_leave_its_folder(folder, name):
    assert "Invalid workspace name" in folder.run("workspace", "new", name, status=1).stderr
    assert list(folder.path.iterdir()) == []
