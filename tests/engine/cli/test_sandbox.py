"""A bad day, rehearsed from the command line on the examples."""

import shutil

import pytest

from tests.support.tools import ROOT


def example(folder, name):
    shutil.copy(ROOT / "examples" / name / "main.tf", folder.path)
    return folder


def in_sandbox(folder, *arguments, status=0):
    done = folder.run("-sandbox", *arguments, status=status)
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("name", ["tpu", "vmware-node-pool", "yandex-node-group", "portainer-gpu"])
def test_an_example_applies_and_converges(folder, name):
    in_sandbox(example(folder, name), "apply", "-auto-approve")
    assert "Warning" not in in_sandbox(folder, "plan", "-detailed-exitcode")


def test_a_bad_day_in_every_cloud(folder):
    example(folder, "every-cloud").run("sandbox", "exhaust", "capacity", "L4-1-24G")
    assert "stock" in in_sandbox(folder, "apply", "-auto-approve", status=1)
    assert len(folder.json("sandbox", "list", "-json")) == 6
    folder.run("sandbox", "restore")
    folder.run("sandbox", "fail", "-rate=0.2")
    folder.run("sandbox", "preempt", "training")
    assert "Several objects" in folder.run("sandbox", "delete", "fleet", status=1).stderr
    assert 'Did you mean "batch"?' in folder.run("sandbox", "delete", "bach", status=1).stderr
    assert "not autoscaled" in folder.run("sandbox", "grow", "web", status=1).stderr
    folder.run("sandbox", "delete", "batch")
    applied = in_sandbox(folder, "apply", "-auto-approve")
    assert "SUSPENDED (preempted)" in applied and "3 added, 0 changed, 1 destroyed" in applied
    in_sandbox(folder, "destroy", "-auto-approve")
    assert folder.run("sandbox", "list").stdout == "The sandbox is empty.\n"


def test_a_pool_grows_within_its_bounds(folder):
    in_sandbox(example(folder, "kapsule"), "apply", "-auto-approve")
    assert folder.run("sandbox", "grow", "gpu").stdout == "gpu now has size 2.\n"
    assert "may grow to 4" in folder.run("sandbox", "grow", "gpu", "-size=5", status=1).stderr
    in_sandbox(folder, "plan", "-detailed-exitcode")


def test_the_check_on_gpus_warns_of_a_shortage(folder):
    example(folder, "portainer-gpu").run("sandbox", "exhaust", "capacity", "portainer_kubernetes_gpu")
    assert "waiting for a GPU: train-waiting" in in_sandbox(folder, "plan")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("exhaust", "money"), '"capacity" or "quota"'),
        (("exhaust", "quota", "scaleway_k8s_pol"), '"scaleway_k8s_pool"?'),
        (("fail", "404"), "429, 500"),
        (("fail", "-rate=20"), "from 0 to 1"),
        (("serve", "-port=70000"), "Port 70000"),
        (("serve", "-kubeconfig=absent"), "absent"),
    ],
)
def test_bad_arguments(folder, arguments, words):
    assert words in " ".join(folder.run("sandbox", *arguments, status=1).stderr.split())
