"""The summary that ends a plan, and `engine why`."""

import re
import shutil

import pytest

from tests.support.tools import ROOT

CLUSTERS = """\
variable "cni" { default = { a = "cilium", b = "cilium" } }
variable "zone" { default = { a = "one", b = "one" } }
resource "terraform_data" "cluster" {
  for_each         = var.cni
  triggers_replace = each.value
}
locals { ids = { for name, cluster in terraform_data.cluster : name => cluster.id } }
module "pool" {
  source   = "./pool"
  for_each = local.ids
  cluster  = each.value
  zone     = var.zone[each.key]
}
resource "terraform_data" "app" { triggers_replace = module.pool["a"].id }
output "app" { value = terraform_data.app.id }
"""
POOL = """\
variable "cluster" {}
variable "zone" {}
resource "terraform_data" "this" {
  triggers_replace = [var.cluster, var.zone]
}
output "id" { value = terraform_data.this.id }
"""
CNI_OF_A = 'cni={a="calico",b="cilium"}'


def summary(folder, *arguments):
    return folder.run(*arguments).stdout.partition("\nSummary:\n")[2]


@pytest.fixture
def clusters(folder):
    folder.write(CLUSTERS.replace("{ default", "{\n type = map(string)\n default").replace('" } }\n', '" }\n}\n'))
    folder.write(POOL, "pool/main.tf").run("apply", "-auto-approve")
    return folder


def test_replacements_are_grouped_under_their_root_causes(clusters):
    assert summary(clusters, "plan", "-var", CNI_OF_A, "-var", 'zone={a="one",b="two"}') == (
        "  Replace (3)\n"
        '    Root cause: triggers_replace of terraform_data.cluster["a"] goes from "cilium" to "calico" at main.tf:11\n'
        '      terraform_data.cluster["a"], because its triggers_replace changes\n'
        '      terraform_data.app, because its triggers_replace changes, because module.pool["a"].terraform_data.this'
        " is replaced\n"
        '      module.pool["a"].terraform_data.this, because its triggers_replace[0] changes, because'
        ' terraform_data.cluster["a"] is replaced\n'
        "  Replace (1)\n"
        '    Root cause: triggers_replace[1] of module.pool["b"].terraform_data.this goes from "one" to "two"'
        " at pool/main.tf:4\n"
        '      module.pool["b"].terraform_data.this, because its triggers_replace[1] changes\n'
    )


def test_why_tells_the_whole_chain_and_the_dependents(clusters):
    assert clusters.run("why", "-var", CNI_OF_A, 'module.pool["a"].terraform_data.this').stdout == (
        'module.pool["a"].terraform_data.this is replaced\n'
        "  because its triggers_replace[0] changes at pool/main.tf:4\n"
        '    because terraform_data.cluster["a"] is replaced\n'
        '      because its triggers_replace goes from "cilium" to "calico" at main.tf:11\n'
        "\nWhat depends on it:\n  terraform_data.app is replaced\n  output.app\n"
    )
    assert clusters.run("why", "terraform_data.app").stdout.startswith("terraform_data.app stays as it is.")
    assert 'Did you mean "terraform_data.app"' in clusters.run("why", "terraform_data.ap", status=1).stderr


def test_reasons_that_are_not_arguments(folder):
    folder.write("""
        variable "n" { default = 1 }
        resource "terraform_data" "a" {}
        resource "terraform_data" "b" {}
        resource "terraform_data" "revision" { input = var.n }
        resource "terraform_data" "c" {
          lifecycle { replace_triggered_by = [terraform_data.revision] }
        }""").run("apply", "-auto-approve")
    folder.run("taint", "terraform_data.a")
    assert re.findall("Root cause: (.*)", summary(folder, "plan", "-replace=terraform_data.b", "-var=n=2")) == [
        "terraform_data.a is replaced, as it is tainted",
        "terraform_data.b is replaced, as -replace asks for it",
        'input of terraform_data.revision goes from 1 to "2" at main.tf:5',
    ]


def test_many_changes_are_grouped_with_destructive_ones_first(folder):
    text = """
        resource "terraform_data" "new" { count = %d }
        resource "terraform_data" "old" {
          count = %d
          input = "old"
        }
        resource "terraform_data" "swapped" {
          count            = 30
          triggers_replace = %d
        }"""
    folder.write(text % (0, 40, 1)).run("apply", "-auto-approve")
    assert summary(folder.write(text % (20, 0, 2)), "plan") == (
        "  Destroy (40)\n    terraform_data.old[*] (40), because count is lower\n"
        "  Replace (30)\n    Root cause: triggers_replace of terraform_data.swapped[*] goes from 1 to 2 at main.tf:9\n"
        "      terraform_data.swapped[*] (30), because its triggers_replace changes\n"
        "  Create (20)\n    terraform_data.new[*] (20)\n"
    )


