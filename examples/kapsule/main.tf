# A Kapsule cluster in its own private network, with a CPU pool and a GPU pool.

terraform {
  required_providers {
    scaleway = {
      source = "scaleway/scaleway"
    }
  }
}

provider "scaleway" {
  region = "fr-par"
  zone   = "fr-par-1"
}

resource "scaleway_vpc" "main" {
  name = "demo"
}

resource "scaleway_vpc_private_network" "main" {
  name   = "demo"
  vpc_id = scaleway_vpc.main.id
}

resource "scaleway_k8s_cluster" "main" {
  name                        = "demo"
  version                     = "1.35.3"
  cni                         = "cilium"
  private_network_id          = scaleway_vpc_private_network.main.id
  delete_additional_resources = false
}

resource "scaleway_k8s_pool" "cpu" {
  cluster_id  = scaleway_k8s_cluster.main.id
  name        = "cpu"
  node_type   = "DEV1-M"
  size        = 2
  autohealing = true
  tags        = ["general"]
}

resource "scaleway_k8s_pool" "gpu" {
  cluster_id = scaleway_k8s_cluster.main.id
  name       = "gpu"
  node_type  = "L4-1-24G"
  zone       = "fr-par-2"

  # With autoscaling, "size" is only the number of nodes to start with.
  autoscaling = true
  size        = 1
  min_size    = 0
  max_size    = 4

  labels = {
    accelerator = "l4"
  }

  # Keeps pods that need no GPU off these nodes.
  taints {
    key    = "nvidia.com/gpu"
    value  = "present"
    effect = "NoSchedule"
  }
}

output "cluster_id" {
  value = scaleway_k8s_cluster.main.id
}

output "apiserver_url" {
  value = scaleway_k8s_cluster.main.apiserver_url
}

output "kubeconfig" {
  value     = scaleway_k8s_cluster.main.kubeconfig[0].config_file
  sensitive = true

  # The API server answers only once the cluster has a node.
  depends_on = [scaleway_k8s_pool.cpu]
}
