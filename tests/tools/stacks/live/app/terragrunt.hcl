include "root" {
  path = find_in_parent_folders("root.hcl")
}

dependency "cluster" {
  config_path                             = "../cluster"
  mock_outputs                            = { pools = [], token = "mock" }
  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan", "show"]
}

inputs = {
  pools = dependency.cluster.outputs.pools
  token = dependency.cluster.outputs.token
}
