variable "pools" { type = list(object({ subnet = string, size = number })) }

variable "token" {
  type      = string
  sensitive = true
}

resource "terraform_data" "app" {
  input = [for pool in var.pools : "${pool.size} in ${pool.subnet}"]
}

output "placement" { value = terraform_data.app.output }
output "token_length" { value = nonsensitive(length(var.token)) }
