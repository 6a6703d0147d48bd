include "root" {
  path = find_in_parent_folders("root.hcl")
}

dependency "network" {
  config_path                             = "../network"
  mock_outputs                            = { subnets = { mock = "192.0.2.0/24" } }
  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan", "show"]
}

inputs = {
  subnets = dependency.network.outputs.subnets
}
