# An autoscaled GPU node group in an existing Yandex Managed Kubernetes cluster.

terraform {
  required_providers {
    yandex = {
      source = "yandex-cloud/yandex"
    }
  }
}

variable "cluster_id" {
  type    = string
  default = "cat0demo0cluster0000"
}

variable "subnet_id" {
  type    = string
  default = "e9b0demo0subnet00000"
}

resource "yandex_kubernetes_node_group" "gpu" {
  cluster_id  = var.cluster_id
  name        = "gpu"
  node_taints = ["nvidia.com/gpu=present:NoSchedule"]

  scale_policy {
    auto_scale {
      min     = 0
      max     = 4
      initial = 1
    }
  }

  allocation_policy {
    location {
      zone = "ru-central1-a"
    }
  }

  instance_template {
    platform_id = "standard-v3-t4"

    resources {
      cores  = 8
      memory = 32
      gpus   = 1
    }

    boot_disk {
      type = "network-ssd"
      size = 128
    }

    network_interface {
      subnet_ids = [var.subnet_id]
    }
  }

  maintenance_policy {
    auto_upgrade = true
    auto_repair  = true

    maintenance_window {
      day        = "sunday"
      start_time = "02:00"
      duration   = "4h"
    }
  }
}

output "status" {
  value = yandex_kubernetes_node_group.gpu.status
}
