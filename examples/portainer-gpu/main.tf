# Adds a GPU pool to a Kapsule cluster, but only if Portainer sees the operator that makes GPUs usable there.

terraform {
  required_providers {
    portainer = {
      source = "portainer/portainer"
    }
    scaleway = {
      source = "scaleway/scaleway"
    }
  }
}

variable "environment_id" {
  description = "The cluster's environment in Portainer."
  type        = number
  default     = 1
}

data "portainer_kubernetes_gpu" "cluster" {
  endpoint_id = var.environment_id
}

resource "scaleway_vpc_private_network" "main" {
  name = "inference"
}

resource "scaleway_k8s_cluster" "main" {
  name                        = "inference"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}

resource "scaleway_k8s_pool" "gpu" {
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "gpu"
  node_type  = "L4-1-24G"
  size       = 1

  lifecycle {
    precondition {
      condition     = data.portainer_kubernetes_gpu.cluster.operator_detected
      error_message = "The GPU operator isn't running, so pods could not use these nodes."
    }
  }
}

locals {
  waiting = [for pod in data.portainer_kubernetes_gpu.cluster.workloads : pod.pod_name if pod.scheduling_issue != ""]
}

check "enough_gpus" {
  assert {
    condition     = length(local.waiting) == 0
    error_message = "These pods are waiting for a GPU: ${join(", ", local.waiting)}."
  }
}

output "gpus" {
  value = data.portainer_kubernetes_gpu.cluster.total_allocatable["nvidia.com/gpu"]
}
