"""The host for Terraform's provider plugins, protocols 5 and 6."""
