variable "subnets" { type = map(string) }
variable "size" { type = number }

resource "random_password" "token" {
  length = 12
}

resource "terraform_data" "pool" {
  for_each = var.subnets
  input    = { subnet = each.value, size = var.size }
}

output "pools" { value = [for pool in terraform_data.pool : pool.output] }

output "token" {
  value     = random_password.token.result
  sensitive = true
}
