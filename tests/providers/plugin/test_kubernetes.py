"""The real Kubernetes plugin, which speaks protocol 6, against a real API server."""

import pytest

from tests.support.kubernetes import PLUGINS, running_cluster
from tests.support.sandbox import served
from tests.support.tools import reference

OBJECTS = """
variable "kubeconfig" {}
variable "colour" { default = "red" }
provider "kubernetes" {
  config_path = var.kubeconfig
}
resource "kubernetes_namespace_v1" "team" {
  metadata {
    name   = "team"
    labels = { colour = var.colour }
  }
}
resource "kubernetes_config_map_v1" "plain" {
  metadata {
    name      = "plain"
    namespace = kubernetes_namespace_v1.team.id
  }
  data = { colour = var.colour }
}
resource "kubernetes_manifest" "raw" {
  manifest = provider::kubernetes::manifest_decode(<<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: raw, namespace: ${kubernetes_namespace_v1.team.metadata[0].name}}
    data: {colour: ${var.colour}}
  YAML
  )
}
resource "kubernetes_secret_v1" "hidden" {
  metadata {
    name = "hidden"
  }
  data_wo          = { password = "hunter2" }
  data_wo_revision = 1
}
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
"""
IMPORTS = """
import {
  to       = kubernetes_config_map_v1.plain
  identity = { api_version = "v1", kind = "ConfigMap", namespace = "team", name = "plain" }
}
import {
  to = kubernetes_manifest.raw
  id = "apiVersion=v1,kind=ConfigMap,namespace=team,name=raw"
}
"""
CLUSTER = """
terraform {
  required_providers {
    scaleway = { source = "scaleway/scaleway" }
  }
}
variable "api_url" {}
variable "cni" { default = "cilium" }
provider "scaleway" {
  api_url    = var.api_url
  region     = "fr-par"
  secret_key = "11111111-1111-1111-1111-111111111111"
  project_id = "22222222-2222-2222-2222-222222222222"
}
resource "scaleway_vpc_private_network" "main" {}
resource "scaleway_k8s_cluster" "main" {
  name                        = "demo"
  version                     = "1.35.3"
  cni                         = var.cni
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}
provider "kubernetes" {
  host                   = scaleway_k8s_cluster.main.kubeconfig[0].host
  token                  = scaleway_k8s_cluster.main.kubeconfig[0].token
  cluster_ca_certificate = base64decode(scaleway_k8s_cluster.main.kubeconfig[0].cluster_ca_certificate)
}
resource "kubernetes_manifest" "definition" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
    spec = {
      group = "example.com"
      scope = "Cluster"
      names = { kind = "Widget", plural = "widgets" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema  = { openAPIV3Schema = { type = "object", properties = { size = { type = "integer" } } } }
      }]
    }
  }
  wait {
    condition {
      type   = "Established"
      status = "True"
    }
  }
}
resource "kubernetes_manifest" "widget" {
  manifest   = { apiVersion = "example.com/v1", kind = "Widget", metadata = { name = "one" }, size = 3 }
  depends_on = [kubernetes_manifest.definition]
}
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def test_objects_are_created_changed_imported_and_destroyed(cluster, folder):
    def colours():
        maps = [cluster.get(f"/api/v1/namespaces/team/configmaps/{name}")["data"] for name in ("plain", "raw")]
        return [each["colour"] for each in (cluster.get("/api/v1/namespaces/team")["metadata"]["labels"], *maps)]

    folder.environment["TF_VAR_kubeconfig"] = str(cluster.kubeconfig)
    folder.write(OBJECTS).run("init", f"-plugin-dir={PLUGINS}")
    assert "4 added" in folder.run("apply", "-auto-approve").stdout
    assert colours() == ["red"] * 3
    assert cluster.get("/api/v1/namespaces/default/secrets/hidden")["data"] == {"password": "aHVudGVyMg=="}
    assert "hunter2" not in (folder.path / "terraform.tfstate").read_text()
    folder.environment["TF_VAR_colour"] = "blue"
    assert "0 added, 3 changed, 0 destroyed" in folder.run("apply", "-auto-approve").stdout
    assert colours() == ["blue"] * 3
    folder.run(
        "state", "rm", "kubernetes_namespace_v1.team", "kubernetes_config_map_v1.plain", "kubernetes_manifest.raw"
    )
    folder.run("import", "kubernetes_namespace_v1.team", "team")
    assert "2 imported, 0 added" in folder.write(IMPORTS, "imports.tf").run("apply", "-auto-approve").stdout
    folder.run("plan", "-detailed-exitcode", tool=reference("terraform"))
    assert "4 destroyed" in folder.run("destroy", "-auto-approve").stdout
    assert cluster.get("/api/v1/namespaces/team") is None


def test_one_apply_makes_a_cluster_a_definition_and_an_object_of_it(cluster, folder, tmp_path):
    with served(tmp_path, "-kubeconfig", cluster.kubeconfig) as url:
        folder.environment["TF_VAR_api_url"] = url
        folder.write(CLUSTER).run("init", f"-plugin-dir={PLUGINS}")
        folder.run("apply", "-auto-approve")
        assert cluster.get("/apis/example.com/v1/widgets/one")["size"] == 3
        before = len(cluster.requests())
        folder.run("plan", "-detailed-exitcode")
        assert len(cluster.requests()) > before
        before = cluster.requests()
        assert "scaleway_k8s_cluster.main must be replaced" in folder.run("plan", "-var=cni=calico").stdout
        assert cluster.requests() == before
        folder.run("destroy", "-auto-approve")
        assert cluster.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com") is None
