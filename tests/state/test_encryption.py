import json
import zlib

import pytest

from tests.support.tools import reference

SECRET = "a-very-secret-value"
RESOURCES = """
variable "secret" { sensitive = true }
resource "terraform_data" "a" { input = var.secret }
"""
CLEAR = 'method "unencrypted" "clear" {}\n'


def method(name, passphrase="correct horse battery staple"):
    return f"""
        key_provider "pbkdf2" "{name}" {{
          passphrase = "{passphrase}"
          iterations = 200000
        }}
        method "aes_gcm" "{name}" {{ keys = key_provider.pbkdf2.{name} }}
    """


def target(first, fallback=None, kind="state"):
    inner = f"fallback {{ method = method.{fallback} }}" if fallback else ""
    return f"{kind} {{\nmethod = method.{first}\n{inner}\n}}\n"


def configuration(encryption):
    return f"terraform {{\nencryption {{\n{encryption}\n}}\n}}\n{RESOURCES}"


@pytest.fixture(autouse=True)
def secret(folder):
    folder.environment["TF_VAR_secret"] = SECRET


def files_with_the_secret(folder):
    def readable(data):
        body = data.partition(b"\n")[2]
        return data + (zlib.decompress(body) if body.startswith(b"x\x01") else b"")

    paths = [path for path in folder.path.rglob("*") if path.is_file()]
    return [path.name for path in paths if SECRET.encode() in readable(path.read_bytes())]


CHAINED = """
    key_provider "pbkdf2" "root" {
      passphrase    = "é, and sixteen more characters"
      iterations    = 200000
      hash_function = "sha256"
    }
    key_provider "pbkdf2" "k" {
      chain                    = key_provider.pbkdf2.root
      iterations               = 200001
      key_length               = 16
      salt_length              = 8
      encrypted_metadata_alias = "shared"
    }
    method "aes_gcm" "k" {
      keys = key_provider.pbkdf2.k
      aad  = [1, 2, 255]
    }
"""


@pytest.mark.parametrize("keys", [method("k"), CHAINED], ids=["plain", "chained"])
def test_opentofu_reads_ours_and_we_read_its(folder, keys):
    tofu = reference("tofu")
    folder.write(configuration(keys + target("aes_gcm.k"))).run("apply", "-auto-approve")
    folder.run("plan", "-detailed-exitcode", tool=tofu)
    folder.run("apply", "-auto-approve", "-var=secret=other", tool=tofu)
    folder.run("plan", "-detailed-exitcode", "-var=secret=other")
    assert "encrypted_data" in json.loads((folder.path / "terraform.tfstate").read_text())


def test_turning_it_on_leaves_no_secret_in_clear_even_after_a_kill(folder):
    folder.write(RESOURCES).run("apply", "-auto-approve")
    assert len(files_with_the_secret(folder)) == 2
    assert (
        "Not encrypted" in folder.write(configuration(method("k") + target("aes_gcm.k"))).run("plan", status=1).stderr
    )
    folder.write(configuration(method("k") + CLEAR + target("aes_gcm.k", "unencrypted.clear")))
    folder.run("apply", "-auto-approve")
    assert files_with_the_secret(folder) == []
    folder.write(configuration(method("k") + target("aes_gcm.k")))
    killer = (
        'resource "terraform_data" "b" {\ninput = var.secret\nprovisioner "local-exec" { command = "kill -9 $PPID" }\n}'
    )
    folder.write(killer, "more.tf").run("plan", "-out=saved")
    folder.run("apply", "saved", status=-9)
    assert (folder.path / "terraform.tfstate.journal").exists()
    assert files_with_the_secret(folder) == []
    assert b"terraform_data" not in (folder.path / "saved").read_bytes()
    assert "terraform_data.b" in folder.run("state", "diff", "1").stdout


def test_a_key_is_rotated_through_a_fallback_and_a_wrong_one_changes_nothing(folder):
    old, new = method("old"), method("new", "another long passphrase")
    folder.write(configuration(old + target("aes_gcm.old"))).run("apply", "-auto-approve")
    before = (folder.path / "terraform.tfstate").read_bytes()
    for text, message in (configuration(new + target("aes_gcm.new")), "Decryption failed"), (RESOURCES, "no key"):
        assert message in folder.write(text).run("apply", "-auto-approve", status=1).stderr
    assert (folder.path / "terraform.tfstate").read_bytes() == before
    folder.write(configuration(old + new + target("aes_gcm.new", "aes_gcm.old"))).run("apply", "-auto-approve")
    folder.write(configuration(new + target("aes_gcm.new"))).run("state", "rollback", "1", "-auto-approve")


def test_the_environment_is_laid_over_the_block(folder):
    folder.write(configuration("state { enforced = true }"))
    assert "enforced" in folder.run("apply", "-auto-approve", status=1).stderr
    folder.environment["TF_ENCRYPTION"] = method("k") + target("aes_gcm.k")
    folder.run("apply", "-auto-approve")
    folder.environment["TF_ENCRYPTION"] = json.dumps(
        {
            "key_provider": {"pbkdf2": {"k": {"passphrase": "correct horse battery staple"}}},
            "method": {"aes_gcm": {"k": {"keys": "${key_provider.pbkdf2.k}"}}},
            "state": {"method": "${method.aes_gcm.k}"},
        }
    )
    assert SECRET in folder.run("state", "pull").stdout
    assert files_with_the_secret(folder) == []


def test_an_encrypted_remote_state_is_read_with_its_own_key(folder):
    folder.write(configuration(method("k") + target("aes_gcm.k")) + 'output "o" { value = 7 }', "a/main.tf")
    folder.run("-chdir=a", "apply", "-auto-approve")
    sources = f"remote_state_data_sources {{\n{target('aes_gcm.k', kind='default')}}}"
    folder.write(
        configuration(method("k") + sources)
        + 'data "terraform_remote_state" "a" {\nbackend = "local"\nconfig = { path = "a/terraform.tfstate" }\n}\n'
        + 'output "found" { value = data.terraform_remote_state.a.outputs.o }'
    )
    assert "found = 7" in folder.run("plan").stdout


@pytest.mark.parametrize(
    ("encryption", "message"),
    [
        (method("k", "tooshort"), "length >= 16"),
        ('key_provider "aws_kms" "k" {}', '"aws_kms" key provider'),
        ('method "external" "k" {}', '"external" method'),
        (method("k") + target("aes_gcm.j"), 'Did you mean "method.aes_gcm.k"'),
        ('key_provider "pbkdf2" "k" { chain = key_provider.pbkdf2.k }', "chained to itself"),
        (method("k") + "stat {}", 'Did you mean "state"'),
    ],
    ids=["short", "kms", "external", "misspelt", "cycle", "block"],
)
def test_mistakes_are_refused_by_line_without_the_passphrase(folder, encryption, message):
    refusal = folder.write(configuration(encryption)).run("plan", status=1).stderr
    assert message in refusal
    assert "main.tf line" in refusal
    assert "tooshort" not in refusal
