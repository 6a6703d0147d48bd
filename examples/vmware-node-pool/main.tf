# An autoscaled node pool in an existing GKE cluster on VMware.

terraform {
  required_providers {
    google = {
      source = "hashicorp/google"
    }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

provider "google" {
  project = var.project
}

resource "google_gkeonprem_vmware_node_pool" "batch" {
  name           = "batch"
  location       = "us-west1"
  vmware_cluster = "datacenter"

  # Annotations that others put on the pool are kept.
  annotations = {
    "example.com/owner" = "data-platform"
  }

  node_pool_autoscaling {
    min_replicas = 1
    max_replicas = 5
  }

  config {
    image_type = "ubuntu_containerd"
    cpus       = 8
    memory_mb  = 32768
    replicas   = 2

    taints {
      key    = "workload"
      value  = "batch"
      effect = "NO_SCHEDULE"
    }
  }
}

output "state" {
  value = google_gkeonprem_vmware_node_pool.batch.state
}
