"""A Terraform-compatible plan/apply engine."""
