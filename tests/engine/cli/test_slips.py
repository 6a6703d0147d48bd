"""Mistakes on the command line that must lose nothing."""

import os
import re

import pytest

ONE = 'resource "terraform_data" "a" { count = 2 }\n'


@pytest.mark.parametrize("name", ["main.tf", "link", "prod.tfvars", "backend.hcl", "old.tfstate", "terraform.tfstate"])
def test_a_plan_is_not_saved_over_configuration_or_state(folder, name):
    folder.write(ONE).write("a = 1", "prod.tfvars").write("b = 1", "backend.hcl").write("{}", "old.tfstate")
    (folder.path / "link").symlink_to("main.tf")
    before = {each: each.read_bytes() for each in folder.path.iterdir()}
    assert "would overwrite" in folder.run("plan", f"-out={name}", status=1).stderr
    assert {each: each.read_bytes() for each in folder.path.iterdir()} == before


def test_a_plan_replaces_an_earlier_one_whatever_its_name(folder):
    folder.write(ONE).run("plan", "-out=plan.tfstate")
    folder.run("plan", "-out=plan.tfstate", "-target=terraform_data.a[0]")
    assert "1 added" in folder.run("apply", "plan.tfstate").stdout


@pytest.mark.parametrize("flags", [("-state=pipe",), ("-state-out=pipe",), ("-state-out=pipe", "-lock=false")])
def test_nothing_is_applied_to_a_state_that_is_not_a_file(folder, flags):
    os.mkfifo(folder.write(ONE).path / "pipe")
    done = folder.run("apply", "-auto-approve", *flags, status=1)
    assert "is a device or a pipe" in done.stderr and "Creating..." not in done.stdout
    assert sorted(os.listdir(folder.path)) == ["main.tf", "pipe"]
    assert (folder.path / "pipe").is_fifo()


def test_a_state_is_read_from_a_pipe_without_a_lock(folder):
    folder.write(ONE).run("apply", "-auto-approve", "-state=kept")
    state = (folder.path / "kept").read_text()
    folder.run("plan", "-lock=false", "-state=/dev/stdin", "-detailed-exitcode", stdin=state)


@pytest.mark.parametrize("command", ["plan", "apply -auto-approve -lock=false", "output -json"])
def test_a_state_on_a_share_that_is_not_mounted_is_not_taken_as_empty(folder, command):
    (folder.write(ONE).path / "terraform.tfstate").symlink_to("share/main.tfstate")
    assert "whose folder is gone" in folder.run(*command.split(), status=1).stderr
    assert not (folder.path / "share").exists()


def test_a_first_state_is_written_through_its_link(folder):
    (folder.write(ONE).path / "share").mkdir()
    (folder.path / "terraform.tfstate").symlink_to("share/main.tfstate")
    folder.run("apply", "-auto-approve")
    assert (folder.path / "terraform.tfstate").is_symlink()
    assert len(folder.run("state", "list", "-state=share/main.tfstate").stdout.split()) == 2


def nested(depth, block):
    """`block` has a %s for a value of this depth."""
    chain = "".join(f"  l{level + 1} = [local.l{level}]\n" for level in range(depth))
    return f"{block % f'local.l{depth}'}\nlocals {{\n  l0 = 1\n{chain}}}\n"


@pytest.mark.parametrize(
    ("block", "deepest"), [('output "o" { value = %s }', 512), ('resource "terraform_data" "a" { input = %s }', 511)]
)
def test_a_value_too_deep_to_store_stops_the_plan(folder, block, deepest):
    for depth in deepest + 1, 5000:
        refusal = folder.write(nested(depth, block)).run("plan", status=1).stderr
        assert "512 levels" in refusal and "on main.tf line 1," in refusal
    folder.write(nested(deepest, block)).run("apply", "-auto-approve")
    folder.run("plan", "-detailed-exitcode")


def test_a_misspelt_provider_is_not_left_to_its_driver(folder):
    folder.write('resource "google_tpu_v2_vm" "a" {}').environment["ENGINE_PLUGINS"] = "scaleway,gogle"
    assert 'No driver serves "gogle". Did you mean "google"?' in folder.run("validate", status=1).stderr


def test_init_warns_of_a_missing_cli_configuration(folder):
    folder.write(ONE).environment["TF_CLI_CONFIG_FILE"] = "absent.tfrc"
    assert "absent.tfrc doesn't exist" in folder.run("init").stdout


def test_a_backend_argument_holds_no_null_character(folder):
    folder.write('terraform {\n  backend "local" { path = "a\\u0000b" }\n}\n')
    assert '"path" can\'t hold a null character' in folder.run("init", status=1).stderr


@pytest.mark.parametrize("flag", ["target", "exclude"])
def test_an_address_that_matches_nothing_is_warned_of(folder, flag):
    folder.write(ONE, "pool/main.tf").write("""
        resource "terraform_data" "disk" { for_each = toset(["prod"]) }
        resource "terraform_data" "none" { count = 0 }
        module "pool" {
          source   = "./pool"
          for_each = toset(["gpu"])
        }""")
    right = ['terraform_data.disk["prod"]', "terraform_data.none", 'module.pool["gpu"].terraform_data.a[1]']
    wrong = ['terraform_data.disk["prd"]', "terraform_data.dsk", 'module.pool["cpu"]', "module.absent"]
    shown = folder.run("plan", *(f"-{flag}={address}" for address in right + wrong)).stdout
    assert re.findall(r"has a resource at (\S+)\.\s", shown) == wrong
    assert 'Did you mean "terraform_data.disk["prod"]"?' in shown and 'Did you mean "terraform_data.disk"?' in shown


def test_a_key_that_is_not_known_yet_is_not_warned_of(folder):
    folder.write(ONE + 'resource "terraform_data" "b" { count = length(terraform_data.a[0].id) }')
    shown = folder.run("plan", "-target=terraform_data.b[0]").stdout
    assert "Deferred" in shown and "Nothing to target" not in shown
