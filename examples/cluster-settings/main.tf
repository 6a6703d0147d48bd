# A cluster with a tuned autoscaler, automatic patch upgrades, OpenID Connect, and a closed API server.

terraform {
  required_providers {
    scaleway = {
      source = "scaleway/scaleway"
    }
  }
}

variable "office_network" {
  description = "The addresses that may reach the API server."
  type        = string
  default     = "203.0.113.0/24"
}

resource "scaleway_vpc_private_network" "main" {
  name = "tuned"

  ipv4_subnet {
    subnet = "172.20.0.0/22"
  }
}

resource "scaleway_k8s_cluster" "main" {
  name = "tuned"
  # Under auto_upgrade, Scaleway chooses the patch version.
  version                     = "1.35"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false

  auto_upgrade {
    enable                        = true
    maintenance_window_day        = "sunday"
    maintenance_window_start_hour = 3
  }

  autoscaler_config {
    expander                         = "least_waste"
    scale_down_delay_after_add       = "5m"
    scale_down_utilization_threshold = 0.65
    balance_similar_node_groups      = true
  }

  open_id_connect_config {
    issuer_url     = "https://login.example.com/"
    client_id      = "kubernetes"
    username_claim = "email"
    groups_claim   = ["groups"]
    groups_prefix  = "oidc:"
  }
}

resource "scaleway_k8s_pool" "workers" {
  cluster_id  = scaleway_k8s_cluster.main.id
  name        = "workers"
  node_type   = "PRO2-XXS"
  autoscaling = true
  autohealing = true
  size        = 2
  min_size    = 1
  max_size    = 10

  upgrade_policy {
    max_unavailable = 0
    max_surge       = 1
  }
}

resource "scaleway_k8s_acl" "main" {
  cluster_id = scaleway_k8s_cluster.main.id

  acl_rules {
    ip          = var.office_network
    description = "The office"
  }

  acl_rules {
    scaleway_ranges = true
    description     = "The nodes"
  }
}
