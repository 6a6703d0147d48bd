import json
import os
import re
import shutil
import subprocess
from contextlib import suppress

import pytest

from engine.install.installed import this_platform
from engine.install.lockfile import NAME, read_locks
from tests.support.folder import ENGINE
from tests.support.registry import zipped
from tests.support.tools import reference

HERE = this_platform()


def require(folder, **providers):
    """Each is `SOURCE` or `SOURCE CONSTRAINTS`."""
    entries = [(name, *text.partition(" ")[::2]) for name, text in providers.items()]
    lines = [
        f'{name} = {{ source = "{source}", version = "{version or ">= 0"}" }}' for name, source, version in entries
    ]
    folder.write("terraform {\nrequired_providers {\n" + "\n".join(lines) + "\n}\n}\n")


def locked(folder):
    return {source.type: str(lock.version) for source, lock in read_locks(str(folder.path)).items()}


def installed(folder):
    return sorted(each.name for each in folder.path.glob(f".terraform/providers/*/*/*/*/{HERE}/terraform-*"))


def test_versions_are_chosen_locked_kept_and_upgraded(engine, folder, registry, signer):
    for version in "1.9.0", "1.10.0", "1.11.0-beta", "2.0.0":
        registry.publish("acme/a", version)
    registry.publish("acme/a", "1.12.0", protocol="4.0")
    require(folder, a=f"{registry.host}/acme/a ~> 1.2")
    assert f"v1.10.0 (signed, key ID {signer.fingerprint('publisher')[-16:]})" in engine("init")
    assert os.access(next(folder.path.rglob("terraform-provider-a_v1.10.0")), os.X_OK)
    registry.publish("acme/a", "1.13.0")
    registry.requests.clear()
    assert "already installed" in engine("init", "-lockfile=readonly")
    assert not registry.requests
    shutil.rmtree(folder.path / ".terraform")
    engine("init")
    assert installed(folder) == ["terraform-provider-a_v1.10.0"]
    engine("init", "-upgrade")
    assert locked(folder) == {"a": "1.13.0"}
    require(folder, a=f"{registry.host}/acme/a 1.11.0-beta")
    assert "init -upgrade" in engine("init", status=1)
    engine("init", "-upgrade")
    assert locked(folder) == {"a": "1.11.0-beta"}
    require(folder, a=f"{registry.host}/acme/a > 3")
    assert "fits > 3.0.0" in engine("init", "-upgrade", status=1)
    require(folder)
    assert "readonly forbids" in engine("init", "-lockfile=readonly", status=1)
    engine("init")
    assert locked(folder) == {}


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_the_references_write_and_accept_the_same_lock_file(engine, folder, registry, tool):
    registry.publish("acme/a", "1.2.0", ["darwin_arm64", "windows_amd64"])
    require(folder, a=f"{registry.host}/acme/a < 4,>=1.1, ~> 1,!=1.3, <=1.2.0, > 1, 1.2")
    engine("init")
    ours = (folder.path / NAME).read_text()
    shutil.rmtree(folder.path / ".terraform")
    folder.run("init", "-lockfile=readonly", tool=reference(tool))
    assert "already installed" in engine("init")
    (folder.path / NAME).unlink()
    shutil.rmtree(folder.path / ".terraform")
    folder.run("init", tool=reference(tool))
    assert (folder.path / NAME).read_text().partition("provider ")[2] == ours.partition("provider ")[2]


def swap_archive(registry, answer):
    registry.pages[answer["download_url"]] = zipped({"terraform-provider-b": "other"})


def sign_by_stranger(registry, answer):
    signature = registry.signer.sign("stranger", registry.pages[answer["shasums_url"]])
    registry.pages[answer["shasums_signature_url"]] = signature


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (swap_archive, "matches none of the checksums"),
        (sign_by_stranger, "not signed by any key"),
        (lambda registry, answer: answer.update(shasum="0" * 64), "not the one in its publisher's list"),
        (lambda registry, answer: answer.update(signing_keys={}), "no key"),
        (lambda registry, answer: answer.pop("shasums_url"), "Invalid answer from a registry"),
        (lambda registry, answer: registry.pages.pop(answer["download_url"]), "404"),
    ],
)
def test_one_bad_package_installs_nothing(engine, folder, registry, spoil, said):
    registry.publish("acme/a", "1.0.0")
    spoil(registry, registry.publish("acme/b", "1.0.0"))
    require(folder, a=f"{registry.host}/acme/a", b=f"{registry.host}/acme/b")
    assert said in engine("init", status=1)
    assert [each.name for each in folder.path.rglob("*") if each.is_file()] == ["main.tf"]


