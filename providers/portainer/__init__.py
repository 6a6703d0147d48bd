"""The driver for the GPUs that Portainer Business Edition sees in a Kubernetes environment."""
