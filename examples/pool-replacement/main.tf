# A pool that is replaced with no moment without ready nodes. Apply it, and then apply another node type:
#
#   engine -sandbox apply
#   engine -sandbox apply -var node_type=GP1-XS

terraform {
  required_providers {
    scaleway = {
      source = "scaleway/scaleway"
    }
  }
}

variable "node_type" {
  type    = string
  default = "DEV1-M"
}

resource "scaleway_vpc_private_network" "main" {
  name = "rolling"
}

resource "scaleway_k8s_cluster" "main" {
  name                        = "rolling"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}

# It has no "name": the old and the new pool exist side by side, so each gets one of its own.
resource "scaleway_k8s_pool" "workers" {
  cluster_id = scaleway_k8s_cluster.main.id
  node_type  = var.node_type
  size       = 2

  # The old pool is deleted only once the new one's nodes are ready.
  lifecycle {
    create_before_destroy = true
  }
}

output "pool" {
  value = scaleway_k8s_pool.workers.name
}
