"""What exists: the snapshot, its journal and history, and where they are kept."""

# The Terraform release whose behaviour and formats we match.
TERRAFORM_VERSION = "1.15.5"
