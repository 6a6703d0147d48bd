"""The main workloads. A size is a number of instances, and a multiple of 10."""

from random import Random

from benchmarks.cases import MARKER, Case, lifetime, plans


def flat(size: int, rng: Random) -> Case:
    """One resource with many instances."""
    main = f"""
resource "terraform_data" "pool" {{
  for_each = {{ for i in range({size} / 10) : "g${{i}}" => i }}
  input = {{ name = each.key, size = each.value % {rng.randint(3, 9)}, tags = ["a", "b${{each.value}}"] }}
}}
resource "terraform_data" "node" {{
  count = {size} - {size} / 10
  input = {{ name = format("node-%05d", count.index), zone = "fr-par-${{count.index % 3 + 1}}" }}
}}
"""
    return Case({"main.tf": MARKER + main}, lifetime(size))


def fleet(size: int, rng: Random) -> Case:
    """A module per cluster, ten resources each, with typed variables, locals and functions."""
    clusters = "\n".join(
        f'    c{i} = {{ cni = "{rng.choice(["cilium", "calico"])}", index = {i} }}' for i in range(size // 10)
    )
    main = f"""
locals {{
  clusters = {{
{clusters}
  }}
}}
module "cluster" {{
  source   = "./cluster"
  for_each = local.clusters
  name     = each.key
  spec     = each.value
}}
output "pools" {{
  value = length(flatten([for m in module.cluster : m.pool_ids]))
}}
"""
    cluster = """
variable "name" {
  type = string
  validation {
    condition     = can(regex("^c[0-9]+$", var.name))
    error_message = "Bad name."
  }
}
variable "spec" {
  type = object({ cni = string, index = number, tags = optional(map(string), { team = "ml" }) })
}
locals {
  cidr  = cidrsubnet("10.0.0.0/8", 14, var.spec.index)
  pools = { for p in setproduct(["cpu", "gpu"], range(4)) : "${p[0]}-${p[1]}" => { type = upper(p[0]), zone = p[1] } }
}
resource "terraform_data" "network" {
  input = { cidr = local.cidr }
}
resource "terraform_data" "cluster" {
  input            = { name = var.name, network = terraform_data.network.id, tags = var.spec.tags }
  triggers_replace = var.spec.cni
}
resource "terraform_data" "pool" {
  for_each         = local.pools
  input            = merge(each.value, { cluster = terraform_data.cluster.id, labels = jsonencode(var.spec.tags) })
  triggers_replace = [each.value.type, each.value.zone]
}
output "pool_ids" {
  value = [for p in terraform_data.pool : p.id]
}
"""
    return Case({"main.tf": MARKER + main, "cluster/main.tf": cluster}, lifetime(size))


def blocks(size: int, rng: Random) -> Case:
    """Separately written blocks, a hundred to a file, that refer to earlier ones."""
    files = {"main.tf": MARKER}
    for i in range(size):
        parents = ", ".join(f"terraform_data.r{rng.randrange(i // 10)}.id" for _ in range(2)) if i >= 10 else ""
        name = f"part{i // 100}.tf"
        block = f"""
# Service {i}
resource "terraform_data" "r{i}" {{
  input = {{
    name    = "service-{i}-${{lower("PROD")}}"
    size    = {rng.randint(1, 50)}
    parents = [{parents}]
    tags    = {{ owner = "team-{rng.randint(1, 9)}", tier = {i} % 2 == 0 ? "web" : "db" }}
  }}
}}
"""
        files[name] = files.get(name, "") + block
    return Case(files, lifetime(size))


def plugins(size: int, rng: Random) -> Case:
    """Resources of real plugins, over gRPC."""
    main = f"""
resource "random_id" "name" {{
  count       = {size // 2}
  byte_length = {rng.randint(4, 12)}
}}
resource "null_resource" "node" {{
  count    = {size // 2}
  triggers = {{ name = random_id.name[count.index].hex }}
}}
"""
    return Case({"main.tf": MARKER + main}, lifetime(size))


def aws(size: int, rng: Random) -> Case:
    """The largest schema there is. Planned only: no AWS is there to apply to."""
    main = f"""
provider "aws" {{
  region                      = "eu-west-3"
  access_key                  = "unused"
  secret_key                  = "unused"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}}
resource "aws_vpc" "main" {{
  cidr_block = "10.{rng.randint(0, 200)}.0.0/16"
}}
resource "aws_subnet" "zone" {{
  count      = {size}
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 12, count.index)
  tags       = {{ Name = "subnet-${{count.index}}" }}
}}
"""
    return Case({"main.tf": main}, plans(size + 1))


WORKLOADS = (flat, fleet, blocks, plugins, aws)
