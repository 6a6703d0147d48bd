import hashlib
import io
import json
import shutil
import subprocess
import tarfile

import pytest

from engine.install.module_sources import parse_source
from tests.support.registry import zipped
from tests.support.tools import program, reference


def call(folder, source, version="", name="m"):
    version = f'version = "{version}"' if version else ""
    folder.write(f'module "{name}" {{\nsource = "{source}"\n{version}\n}}\n', f"{name}.tf")


def records(folder):
    manifest = json.loads((folder.path / ".terraform/modules/modules.json").read_text())
    return {each["Key"]: each for each in manifest["Modules"]}


def text_of(folder, key="m"):
    return (folder.path / records(folder)[key]["Dir"] / "main.tf").read_text()


@pytest.fixture
def repository(tmp_path, cli_config, monkeypatch):
    """It stands in for github.com/acme/mod too. Its `sub` says "# one" at the tag v1, and "# two" after."""
    path = tmp_path / "mod.git"

    def git(*words):
        command = [program("git"), "-C", path, "-c", "user.name=a", "-c", "user.email=a@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    for name, text in {"main.tf": 'module "inner" { source = "./sub" }', "sub/main.tf": "# one"}.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(text)
    git("init"), git("add", "."), git("commit", "-m", "one"), git("tag", "v1")
    (path / "sub/main.tf").write_text("# two")
    git("commit", "-am", "two")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.file://{tmp_path}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/acme/")
    return path, git("rev-parse", "v1")


def test_git_sources(engine, folder, repository):
    path, commit = repository
    for source, text in {
        f"git::file://{path}//sub": "# two",
        f"git::file://{path}//sub?ref=v1": "# one",
        "github.com/acme/mod/sub": "# two",
        f"github.com/acme/mod//sub?ref={commit[:10]}": "# one",
        "git::https://github.com/acme/mod.git//sub?depth=1&ref=v1": "# one",
    }.items():
        call(folder, source)
        engine("get")
        assert text_of(folder) == text
    call(folder, "github.com/acme/mod?ref=v9")
    assert "on m.tf line 2" in engine("get", status=1)
    assert text_of(folder) == "# one"


def test_the_references_and_we_accept_each_others_modules(engine, folder, repository, registry):
    registry.pages["/m/acme/net/aws/versions"] = {"modules": [{"versions": [{"version": "1.0.0"}]}]}
    registry.pages["/m/acme/net/aws/1.0.0/download"] = [(204, {"X-Terraform-Get": "github.com/acme/mod?ref=v1"}, b"")]
    call(folder, "github.com/acme/mod?ref=v1", name="a")
    call(folder, f"{registry.host}/acme/net/aws//sub", "~> 1.0", name="b")
    call(folder, "./local/", name="c")
    folder.write("", "local/main.tf")
    engine("init")
    ours = records(folder)
    for tool in "terraform", "tofu":
        folder.run("validate", tool=reference(tool))
    shutil.rmtree(folder.path / ".terraform")
    folder.run("init", tool=reference("terraform"))
    assert records(folder) == ours
    assert "Installed" not in engine("init")
    engine("validate")


def test_registry_versions_are_kept_until_an_upgrade(engine, folder, registry):
    listed = registry.pages["/m/acme/net/aws/versions"] = {"modules": [{"versions": []}]}

    def publish(version):
        listed["modules"][0]["versions"].append({"version": version})
        registry.pages[f"/m/acme/net/aws/{version}/download"] = {"location": f"/{version}.zip//*"}
        registry.pages[f"/{version}.zip"] = zipped({"net-1/main.tf": f"# {version}"})

    publish("1.0.0"), publish("v1.1.0"), publish("1.2.0-rc1"), publish("2.0.0")
    for name in "m", "n":
        call(folder, f"{registry.host}/acme/net/aws", "< 2", name)
    engine("init")
    assert (text_of(folder), text_of(folder, "n"), registry.downloads()) == ("# v1.1.0", "# v1.1.0", ["/v1.1.0.zip"])
    publish("1.3.0")
    engine("init")
    assert text_of(folder) == "# v1.1.0"
    engine("init", "-upgrade")
    assert text_of(folder) == "# 1.3.0"
    call(folder, f"{registry.host}/acme/net/aws", "> 5")
    assert "has changed" in engine("init", "-get=false", status=1)
    assert "No version of acme/net/aws fits > 5" in engine("init", status=1)
    call(folder, f"{registry.host}/acme/other/aws")
    assert "has no module acme/other/aws" in engine("init", status=1)


def test_archives_and_pages_that_point_to_them(engine, folder, registry):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("./main.tf")
        member.size = 5
        archive.addfile(member, io.BytesIO(b"# tar"))
    data = zipped({"main.tf": "# zip", "sub/main.tf": "# sub"})
    registry.pages |= {
        "/a.zip": data,
        "/blob": data,
        "/a.tar.gz": [(200, {"Content-Encoding": "gzip"}, buffer.getvalue())],
        "/header": [(200, {"X-Terraform-Get": "./a.zip//sub"}, b"")],
        "/page": f'<html><meta name="terraform-get" content="{registry.url}/a.zip"></html>'.encode(),
    }
    checksum = hashlib.sha256(data).hexdigest()
    for source, text in {
        f"a.zip?checksum=sha256:{checksum}": "# zip",
        "blob//sub?archive=zip&sig=a%2Bb": "# sub",
        "a.tar.gz": "# tar",
        "header": "# sub",
        "page//sub": "# sub",
    }.items():
        call(folder, f"{registry.url}/{source}")
        assert "a%2Bb" not in engine("get")
        assert text_of(folder) == text
    assert ("/blob?sig=a%2Bb", None) in registry.requests


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("URL/a.zip?checksum=sha256:" + "0" * 64, "Checksum mismatch"),
        ("URL/a.zip//none", "Module not found"),
        ("URL/a.zip//../..", "outside its package"),
        ("URL/out.zip", "leads out of the package"),
        ("URL/loop", "after 10 redirections"),
        ("URL/local", "points to a file on this machine"),
        ("URL/a?archive=rar", "Unsupported archive"),
        ("hg::URL/a", '"hg" sources are not supported'),
        ("git::file:///none?ref=--help", 'must not start with "-"'),
        ("git::ssh://-v/none", 'must not start with "-"'),
        ("git::file:///none?depth=--help", "not a number"),
        ("git::other://none", "Its scheme must be"),
        ("git::--help", "Invalid module source"),
    ],
)
def test_bad_sources_are_refused_at_their_line(engine, folder, registry, tmp_path, source, said):
    registry.pages |= {
        "/a.zip": zipped({"main.tf": ""}),
        "/out.zip": zipped({"main.tf": '\nmodule "x" { source = "../../../local" }'}),
        "/loop": [(200, {"X-Terraform-Get": "/loop"}, b"")],
        "/local": [(200, {"X-Terraform-Get": f"file://{tmp_path}"}, b"")],
    }
    folder.write("", "local/main.tf")
    call(folder, source.replace("URL", registry.url))
    printed = engine("init", status=1)
    assert said in printed
    assert ".tf line 2" in printed


