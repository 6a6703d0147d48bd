"""Terraform with the real plugin, and the engine with its driver, take over each other's node pool."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.support.sandbox import served
from tests.support.tools import PEERS, need, reference

CONFIG = """
provider "google" {
  project                   = "p"
  access_token              = "token"
  gkeonprem_custom_endpoint = "%s/v1/"
}
resource "google_gkeonprem_vmware_node_pool" "least" {
  name           = "least"
  location       = "us-west1"
  vmware_cluster = "c"
  config {
    image_type = "cos"
  }
}
resource "google_gkeonprem_vmware_node_pool" "most" {
  name            = "most"
  location        = "us-west1"
  vmware_cluster  = "c"
  display_name    = "Most"
  on_prem_version = "1.33.0-gke.35"
  annotations     = { "example.com/a" = "b" }
  node_pool_autoscaling {
    min_replicas = 1
    max_replicas = 5
  }
  config {
    image_type           = "ubuntu_containerd"
    cpus                 = 8
    memory_mb            = 16384
    replicas             = 3
    boot_disk_size_gb    = 40
    enable_load_balancer = true
    labels               = { a = "b" }
    taints {
      key   = "k"
      value = "v"
    }
    taints {
      key    = "k2"
      value  = "v2"
      effect = "NO_SCHEDULE"
    }
    vsphere_config {
      datastore   = "d"
      host_groups = ["h"]
      tags {
        category = "c"
        tag      = "t"
      }
    }
  }
}
"""


class _Refuser(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def terraform(folder):
    """Runs Terraform behind a proxy that refuses everything, so that the plugin gives up its start-up call."""
    tool = reference("terraform")
    need((PEERS / "plugins/registry.terraform.io/hashicorp/google").exists(), "the google plugin")
    with HTTPServer(("127.0.0.1", 0), _Refuser) as proxy, served(folder.path) as url:
        Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        folder.environment["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.server_port}"
        folder.write(CONFIG % url).run("init", tool=tool)
        yield lambda *arguments: folder.run(*arguments, tool=tool)
        proxy.shutdown()


def instances(folder):
    state = json.loads((folder.path / "terraform.tfstate").read_text())
    return [each["instances"][0] for each in state["resources"]]


def keys(value):
    if isinstance(value, dict):
        return {name: keys(item) for name, item in value.items() if item or name != "labels"}
    return [keys(item) for item in value] if isinstance(value, list) and value else None


def test_each_plans_no_change_on_the_others_state(folder, terraform):
    terraform("apply", "-auto-approve")
    theirs = instances(folder)
    folder.run("plan", "-detailed-exitcode")
    folder.run("plan", "-detailed-exitcode", "-refresh=false")
    folder.run("destroy", "-auto-approve")
    assert folder.json("sandbox", "list", "-json") == []

    folder.run("apply", "-auto-approve")
    for ours, real in zip(instances(folder), theirs, strict=True):
        assert keys(ours["attributes"]) == keys(real["attributes"])
        for key in ("schema_version", "identity", "identity_schema_version"):
            assert ours[key] == real[key]
    terraform("plan", "-detailed-exitcode")
