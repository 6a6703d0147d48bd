"""The driver for node groups of Yandex Managed Service for Kubernetes."""
