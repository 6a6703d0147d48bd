"""Programs and data from outside the project that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS = Path(os.environ.get("PEERS") or CACHE / "engine-peers")
TOOLS = Path(os.environ.get("ENGINE_TEST_TOOLS") or CACHE / "engine-test-tools")


def need(present, what):
    """Skip on a laptop that lacks something, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_offline():
    """The references, plugins and cloud SDKs probe metadata addresses, so they only run with loopback alone."""
    need(os.environ.get("PEERS_OFFLINE"), "to run under tests/peers/offline")


def need_plugins():
    need_offline()
    need((PEERS / "cli.tfrc").exists(), "the mirror of plugins, from tests/peers/install")


def reference(name):
    """The path of `terraform` or `tofu`."""
    need_offline()
    need((PEERS / "bin" / name).exists(), f"{name}, from tests/peers/install")
    return str(PEERS / "bin" / name)


def program(name):
    """The path of a server or tool that `.ci/run` installs."""
    found = shutil.which(name, path=os.pathsep.join([str(TOOLS / "bin"), os.environ["PATH"]]))
    need(found, name)
    return found