def test_a_chain_deeper_than_the_stack_has_one_root(folder):
    chain = [
        f'resource "terraform_data" "r{n + 1}" {{ triggers_replace = terraform_data.r{n}.id }}' for n in range(600)
    ]
    folder.write("\n".join(['resource "terraform_data" "r0" {}', *chain])).run("apply", "-auto-approve")
    text = summary(folder, "plan", "-replace=terraform_data.r0")
    assert text.startswith("  Replace (601)\n    Root cause: terraform_data.r0 is replaced, as -replace asks for it\n")
    assert text.count("\n") < 30


def test_cni_is_the_one_root_cause_in_the_kapsule_example(folder):
    shutil.copytree(ROOT / "examples" / "kapsule", folder.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    folder.run("-sandbox", "apply", "-auto-approve")
    source = (folder.path / "main.tf").read_text()
    line = source[: re.search(r"cni +=", source).start()].count("\n") + 1
    folder.write(source.replace('"cilium"', '"calico"'))
    text = summary(folder, "-sandbox", "plan", "-out=plan")
    changes = folder.json("-sandbox", "show", "-json", "plan")["resource_changes"]
    replaced = [each["address"] for each in changes if len(each["change"]["actions"]) == 2]
    [root] = re.findall("Root cause: (.*)", text)
    assert re.fullmatch(rf'cni of scaleway_k8s_cluster\.\w+ goes from "cilium" to "calico" at main.tf:{line}', root)
    assert len(replaced) >= 3
    assert f"Replace ({len(replaced)})" in text
    assert all(address in text for address in replaced)


def block(name, body=""):
    return f'resource "terraform_data" "{name}" {{\n{body}\n}}\n'


def call(name, body=""):
    return f'module "{name}" {{\nsource = "./m"\n{body}\n}}\n'


BY_COUNT = 'count = 2\ninput = ["x", "y"][count.index]'
BY_NAME = 'for_each = toset(["x", "y"])\ninput = each.key'


@pytest.mark.parametrize(
    ("before", "after", "blocks"),
    [
        (block("a", "input = 1"), block("b", "input = 1"), 1),
        (block("a", "count = 40"), block("b", "count = 40"), 1),
        (block("a", BY_COUNT), block("a", BY_NAME), 2),
        (call("a"), call("b"), 1),
        (call("a", "count = 2"), call("b", "count = 2"), 1),
        (block("one", 'input = "one"') + block("two", "input = terraform_data.one.id"), call("m"), 2),
    ],
)
def test_the_suggested_moved_blocks_keep_everything(folder, before, after, blocks):
    folder.write(block("one", 'input = "one"') + block("two", "input = terraform_data.one.id"), "m/main.tf")
    folder.write(before).run("apply", "-auto-approve")
    hints = summary(folder.write(after), "plan").partition("add:\n")[2]
    assert hints.count("moved {") == blocks
    assert "0 to add, 0 to change, 0 to destroy" in folder.write(hints, "moved.tf").run("plan").stdout


def test_a_module_that_is_renamed_and_edited_needs_one_block(folder):
    folder.write(block("one", 'input = "one"') + block("two", "input = 2"), "m/main.tf")
    folder.write(call("a", "count = 2")).run("apply", "-auto-approve")
    folder.write(block("one", 'input = "one"') + block("two", "input = 3"), "m/main.tf")
    hints = summary(folder.write(call("b", "count = 2")), "plan").partition("add:\n")[2]
    assert hints.split() == ["moved", "{", "from", "=", "module.a", "to", "=", "module.b", "}"]


@pytest.mark.parametrize("after", ["input = 2", "", "input = 1\ntriggers_replace = 1"])
def test_another_object_is_no_rename(folder, after):
    folder.write(block("a", "input = 1")).run("apply", "-auto-approve")
    text = summary(folder.write(block("b", after)), "plan")
    assert "Destroy (1)" in text
    assert "moved" not in text


def test_deferrals_are_listed_and_applied_in_rounds(folder):
    folder.write(block("a") + block("b", "for_each = toset([terraform_data.a.id])"))
    assert re.search(
        r"Deferred to a later round \(1\)\n +terraform_data.b, because .*for_each", summary(folder, "plan", "-out=p")
    )
    document = folder.json("show", "-json", "p")
    assert document["complete"] is False
    assert [each["resource_change"]["address"] for each in document["deferred_changes"]] == ["terraform_data.b"]
    assert "terraform_data.b" in folder.run("apply", "p").stdout
    folder.run("destroy", "-auto-approve")
    del folder.environment["TF_INPUT"]
    assert "1 earlier round stay" in folder.run("apply", stdin="yes\nno\n", status=1).stdout
    folder.run("destroy", "-auto-approve")
    assert "Resources: 2 added" in folder.run("apply", stdin="yes\nyes\n").stdout
