"""The driver for Cloud TPU and for node pools of GKE on VMware."""