def test_the_lock_file_outranks_the_registry_and_what_is_installed(engine, folder, registry):
    registry.publish("acme/a", "1.0.0")
    require(folder, a=f"{registry.host}/acme/a")
    engine("init")
    program = next(folder.path.rglob("terraform-provider-a_*"))
    program.write_text("#!/bin/sh\ntouch ran\n")
    assert "was not started" in engine("providers", "schema", "-json", status=1)
    assert not (folder.path / "ran").exists()
    assert "Installed" in engine("init")
    assert "touch" not in program.read_text()
    (folder.path / NAME).write_text(re.sub(r"(h1|zh):", r"\1:A", (folder.path / NAME).read_text()))
    for words in ["init"], ["init", "-upgrade"]:
        assert f"checksums in {NAME}" in engine(*words, status=1)


def test_the_public_registry_is_opentofus_unless_the_address_or_lock_file_says(engine, folder, registry, cli_config):
    hosts = {"registry.opentofu.org": "p", "registry.terraform.io": "none"}
    block = 'host "{}" {{ services = {{ "providers.v1" = "{}/{}/" }} }}\n'
    cli_config.write_text("".join(block.format(host, registry.url, path) for host, path in hosts.items()))
    registry.publish("acme/a", "1.0.0").update(signing_keys=None)
    require(folder, a="acme/a")
    assert "unsigned" in engine("init")
    assert 'provider "registry.opentofu.org/acme/a"' in (folder.path / NAME).read_text()
    require(folder, a="registry.terraform.io/acme/a")
    assert "is not in registry.terraform.io" in engine("init", status=1)
    require(folder, a="acme/a")
    (folder.path / NAME).write_text('\ufeffprovider "registry.terraform.io/acme/a" {\r\n  version = "1.0.0"\r\n}')
    assert "is not in registry.terraform.io" in engine("init", status=1)


def test_tokens_go_to_the_registry_but_not_with_downloads(engine, folder, registry, cli_config, monkeypatch, tmp_path):
    registry.publish("acme/a", "1.0.0")
    require(folder, a=f"{registry.host}/acme/a")
    helper = tmp_path / "home/.terraform.d/plugins/terraform-credentials-vault"
    helper.parent.mkdir(parents=True)
    helper.write_text('#!/bin/sh\necho "{\\"token\\": \\"$1-$2\\"}"\n')
    helper.chmod(0o755)

    def tokens():
        registry.requests.clear()
        engine("providers", "lock")
        assert {token for path, token in registry.requests if path.startswith("/files")} == {None}
        return {token for path, token in registry.requests if not path.startswith("/files")}

    cli_config.write_text('credentials_helper "vault" { args = ["from"] }\n')
    assert tokens() == {"Bearer from-get"}
    cli_config.write_text(cli_config.read_text() + f'credentials "{registry.host}" {{ token = "block" }}')
    assert tokens() == {"Bearer block"}
    monkeypatch.setenv("TF_TOKEN_" + registry.host.replace(".", "_"), "variable")
    assert tokens() == {"Bearer variable"}
    registry.pages["/p/acme/a/versions"] = [(401, {}, b"")]
    assert "Check the token in TF_TOKEN_127_0_0_1" in engine("init", status=1)


def test_passing_failures_are_retried_and_plain_http_is_refused(engine, folder, registry):
    answer = registry.publish("acme/a", "1.0.0")
    archive = registry.pages[answer["download_url"]]
    registry.pages[answer["download_url"]] = [(200, {"Content-Length": 9999}, archive[:50]), (200, {}, archive)]
    require(folder, a=f"{registry.host}/acme/a")
    engine("init")
    assert len(registry.downloads()) == 2
    registry.pages["/p/acme/a/versions"] = [(302, {"Location": f"http://{registry.host}/"}, b"")]
    assert "redirects to plain HTTP" in engine("init", "-upgrade", status=1)


