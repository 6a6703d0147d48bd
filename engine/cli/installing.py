"""What the commands that install share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from engine.cli.command import Flag, Invocation
from engine.cli.session import open_project
from engine.config.inputs import root_values
from engine.install.progress import Progress
from engine.install.session import Session
from engine.views.installing import InstallView

if TYPE_CHECKING:
    from engine.config.model import Module
    from engine.project import Project
    from language.values.model import Value

PLATFORM = Flag("platform", "Get the packages for this platform, not this machine's. May be repeated.", "OS_ARCH")


@contextmanager
def installing(invocation: Invocation, view: Progress | None = None) -> Iterator[tuple[Project, Session]]:
    view = view or InstallView(invocation.terminal)
    with open_project(invocation) as project, Session(project.folder, project.data_dir, view) as session:
        yield project, session


def given_variables(invocation: Invocation, session: Session, module: Module) -> Mapping[str, Value]:
    """For module sources and backends, which may use only some of the variables, so none is required."""
    return root_values(module, session.folder, invocation.variable_inputs, None, session.progress.warn, require=False)
