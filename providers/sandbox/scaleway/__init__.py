"""Scaleway: Kubernetes, VPC, and the parts of Instance and IPAM that pools need."""
