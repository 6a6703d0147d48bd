"""Opening the project as a command's flags ask."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from engine.cli.command import Invocation
from engine.events import Event, Listener
from engine.explain.secrets import Secrets
from engine.project import Project
from engine.views.run import RunView
from engine.views.run_text import TextView
from engine.views.terminal import Terminal
from language.diagnostics import EngineError
from language.values.model import Object
from state.backends.local import StatePaths
from state.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.config.model import Variable


def run_view(invocation: Invocation) -> RunView:
    """The view for a command whose -json means the event stream."""
    if invocation.switch("json"):
        from engine.views.stream import StreamView

        return StreamView(invocation.terminal)
    return TextView(invocation.terminal, invocation.switch("concise"), new_secrets(invocation))


def new_secrets(invocation: Invocation) -> Secrets:
    if invocation.switch("show-sensitive"):
        from engine.explain.revealed import Revealed

        return Revealed()
    return Secrets()


@contextmanager
def open_project(
    invocation: Invocation, view: RunView | None = None, state_paths: StatePaths | None = None
) -> Iterator[Project]:
    """Obeys whichever of the shared flags the command declares. Warnings are shown by the end."""
    terminal = invocation.terminal
    view = view or TextView(terminal)
    paths = [invocation.text(name) for name in ("state", "state-out", "backup")]
    can_ask = terminal.can_ask and invocation.declares("input")
    project = Project(
        sandbox=invocation.sandbox,
        inputs=invocation.variable_inputs,
        ask=(lambda variable: _ask(terminal, variable)) if can_ask else None,
        lock=invocation.switch("lock") or not invocation.declares("lock"),
        lock_timeout=invocation.seconds("lock-timeout"),
        parallelism=invocation.integer("parallelism", minimum=1),
        state_paths=state_paths or (StatePaths(*paths) if any(paths) else None),
        original_folder=invocation.original_folder,
    )
    project.listener = _listener(invocation, project, view)
    try:
        with project:
            try:
                yield project
            except EngineError as failure:
                _learn_for_failure(project, failure, view.secrets)
                raise
    finally:
        view.close()


def copied_secrets(project: Project, snapshot: Snapshot, secrets: Secrets | None = None) -> Secrets:
    """A provider that isn't installed here must not keep the rest of the state from being read."""
    secrets = Secrets() if secrets is None else secrets
    by_provider: dict[object, Snapshot] = {}
    for address, stored in snapshot.objects.items():
        if stored.sensitive_attributes:
            by_provider.setdefault(stored.provider.source, Snapshot()).objects[address] = stored
    for part in by_provider.values():
        with suppress(EngineError):
            secrets.learn_copies(part, project.schemas(part))
    return secrets


def sandbox_hint(project: Project) -> str:
    """A sentence for when the real state has nothing to show, in case the sandbox's was meant."""
    if project.sandbox or project.store.exists or not os.path.isdir(os.path.join(project.data_dir, "sandbox")):
        return ""
    return " The sandbox has a state of its own: to see it, put -sandbox before the command."


def _listener(invocation: Invocation, project: Project, view: RunView) -> Listener:
    """Events come before there is a plan to learn secrets from, so those of the variables are learned first."""
    shown: Listener = view
    if os.environ.get("TF_LOG") or os.environ.get("TF_LOG_CORE"):
        from engine.views.log import logged

        shown = logged(view, invocation.name)
    learned = 0

    def listen(events: Sequence[Event]) -> None:
        nonlocal learned
        if events and learned != 1 + len(project.known_variables()):
            learned = 1 + len(project.known_variables())
            _learn_variables(project, view.secrets)
        shown(events)

    return listen


def _learn_variables(project: Project, secrets: Secrets) -> None:
    secrets.learn(Object(project.known_variables().copy()))
    if _has_loaded(project, "configuration"):
        secrets.learn_variables(project.configuration, project.known_variables())


def _learn_for_failure(project: Project, failure: EngineError, secrets: Secrets) -> None:
    """An error in an expression may quote a variable, or a secret that was copied in the state."""
    _learn_variables(project, secrets)
    if _has_loaded(project, "store") and any(each.span for each in failure.diagnostics):
        with suppress(EngineError):
            copied_secrets(project, project.state(), secrets)


def _has_loaded(project: Project, part: str) -> bool:
    """A project loads its parts on first use, and reporting must not be what sets that off."""
    return part in vars(project)


def _ask(terminal: Terminal, variable: Variable) -> str:
    description = f"\n  {variable.description}" if variable.description else ""
    question = terminal.style(f"var.{variable.name}", "bold") + description
    return terminal.ask(question, secret=variable.sensitive or variable.ephemeral)
