"""From a root module's settings to the place where its state is kept."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from language.diagnostics import Diagnostic, EngineError, error
from language.values.json_codec import to_plain
from language.values.model import Object, Value
from state import files
from state.backends.arguments import KINDS, open_backend
from state.backends.local import LocalBackend, StatePaths
from state.cipher import CLEAR, Cipher
from state.storage import DEFAULT_WORKSPACE, Backend
from state.store import Store
from state.workspaces import Workspaces

if TYPE_CHECKING:
    from engine.config.model import Module
    from language.evaluator import Scope


Variables: TypeAlias = Callable[[], Mapping[str, Value]]
# In the data folder: the backend that `init` set up.
SAVED_FILE = "terraform.tfstate"
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~$&+=:@")


def check_workspace_name(name: str) -> str:
    if not name.strip(".") or not _NAME_CHARACTERS.issuperset(name):
        raise error(
            "Invalid workspace name",
            f'"{name}" can\'t name a workspace. Use letters, digits and the characters - _ . ~ $ & + = : @',
        )
    return name


def data_dir_of(folder: str) -> str:
    return os.path.join(folder, os.environ.get("TF_DATA_DIR") or ".terraform")


def uses_backend(settings: Module, data_dir: str) -> bool:
    """Whether there is a backend block, or `init` has seen one."""
    return bool(settings.backend) or os.path.exists(os.path.join(data_dir, SAVED_FILE))


def current_workspace(data_dir: str) -> str:
    selected = (files.read(os.path.join(data_dir, "environment")) or b"").decode("utf-8-sig", "replace").strip()
    return check_workspace_name(os.environ.get("TF_WORKSPACE") or selected or DEFAULT_WORKSPACE)


def select_workspace(data_dir: str, name: str) -> None:
    files.write(os.path.join(data_dir, "environment"), name.encode())


def static_scope(folder: str, settings: Module, variables: Variables) -> Scope:
    from engine.config.static import StaticScope

    return StaticScope(settings, variables, folder)


def ciphers(folder: str, settings: Module, variables: Variables) -> tuple[Cipher, Cipher, Cipher]:
    """For the state, for saved plans, and for the states of others."""
    if not settings.encryption and not os.environ.get("TF_ENCRYPTION"):
        return CLEAR, CLEAR, CLEAR
    from engine.encryption import read_ciphers

    return read_ciphers(settings.encryption, static_scope(folder, settings, variables))


def open_workspaces(
    folder: str,
    data_dir: str,
    settings: Module,
    variables: Variables,
    sandbox: bool = False,
    state_paths: StatePaths | None = None,
    warn: Callable[[Diagnostic], None] = lambda _: None,
) -> Workspaces:
    if sandbox and state_paths and (state_paths.state or state_paths.state_out):
        raise error("The sandbox has its own state", "-state and -state-out can't be used with -sandbox.")
    home = os.path.join(data_dir, "sandbox") if sandbox else folder
    backend = LocalBackend(home) if sandbox else _configured(folder, data_dir, settings, variables)
    if state_paths and isinstance(backend, LocalBackend):
        backend.paths = state_paths
    elif state_paths and (state_paths.state or state_paths.state_out):
        raise error("The state is not local", "-state and -state-out only work with the local backend.")
    cipher, plan_cipher, _ = ciphers(folder, settings, variables)
    return Workspaces(backend, cipher, plan_cipher, home, warn)


def _configured(folder: str, data_dir: str, settings: Module, variables: Variables) -> Backend:
    if not uses_backend(settings, data_dir):
        return LocalBackend(folder)
    from engine.backend_settings import from_block, initialized

    block = from_block(settings.backend, static_scope(folder, settings, variables)) if settings.backend else None
    chosen = initialized(block, data_dir)
    return chosen.open(folder, data_dir) if chosen else LocalBackend(folder)


def read_remote_state(
    folder: str,
    data_dir: str,
    settings: Module,
    variables: Variables,
    sandbox: bool,
    kind: str,
    config: Value,
    workspace: str,
) -> Value:
    """The outputs of another state. It takes no lock, and needs no right but to read that state."""
    if sandbox and kind != "local":
        raise error(
            "Not available in the sandbox", f'The sandbox reaches nothing real, so it can\'t read a "{kind}" state.'
        )
    try:
        backend = open_backend(kind, to_plain(config) or {}, folder, os.path.join(data_dir, "backend"))
    except EngineError as problem:
        [fault] = problem.diagnostics
        raise error(fault.summary, fault.detail, path=("config" if kind in KINDS else "backend",)) from None
    storage = backend.storage(check_workspace_name(workspace))
    try:
        data = storage.read()
    finally:
        storage.close()
    if not data:
        raise error("No such remote state", f'There is no state for the workspace "{workspace}" at {storage.place}.')
    snapshot = Store(storage, ciphers(folder, settings, variables)[2]).decode(data, storage.place)
    return Object({name: output.value for name, output in snapshot.outputs.items()})
