"""From a root module's settings to the place where its state is kept."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from language.diagnostics import Diagnostic, error
from language.values.model import Object, Value
from state import files
from state.backends.local import LocalBackend, StatePaths
from state.cipher import CLEAR
from state.storage import DEFAULT_WORKSPACE, Backend
from state.store import Store

if TYPE_CHECKING:
    from engine.config.model import Module

__all__ = ["StatePaths", "Workspaces", "current_workspace", "open_store", "read_remote_state", "select_workspace"]

Variables: TypeAlias = Callable[[], Mapping[str, Value]]
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~$&+=:@")


def check_workspace_name(name: str) -> str:
    if not name.strip(".") or not _NAME_CHARACTERS.issuperset(name):
        raise error(
            "Invalid workspace name",
            f'"{name}" can\'t name a workspace. Use letters, digits and the characters - _ . ~ $ & + = : @',
        )
    return name


def current_workspace(data_dir: str) -> str:
    selected = (files.read(os.path.join(data_dir, "environment")) or b"").decode("utf-8-sig", "replace").strip()
    return check_workspace_name(os.environ.get("TF_WORKSPACE") or selected or DEFAULT_WORKSPACE)


def select_workspace(data_dir: str, name: str) -> None:
    files.write(os.path.join(data_dir, "environment"), name.encode())


class Workspaces:
    """Every state of one root module."""

    def __init__(
        self,
        folder: str,
        data_dir: str,
        settings: Module,
        variables: Variables,
        sandbox: bool = False,
        state_paths: StatePaths | None = None,
        warn: Callable[[Diagnostic], None] = lambda _: None,
    ) -> None:
        self._warn = warn
        self._folder = os.path.join(data_dir, "sandbox") if sandbox else folder
        self._cipher = self._plan_cipher = CLEAR
        self.backend: Backend = LocalBackend(self._folder, paths=state_paths)
        if not sandbox and settings.backend:
            raise error("Unsupported backend", "Only local state is supported.", settings.backend.span)

    def store(self, workspace: str) -> Store:
        return Store(self.backend.storage(workspace), self._cipher, self._plan_cipher, self._folder, self._warn)


def open_store(
    folder: str,
    data_dir: str,
    settings: Module,
    variables: Variables,
    sandbox: bool = False,
    state_paths: StatePaths | None = None,
    warn: Callable[[Diagnostic], None] = lambda _: None,
) -> Store:
    """The selected workspace's state."""
    return Workspaces(folder, data_dir, settings, variables, sandbox, state_paths, warn).store(
        current_workspace(data_dir)
    )


def read_remote_state(folder: str, kind: str, config: Value, workspace: str) -> Value:
    """The outputs of another state. Relative paths start at `folder`."""
    path = config.items.get("path", "") if isinstance(config, Object) else ""
    store = Store(LocalBackend(folder, str(path)).storage(workspace))
    return Object({name: output.value for name, output in store.read().outputs.items()})
