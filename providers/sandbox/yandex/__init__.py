"""Yandex Cloud: Managed Kubernetes node groups, operations and IAM tokens."""
