remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_parent_terragrunt_dir()}/states/${path_relative_to_include()}.tfstate" }
}

terraform {
  source = "${get_parent_terragrunt_dir()}/../modules//${path_relative_to_include()}"

  extra_arguments "locking" {
    commands  = get_terraform_commands_that_need_locking()
    arguments = ["-lock-timeout=20m"]
  }

  extra_arguments "variables" {
    commands           = get_terraform_commands_that_need_vars()
    optional_var_files = ["${get_terragrunt_dir()}/unit.tfvars"]
  }
}

# Every unit is given these, whether or not it declares them.
inputs = {
  tags = { team = "ml", template = "$${kept}" }
}
