"""Portainer Business Edition: signing in, and the GPUs of a Kubernetes environment."""
