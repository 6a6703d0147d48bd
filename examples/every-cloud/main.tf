# One map of pools, spread over four clouds: Kapsule, Cloud TPU, GKE on VMware and Yandex.

terraform {
  required_providers {
    google-beta = {
      source = "hashicorp/google-beta"
    }
    scaleway = {
      source = "scaleway/scaleway"
    }
    yandex = {
      source = "yandex-cloud/yandex"
    }
  }
}

variable "pools" {
  description = "For a TPU, size is the number of slices in one multislice."
  type        = map(object({ cloud = string, machine = string, size = number }))
  default = {
    web       = { cloud = "kapsule", machine = "PRO2-XS", size = 3 }
    inference = { cloud = "kapsule", machine = "L4-1-24G", size = 1 }
    training  = { cloud = "tpu", machine = "v5litepod-16", size = 2 }
    records   = { cloud = "vmware", machine = "ubuntu_containerd", size = 2 }
    batch     = { cloud = "yandex", machine = "standard-v3", size = 2 }
  }

  validation {
    condition     = alltrue([for pool in var.pools : contains(["kapsule", "tpu", "vmware", "yandex"], pool.cloud)])
    error_message = "A pool's cloud is kapsule, tpu, vmware or yandex."
  }
}

locals {
  project  = "demo"
  tpu_zone = "us-west4-a"

  on = {
    for cloud in ["kapsule", "tpu", "vmware", "yandex"] :
    cloud => { for name, pool in var.pools : name => pool if pool.cloud == cloud }
  }
}

provider "google-beta" {
  project = local.project
  zone    = local.tpu_zone
}

resource "scaleway_vpc_private_network" "main" {
  name = "fleet"
}

resource "scaleway_k8s_cluster" "main" {
  name                        = "fleet"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}

resource "scaleway_k8s_pool" "pool" {
  for_each   = local.on.kapsule
  cluster_id = scaleway_k8s_cluster.main.id
  name       = each.key
  node_type  = each.value.machine
  size       = each.value.size
}

resource "google_tpu_v2_queued_resource" "pool" {
  provider = google-beta
  for_each = local.on.tpu
  name     = each.key

  tpu {
    node_spec {
      parent = "projects/${local.project}/locations/${local.tpu_zone}"

      multi_node_params {
        node_count = each.value.size
      }

      node {
        accelerator_type = each.value.machine
        runtime_version  = "v2-alpha-tpuv5-lite"
      }
    }
  }
}

resource "google_gkeonprem_vmware_node_pool" "pool" {
  provider       = google-beta
  for_each       = local.on.vmware
  name           = each.key
  location       = "us-west1"
  vmware_cluster = "datacenter"

  config {
    image_type = each.value.machine
    replicas   = each.value.size
  }
}

resource "yandex_kubernetes_node_group" "pool" {
  for_each   = local.on.yandex
  cluster_id = "cat0demo0cluster0000"
  name       = each.key

  scale_policy {
    fixed_scale {
      size = each.value.size
    }
  }

  instance_template {
    platform_id = each.value.machine
  }
}

output "ids" {
  value = merge(
    { for name, pool in scaleway_k8s_pool.pool : name => pool.id },
    { for name, pool in google_tpu_v2_queued_resource.pool : name => pool.id },
    { for name, pool in google_gkeonprem_vmware_node_pool.pool : name => pool.id },
    { for name, pool in yandex_kubernetes_node_group.pool : name => pool.id },
  )
}
