import json

import pytest

from engine.config import loader
from engine.config.model import ProviderName
from language.addresses import Resource
from language.diagnostics import EngineError


def load(folder, install=None, **variables):
    return loader.load(folder.path, folder.path / ".terraform", lambda module: variables, install)


def errors(folder, **variables):
    with pytest.raises(EngineError) as caught:
        load(folder, **variables)
    return [(str(each.span), each.summary) for each in caught.value.diagnostics]


def test_errors_in_different_files_blocks_and_modules_come_together(folder):
    folder.write("locals {\n  a = 1 +\n  b = 2\n  c = [1 2]\n}\n", "a.tf")
    folder.write('output "o" {}\nvariable "count" {}\nmodule "m" { source = "./m" }\n', "b.tf")
    folder.write("resorce {}\n", "m/main.tf")
    assert [place for place, _ in errors(folder)] == ["a.tf:2", "a.tf:4", "b.tf:1", "b.tf:2", "m/main.tf:1"]


def test_an_unmet_version_hides_the_errors_that_it_may_explain(folder):
    folder.write('terraform { required_version = ">= 9" }\nfuture "block" {}\n')
    assert errors(folder) == [("main.tf:1", "Unsupported version")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("terraform {\n  cloud {}\n}", "cloud"),
        ('terraform {\n  state_store "x" {}\n}', "state_store"),
        ('\naction "x" "y" {}', "action"),
        ('resource "a_b" "c" {\n  connection {}\n}', "connection"),
        ('resource "a_b" "c" {\n  provisioner "remote-exec" {}\n}', "remote-exec"),
        ('resource "a_b" "c" {\n  provisioner "file" {}\n}', "file"),
    ],
)
def test_what_is_unsupported_is_refused_by_name_and_line(folder, text, name):
    [(place, summary)] = errors(folder.write(text))
    assert place == "main.tf:2"
    assert f'"{name}"' in summary


def test_a_provider_may_have_an_argument_named_like_a_refused_block(folder):
    folder.write('resource "a_b" "c" { connection = "x" }')
    assert list(load(folder).root.resources[Resource("managed", "a_b", "c")].body.attributes) == ["connection"]


def test_a_module_that_calls_itself_is_refused_even_through_a_link(folder):
    folder.write('module "a" { source = "./a" }').write('module "b" { source = "./link" }', "a/main.tf")
    (folder.path / "a" / "link").symlink_to(folder.path)
    assert errors(folder) == [("a/main.tf:1", "Module calls itself")]


def test_calls_that_double_at_each_level_are_refused(folder, monkeypatch):
    monkeypatch.setattr(loader, "MAX_MODULE_CALLS", 500)
    folder.write('module "a" { source = "./0" }').write("", "40/main.tf")
    for level in range(40):
        folder.write("".join(f'module "{name}" {{ source = "../{level + 1}" }}\n' for name in "ab"), f"{level}/main.tf")
    assert [summary for _, summary in errors(folder)] == ["Too many module calls"]


def test_each_call_of_a_folder_works_out_its_own_sources(folder):
    folder.write("""
        variable "kind" {}
        module "one" {
          source = "./chooser"
          kind   = var.kind
        }
        module "two" {
          source = "./chooser"
          kind   = "b"
        }
    """)
    folder.write('variable "kind" {}\nmodule "chosen" { source = "../${var.kind}" }', "chooser/main.tf")
    folder.write("", "a/main.tf").write("", "b/main.tf")
    loaded = load(folder, kind="a")
    folders = {path: module.folder for path, module in loaded.modules.items()}
    assert (folders["one", "chosen"], folders["two", "chosen"]) == ("a", "b")
    again = loader.reload({name: source.text for name, source in loaded.sources.items()}, folders)
    assert {path: module.folder for path, module in again.modules.items()} == folders
    assert errors(folder) == [("main.tf:2", "No value for required variable")]


def test_a_source_may_come_from_a_long_chain_of_locals(folder):
    chain = "".join(f"l{number} = local.l{number + 1}\n" for number in range(3000))
    folder.write(f'locals {{\n{chain}l3000 = "./m"\n}}\nmodule "m" {{ source = local.l0 }}').write("", "m/main.tf")
    assert load(folder).root.calls["m"].source == "./m"


def test_remote_modules_come_from_the_manifest_while_it_matches_the_call(folder):
    call = 'module "m" {{\n  source  = "{}"\n  version = "{}"\n}}'
    folder.write(call.format("acme/net/aws", "~> 1.2"))
    assert errors(folder) == [("main.tf:1", "Module is not installed")]
    record = {"Key": "m", "Source": "registry.opentofu.org/acme/net/aws", "Version": "1.4.0", "Dir": ".terraform/m"}
    folder.write(json.dumps({"Modules": [record]}), ".terraform/modules/modules.json")
    folder.write('module "inner" { source = "./inner" }', ".terraform/m/main.tf").write("", ".terraform/m/inner/a.tf")
    assert load(folder).modules["m", "inner"].folder == ".terraform/m/inner"
    for changed in (call.format("acme/net/aws", "~> 2.0"), call.format("acme/other/aws", "~> 1.2")):
        assert errors(folder.write(changed)) == [("main.tf:2", "Module source or version has changed")]


def test_settings_load_though_a_resource_is_broken(folder):
    folder.write('terraform {\n  backend "local" {}\n}\nresource "only_one_label" {}\n').write("oops {", "other.tf")
    assert loader.load_settings(folder.path).backend.labels == ("local",)


def test_a_broken_backend_block_is_never_taken_for_no_backend(folder):
    with pytest.raises(EngineError):
        loader.load_settings(folder.write('terraform {\n  backend "s3" {\n').path)


def test_every_provider_that_is_mentioned_has_a_requirement(folder):
    folder.write("""
        provider "null" {
          alias   = "old"
          version = "~> 3.0"
        }
        resource "null_resource" "a" { provider = null.old }
        resource "terraform_data" "b" {}
    """)
    root = load(folder).root
    assert {name: (str(each.source), each.version) for name, each in root.requirements.items()} == {
        "null": ("registry.terraform.io/hashicorp/null", "~> 3.0"),
        "terraform": ("terraform.io/builtin/terraform", ""),
    }
    assert root.resources[Resource("managed", "null_resource", "a")].provider.name == ProviderName("null", "old")


def test_a_removed_block_that_does_not_say_keeps_its_objects(folder):
    loaded = load(folder.write("removed { from = terraform_data.a }"))
    assert loaded.root.removed[0].destroy is False
    assert [str(each.span) for each in loaded.warnings] == ["main.tf:1"]


def test_a_file_that_is_not_utf8_is_named_with_the_line(folder):
    (folder.path / "main.tf").write_bytes("locals {}\n# café\n".encode("latin-1"))
    assert errors(folder) == [("main.tf:2", "File is not UTF-8")]
