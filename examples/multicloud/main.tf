# A multicloud (Kosmos) cluster: Scaleway nodes in two regions, and a pool for servers that run elsewhere.

terraform {
  required_providers {
    scaleway = {
      source = "scaleway/scaleway"
    }
  }
}

data "scaleway_k8s_version" "latest" {
  name = "latest"
}

resource "scaleway_k8s_cluster" "main" {
  name                        = "everywhere"
  type                        = "multicloud"
  version                     = data.scaleway_k8s_version.latest.name
  cni                         = "kilo"
  delete_additional_resources = false

  # A new release should not upgrade the cluster by surprise.
  lifecycle {
    ignore_changes = [version]
  }
}

resource "scaleway_instance_placement_group" "spread" {
  for_each = toset(["fr-par-1", "nl-ams-1"])

  name = "everywhere-${each.key}"
  zone = each.key
}

resource "scaleway_k8s_pool" "scaleway" {
  for_each = scaleway_instance_placement_group.spread

  cluster_id         = scaleway_k8s_cluster.main.id
  name               = each.key
  zone               = each.key
  node_type          = "PRO2-XXS"
  size               = 2
  placement_group_id = each.value.id
}

# Your own servers join this pool, so it starts empty.
resource "scaleway_k8s_pool" "external" {
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "external"
  node_type  = "external"
  size       = 0
  min_size   = 0
}

output "nodes" {
  value = { for zone, pool in scaleway_k8s_pool.scaleway : zone => pool.nodes[*].name }
}
