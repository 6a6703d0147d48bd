variable "range" { type = string }
variable "zones" { type = list(string) }
variable "tags" { type = map(string) }

resource "terraform_data" "subnet" {
  for_each         = toset(var.zones)
  input            = cidrsubnet(var.range, 8, index(var.zones, each.key))
  triggers_replace = var.range
}

output "subnets" { value = { for zone, subnet in terraform_data.subnet : zone => subnet.output } }
output "tags" { value = var.tags }
