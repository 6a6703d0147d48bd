"""Times the engine beside Terraform and OpenTofu. See docs/performance.md."""
