import shutil
from contextlib import closing

import hcl2
import pytest

from tests.support.sandbox import actions
from tests.support.stack import SCALEWAY, Stack, example

AWKWARD = r"""
resource "scaleway_k8s_cluster" "a" {
  name                        = "1 override"
  description                 = "a \"b\" \\ $${c} %%{d}\n\n\n{\n\n} é\t"
  type                        = "multicloud"
  version                     = "1.35.3"
  cni                         = "kilo"
  delete_additional_resources = true
}
resource "scaleway_k8s_pool" "a" {
  for_each   = toset(["a-b", "a_b", "A.B"])
  cluster_id = scaleway_k8s_cluster.a.id
  name       = each.key
  node_type  = "DEV1-M"
  size       = 1
  labels     = { "for" = "null", "a.b/c" = "", "__is_block__" = "<<EOT", "null" = "true" }
}
"""


@pytest.fixture
def stack(folder, monkeypatch):
    with closing(Stack(folder.path, monkeypatch)) as found:
        yield found


def delete_state(stack):
    for path in (stack.path / ".terraform" / "sandbox").glob("terraform.tfstate*"):
        (shutil.rmtree if path.is_dir() else type(path).unlink)(path)


def ids(stack, kind):
    return [each["id"] for each in stack.cloud.objects() if each["type"] == f"scaleway_{kind}"]


def written(stack):
    [path] = stack.path.glob("imported_*.tf")
    return path.read_text("utf-8")


@pytest.mark.parametrize("name", ["kapsule", "cluster-settings"])
def test_import_by_address_gives_an_empty_plan(folder, stack, name):
    stack.write(example(name)).edit("resources = false", "resources = true\nupgrade_pools = false")
    wanted = {address: stack.attributes(address)["id"] for address in actions(stack.converge())}
    delete_state(stack)
    for address, identifier in reversed(wanted.items()):
        assert "Import successful!" in folder.run("-sandbox", "import", address, identifier).stdout
    assert actions(stack.plan()) == {}


@pytest.mark.parametrize(
    "text", [example("kapsule"), example("multicloud"), example("cluster-settings"), AWKWARD], ids=range(4)
)
def test_import_by_id_alone_gives_tidy_configuration_and_an_empty_plan(folder, stack, text):
    stack.write(text).converge()
    delete_state(stack)
    (stack.path / "main.tf").unlink()
    [cluster] = ids(stack, "k8s_cluster")
    folder.run("-sandbox", "import", cluster)
    assert not stack.plan().has_changes
    folder.run("fmt", "-check")
    text = written(stack)
    assert len(hcl2.loads(text)["resource"]) == 1 + len(ids(stack, "k8s_pool"))
    assert cluster.partition("/")[2] not in text
    assert "kubeconfig" not in text and "\n\n\n" not in text


def test_objects_that_are_already_managed_are_referred_to(folder, stack):
    text = example("kapsule")
    stack.write(text).converge()
    folder.run("-sandbox", "state", "rm", "scaleway_k8s_cluster.main", "scaleway_k8s_pool.cpu", "scaleway_k8s_pool.gpu")
    stack.write(text[: text.index('resource "scaleway_k8s_cluster"')])
    folder.run("-sandbox", "import", *ids(stack, "k8s_cluster"))
    assert "= scaleway_vpc_private_network.main.id" in written(stack)
    assert "required_providers" not in written(stack)
    assert actions(stack.plan()) == {}
    assert "scaleway_vpc.main" in folder.run("-sandbox", "import", *ids(stack, "vpc"), status=1).stderr


def test_each_other_type_is_told_from_its_id(folder, stack):
    stack.write(example("pool-replacement") + 'resource "scaleway_instance_placement_group" "a" {}\n')
    stack.edit("resource", 'resource "scaleway_vpc" "a" {}\nresource').converge()
    delete_state(stack)
    stack.write(SCALEWAY)
    for kind in ("vpc", "vpc_private_network", "instance_placement_group", "k8s_pool"):
        assert f"Imported scaleway_{kind}." in folder.run("-sandbox", "import", ids(stack, kind)[0]).stdout
    assert actions(stack.plan()) == {}


def test_a_block_that_would_make_a_twin_is_pointed_out(folder, stack):
    stack.write('resource "scaleway_vpc" "a" { name = "a" }').converge()
    delete_state(stack)
    done = folder.run("-sandbox", "import", *ids(stack, "vpc"))
    assert "may describe the same object" in done.stdout + done.stderr
    assert '"scaleway_vpc" "a_2"' in written(stack)


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("", ["hello"], "engine import ADDRESS ID"),
        ("", ["fr-par/11111111-1111-1111-1111-111111111111"], "No object has the id"),
        (SCALEWAY.replace("scaleway", "other"), ["fr-par/11111111-1111-1111-1111-111111111111"], "required_providers"),
        (SCALEWAY + 'resource "scaleway_vpc" "a" {}', ["scaleway_vpc.a", "11111111"], "REGION/UUID"),
    ],
)
def test_a_refusal_leaves_nothing_behind(folder, config, arguments, message):
    assert message in folder.write(config).run("-sandbox", "import", *arguments, status=1).stderr
    assert [path.name for path in folder.path.glob("*.tf")] == ["main.tf"]


def test_the_file_is_removed_if_the_import_fails(folder, stack):
    stack.write('resource "scaleway_vpc" "a" {}').converge()
    delete_state(stack)
    stack.write(SCALEWAY)
    with stack.project() as project, project.locked("apply"):
        folder.run("-sandbox", "import", *ids(stack, "vpc"), status=1)
    assert [path.name for path in folder.path.glob("*.tf")] == ["main.tf"]
