"""Opening the project as a command's flags ask."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from engine.backend import StatePaths
from engine.cli.command import Invocation
from engine.events import Listener
from engine.project import Project
from engine.views.run import RunView
from engine.views.run_text import TextView
from engine.views.terminal import Terminal

if TYPE_CHECKING:
    from engine.config.model import Variable


def run_view(invocation: Invocation) -> RunView:
    """The view for a command whose -json means the event stream."""
    if invocation.switch("json"):
        from engine.views.stream import StreamView

        return StreamView(invocation.terminal)
    return TextView(invocation.terminal)


@contextmanager
def open_project(
    invocation: Invocation, view: RunView | None = None, state_paths: StatePaths | None = None
) -> Iterator[Project]:
    """Obeys whichever of the shared flags the command declares. Warnings are shown by the end."""
    terminal = invocation.terminal
    view = view or TextView(terminal)
    listener: Listener = view
    if os.environ.get("TF_LOG") or os.environ.get("TF_LOG_CORE"):
        from engine.views.log import logged

        listener = logged(view, invocation.name)
    paths = [invocation.text(name) for name in ("state", "state-out", "backup")]
    can_ask = terminal.can_ask and invocation.declares("input") and sys.stdin is not None
    try:
        with Project(
            sandbox=invocation.sandbox,
            inputs=[(name, value) for name, value in invocation.given if name in ("var", "var-file")],
            ask=(lambda variable: _ask(terminal, variable)) if can_ask else None,
            lock=invocation.switch("lock") or not invocation.declares("lock"),
            lock_timeout=invocation.seconds("lock-timeout"),
            parallelism=invocation.integer("parallelism", minimum=1),
            listener=listener,
            state_paths=state_paths or (StatePaths(*paths) if any(paths) else None),
            original_folder=invocation.original_folder,
        ) as project:
            yield project
    finally:
        view.close()


def _ask(terminal: Terminal, variable: Variable) -> str:
    description = f"\n  {variable.description}" if variable.description else ""
    question = terminal.style(f"var.{variable.name}", "bold") + description
    return terminal.ask(question, secret=variable.sensitive or variable.ephemeral)
