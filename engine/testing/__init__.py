"""Running the `.tftest.hcl` files of a module, each against states of its own."""
