"""`engine version`"""

from __future__ import annotations

from contextlib import suppress
from importlib.metadata import version

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.install.installed import this_platform
from engine.install.lockfile import read_locks
from engine.views.json_values import dump
from language.diagnostics import EngineError
from state import TERRAFORM_VERSION


def run(invocation: Invocation) -> int:
    system = this_platform()
    selections: dict[str, str] = {}
    # The version is worth printing even beside a damaged lock file.
    with suppress(EngineError):
        selections = {str(source): str(lock.version) for source, lock in sorted(read_locks(".").items())}
    if invocation.switch("json"):
        document = {
            "terraform_version": TERRAFORM_VERSION,
            "engine_version": version("engine"),
            "platform": system,
            "provider_selections": selections,
            "terraform_outdated": False,
        }
        invocation.terminal.line(dump(document, indent=2))
        return 0
    # Wrappers such as Terragrunt read the first line to learn which features they may use.
    lines = [f"Terraform v{TERRAFORM_VERSION} compatible", f"engine v{version('engine')} on {system}"]
    lines += [f"+ provider {source} v{selected}" for source, selected in selections.items()]
    invocation.terminal.line("\n".join(lines))
    return 0


COMMAND = Command(run=run, example="engine version -json", flags=(flags.JSON,))
