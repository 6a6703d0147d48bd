"""Saved plans. The sample was written by version 1 of the format, and must open in every later release."""

import shutil
import stat
import zlib
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parent / "samples" / "saved-plan-v1"
CONFIGURATION = 'variable "v" { default = 1 }\nresource "terraform_data" "a" { input = var.v }'


def test_version_1_is_shown_and_applied(folder):
    shutil.copytree(SAMPLE, folder.path, dirs_exist_ok=True)
    plan = folder.json("show", "-json", "v1.plan")
    changes = {each["address"]: each for each in plan["resource_changes"]}
    assert {address: each["change"]["actions"] for address, each in changes.items()} == {
        "terraform_data.gone": ["delete"],
        "terraform_data.imported": ["no-op"],
        "terraform_data.moved": ["update"],
        "terraform_data.replaced": ["create", "delete"],
        'module.m["k"].terraform_data.inner': ["create"],
    }
    assert changes["terraform_data.moved"]["previous_address"] == "terraform_data.old"
    assert changes["terraform_data.moved"]["change"]["after_sensitive"]["input"] is True
    assert changes["terraform_data.replaced"]["change"]["replace_paths"] == [["triggers_replace"]]
    assert [each["reason"] for each in plan["deferred_changes"]] == ["instance_count_unknown"]
    assert "1 imported, 2 added, 1 changed, 2 destroyed" in folder.run("apply", "v1.plan").stdout
    assert folder.run("output", "-raw", "secret").stdout == "sample"


def test_it_is_private_and_lacks_ephemeral_values(folder):
    folder.write(CONFIGURATION + '\nvariable "token" { ephemeral = true }')
    folder.run("plan", "-out=saved", "-var=token=do-not-keep", "-var=v=do-keep")
    saved = folder.path / "saved"
    contents = zlib.decompress(saved.read_bytes().partition(b"\n")[2])
    assert b"do-keep" in contents
    assert b"do-not-keep" not in contents
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:-20], "damaged"),
        (lambda data: data.replace(b"plan 1\n", b"plan 2\n"), "newer release"),
        (lambda data: b"PK\x03\x04", "Terraform's and OpenTofu's plan files"),
        (lambda data: b"", "Not a saved plan"),
    ],
)
def test_a_file_that_is_no_whole_plan_is_refused(folder, damage, words):
    folder.write(CONFIGURATION).run("plan", "-out=saved")
    (folder.path / "saved").write_bytes(damage((folder.path / "saved").read_bytes()))
    assert words in folder.run("apply", "saved", status=1).stderr


def test_it_is_applied_only_where_it_was_made_and_with_its_own_variables(folder):
    folder.write(CONFIGURATION).run("-sandbox", "plan", "-out=rehearsal")
    assert "-sandbox" in folder.run("apply", "rehearsal", status=1).stderr
    folder.run("plan", "-out=real")
    assert "-sandbox" in folder.run("-sandbox", "apply", "real", status=1).stderr
    assert "another value of v" in folder.run("apply", "-var=v=2", "real", status=1).stderr
    folder.run("workspace", "new", "other")
    assert 'workspace "default"' in folder.run("apply", "real", status=1).stderr
