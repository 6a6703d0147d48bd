"""What the `sandbox` commands share."""

from __future__ import annotations

import os

from engine.cli.command import Flag
from engine.project import Project
from providers.sandbox import Sandbox

TYPE = Flag("type", "The resource type, where several objects have the name.", "TYPE")


def open_sandbox(kubeconfig: str = "") -> Sandbox:
    """The sandbox that `engine -sandbox` uses in the working directory."""
    return Sandbox(os.path.join(Project().data_dir, "sandbox"), kubeconfig=kubeconfig)
