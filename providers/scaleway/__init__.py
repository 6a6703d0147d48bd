"""The driver for Scaleway: Kubernetes clusters and pools, and the networks and placement groups that they use."""
