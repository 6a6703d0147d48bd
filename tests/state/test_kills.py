"""Applies and destroys that are killed at a random moment and run again. ENGINE_TEST_KILLS sets how many."""

import itertools
import os
import random
import re
import signal
import subprocess
import time
from collections import Counter

import pytest

from tests.support.folder import ENGINE, Folder
from tests.support.sandbox import served

CONFIGURATION = """
terraform {
  required_providers {
    scaleway = { source = "scaleway/scaleway" }
  }
}
variable "generation" { type = number }
resource "scaleway_vpc" "main" { name = "main" }
resource "scaleway_vpc_private_network" "main" {
  name   = "main"
  vpc_id = scaleway_vpc.main.id
}
# The API allows twins, so a name alone can't tell these apart.
resource "scaleway_vpc_private_network" "twin" {
  count  = 3
  name   = "twin"
  vpc_id = scaleway_vpc.main.id
}
resource "scaleway_instance_placement_group" "main" { name = "main" }
resource "scaleway_k8s_cluster" "main" {
  name                        = "main"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}
resource "scaleway_k8s_pool" "in_place" {
  count      = 3
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "pool-${count.index}"
  node_type  = count.index == 0 && var.generation == 2 ? "DEV1-L" : "DEV1-M"
  size       = var.generation
}
resource "scaleway_k8s_pool" "overlapping" {
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "overlapping-${var.generation}"
  node_type  = var.generation == 2 ? "DEV1-L" : "DEV1-M"
  size       = 1
  lifecycle { create_before_destroy = true }
}
"""
OBJECTS = 11
# Each with about how many lines of progress it prints.
STEPS = (("apply", 1, 2 * OBJECTS), ("apply", 2, 12), ("destroy", 2, 2 * OBJECTS))
PROGRESS = re.compile(r"scaleway\S+( \(deposed[^)]*\))?: ")


def started(folder, arguments):
    options = {"cwd": folder.path, "env": folder.environment, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([ENGINE, *arguments], **options)


def killed_run(folder, arguments, lines, generator):
    """Whether it was still running when it was killed, and what it had printed."""
    with started(folder, arguments) as run:
        progress = (line for line in run.stdout if PROGRESS.match(line) and "Refreshing" not in line)
        seen = list(itertools.islice(progress, generator.randrange(lines + 1)))
        time.sleep(generator.uniform(0, 0.03 if seen else 0.5))
        run.kill()
        printed = "".join(seen) + run.stdout.read()
    assert run.returncode in (0, -9), printed
    return run.returncode == -9, printed


def tracked(folder, options):
    resources = folder.json(*options, "state", "pull")["resources"]
    return {each["attributes"]["id"].split("/")[-1] for resource in resources for each in resource["instances"]}


def survive_kills(count, seed, next_folder, cloud, options=()):
    generator, tally, folder = random.Random(seed), Counter(), next_folder()
    for command, generation, lines in itertools.cycle(STEPS):
        arguments = [*options, command, "-auto-approve", f"-var=generation={generation}"]
        was_killed, printed = killed_run(folder, arguments, lines, generator)
        folder = next_folder()
        if reported := re.findall(r"Creation complete.*\[id=\S*/(\S+)\]", printed):
            assert set(reported) <= tracked(folder, options), printed
        again = folder.run(*arguments)
        existing = cloud.json("sandbox", "list", "-json")
        assert {each["id"].split("/")[-1] for each in existing} == tracked(folder, options), printed + again.stdout
        assert len(existing) == (OBJECTS if command == "apply" else 0), printed + again.stdout
        tally.update(
            kills=was_killed, adopted=again.stdout.count("Recovered an object"), takeovers="Took over" in again.stdout
        )
        if tally["kills"] >= count:
            print(dict(tally))
            return


def kills(default):
    return int(os.environ.get("ENGINE_TEST_KILLS") or default)


def test_in_the_sandbox(folder):
    folder.write(CONFIGURATION).environment["ENGINE_SANDBOX_DELAY"] = "0.05"
    survive_kills(kills(3), 1, lambda: folder, folder, ["-sandbox"])


@pytest.mark.parametrize("remote", ["s3", "pg"], indirect=True)
def test_with_the_second_run_in_a_fresh_folder(folder, remote, tmp_path):
    numbers = itertools.count()

    def next_folder():
        fresh = Folder(tmp_path / str(next(numbers))).write(CONFIGURATION + remote.block)
        fresh.environment |= {
            "SCW_API_URL": url,
            "SCW_SECRET_KEY": "11111111-1111-1111-1111-111111111111",
            "SCW_DEFAULT_PROJECT_ID": "22222222-2222-2222-2222-222222222222",
            "SCW_CONFIG_PATH": str(tmp_path / "none.yaml"),
        }
        fresh.run("init")
        return fresh

    with served(folder.path, delay=0.05) as url:
        survive_kills(kills(1), 2, next_folder, folder)


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT, signal.SIGTERM]], ids=["once", "twice"])
def test_an_interrupted_apply_keeps_what_it_made(folder, signals):
    folder.write(CONFIGURATION).environment["ENGINE_SANDBOX_DELAY"] = "1"
    arguments = ["-sandbox", "apply", "-auto-approve", "-var=generation=1"]
    with started(folder, arguments) as run:
        next(line for line in run.stdout if "cluster.main: Creating" in line)
        for number in signals:
            run.send_signal(number)
        run.stdout.read()
    assert run.returncode != 0
    folder.environment["ENGINE_SANDBOX_DELAY"] = "0"
    assert "0 destroyed" in folder.run(*arguments).stdout
    assert len(folder.json("sandbox", "list", "-json")) == len(tracked(folder, ["-sandbox"])) == OBJECTS
