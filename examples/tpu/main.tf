# A Spot TPU slice that waits in the queue for capacity, and a small on-demand TPU VM to develop on.

terraform {
  required_providers {
    google-beta = {
      source = "hashicorp/google-beta"
    }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

locals {
  zone = "us-west4-a"
}

provider "google-beta" {
  project = var.project
  zone    = local.zone
}

data "google_tpu_v2_accelerator_types" "offered" {
  provider = google-beta
}

resource "google_tpu_v2_queued_resource" "training" {
  provider = google-beta
  name     = "training"

  # Without this, the create ends once the request is queued, before there is any node.
  wait_for_active = true

  # If the slice is preempted, the next plan replaces the request.
  spot {}

  queueing_policy {
    valid_until_duration = "6h"
  }

  tpu {
    node_spec {
      parent  = "projects/${var.project}/locations/${local.zone}"
      node_id = "training-slice"

      node {
        accelerator_type = "v5litepod-16"
        runtime_version  = "v2-alpha-tpuv5-lite"
      }
    }
  }

  timeouts {
    create = "6h"
  }

  lifecycle {
    precondition {
      condition     = contains(data.google_tpu_v2_accelerator_types.offered.types, "v5litepod-16")
      error_message = "The zone has no v5litepod-16."
    }
  }
}

resource "google_tpu_v2_vm" "notebook" {
  provider         = google-beta
  name             = "notebook"
  accelerator_type = "v5litepod-1"
  runtime_version  = "v2-alpha-tpuv5-lite"

  labels = {
    team = "research"
  }
}

output "training_state" {
  value = google_tpu_v2_queued_resource.training.state[0].state
}

output "notebook_address" {
  value = google_tpu_v2_vm.notebook.network_endpoints[0].ip_address
}