def test_from_module_fills_only_an_empty_folder(engine, folder, repository):
    engine("init", "-from-module=github.com/acme/mod?ref=v1")
    assert text_of(folder, "inner") == "# one"
    assert "not empty" in engine("init", "-from-module=github.com/acme/mod", status=1)


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("acme/net/aws//a/./b/", "registry.terraform.io/acme/net/aws//a/b"),
        ("git@example.com:acme/mod.git//a?ref=v1", "git::ssh://git@example.com/acme/mod.git//a?ref=v1"),
        ("git::me@example.com:mod.git", "git::ssh://me@example.com/mod.git"),
        ("git::https://example.com:8443/mod.git", "git::https://example.com:8443/mod.git"),
        ("bitbucket.org/acme/mod", "git::https://bitbucket.org/acme/mod.git"),
        ("/srv/mod", "file:///srv/mod"),
    ],
)
def test_shorthand_is_spelled_out(written, recorded):
    assert str(parse_source(written)) == recorded


def test_get_update_follows_a_branch(engine, folder, repository):
    call(folder, "github.com/acme/mod//sub")
    engine("get")
    (folder.path / records(folder)["m"]["Dir"] / "main.tf").write_text("# edited")
    engine("get", "-update")
    assert text_of(folder) == "# two"


def test_init_can_leave_the_backend_alone(engine, folder, registry, repository):
    folder.write(f'terraform {{\n  backend "http" {{\n    address = "{registry.url}/state"\n  }}\n}}')
    call(folder, "github.com/acme/mod//sub")
    engine("init", "-backend=false")
    assert (text_of(folder), registry.requests) == ("# two", [])