def test_the_shared_cache_is_used_once_the_lock_file_vouches(engine, folder, registry, cli_config, tmp_path):
    cli_config.write_text('plugin_cache_dir = "$HOME/plugins"')
    registry.publish("acme/a", "1.0.0")
    require(folder, a=f"{registry.host}/acme/a")
    engine("init")
    shutil.rmtree(folder.path / ".terraform")
    assert "from the shared cache" in engine("init")
    assert (len(registry.downloads()), installed(folder)) == (1, ["terraform-provider-a_v1.0.0"])
    cached = next((tmp_path / "home/plugins").rglob("terraform-provider-a_*"))
    cached.write_text("damaged")
    engine("init")
    assert (len(registry.downloads()), cached.read_text()[:2]) == (2, "#!")


def test_a_mirror_serves_from_a_folder_and_over_the_network(engine, folder, registry, cli_config, tmp_path):
    registry.publish("acme/a", "1.0.0", ["darwin_arm64"])
    require(folder, a=f"{registry.host}/acme/a")
    mirror = tmp_path / "mirror"
    engine("providers", "mirror", mirror)
    engine("providers", "mirror", "-platform=darwin_arm64", mirror)
    folder.run(
        "providers",
        "mirror",
        "-platform=darwin_arm64",
        f"-platform={HERE}",
        tmp_path / "theirs",
        tool=reference("terraform"),
    )
    ours, theirs = (
        json.loads(next(each.rglob("1.0.0.json")).read_text())["archives"] for each in (mirror, tmp_path / "theirs")
    )
    assert {each: ours[each] | {"hashes": ours[each]["hashes"][:1]} for each in ours} == theirs
    registry.pages = {
        f"/n/{each.relative_to(mirror)}": each.read_bytes() for each in mirror.rglob("*") if each.is_file()
    }
    for method in f'filesystem_mirror {{ path = "{mirror}" }}', f'network_mirror {{ url = "{registry.url}/n/" }}':
        cli_config.write_text(f'provider_installation {{\n{method}\ndirect {{ exclude = ["*/acme/*"] }}\n}}')
        shutil.rmtree(folder.path / ".terraform", ignore_errors=True)
        engine("init")
        assert installed(folder) == ["terraform-provider-a_v1.0.0"]
    engine("providers", "lock", f"-fs-mirror={mirror}", "-platform=darwin_arm64")
    assert next(iter(read_locks(".").values())).hashes == {each["hashes"][0] for each in theirs.values()}
    assert "no package for plan9_arm" in engine(
        "providers", "lock", f"-fs-mirror={mirror}", "-platform=plan9_arm", status=1
    )
    assert "Invalid platform" in engine("providers", "lock", "-platform=../x", status=1)
    (folder.path / NAME).unlink()
    registry.pages |= {path: zipped({"terraform-provider-a": ""}) for path in registry.pages if path.endswith(".zip")}
    assert "that its origin gives" in engine("init", status=1)


def test_a_provider_in_a_plugin_folder_is_never_downloaded(engine, folder, registry):
    registry.publish("acme/a", "2.0.0")
    require(folder, a=f"{registry.host}/acme/a")
    folder.write("", f"terraform.d/plugins/{registry.host}/acme/a/1.0.0/{HERE}/terraform-provider-a")
    lines = [json.loads(line) for line in folder.run("init", "-json").stdout.splitlines()]
    assert any("acme/a v1.0.0" in line["@message"] for line in lines)
    assert not registry.requests


@pytest.mark.parametrize(
    "text",
    [
        'provider "a/b" {}',
        'provider "a/b" { version = "new" }',
        'provider "a/b" { version = 1 }',
        'provider { version = "1.0.0" }',
        'provider "a/b/c/d" { version = "1.0.0" }',
        'provider "a/b" { hash = [] }',
        'provider "a/b" {',
    ],
)
def test_a_bad_lock_file_is_reported_and_kept(engine, folder, text):
    folder.write(text, NAME)
    assert f"on {NAME} line 1" in engine("init", status=1)
    assert (folder.path / NAME).read_text() == text


def test_a_terminal_gets_a_bar_for_each_download(folder, registry, monkeypatch):
    registry.publish("acme/a", "1.0.0"), registry.publish("acme/b", "1.0.0")
    require(folder, a=f"{registry.host}/acme/a", b=f"{registry.host}/acme/b")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "150")
    ours, theirs = os.openpty()
    shown = b""
    with subprocess.Popen([ENGINE, "init"], stdout=theirs) as process, open(ours, "rb", 0) as screen, suppress(OSError):
        os.close(theirs)
        while more := screen.read(4096):
            shown += more
    assert process.returncode == 0
    assert all(re.search(rf"acme/{name} v1.0.0 for {HERE} \S*━", shown.decode()) for name in "ab")
