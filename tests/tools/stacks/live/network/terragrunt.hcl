include "root" {
  path = find_in_parent_folders("root.hcl")
}

inputs = {
  range = get_env("NETWORK_RANGE", "10.0.0.0/16")
  zones = ["a", "b"]
}
