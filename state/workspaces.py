"""Every state that one backend holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from msgspec import Struct

from language.diagnostics import Diagnostic, error, plural, suggest
from state.cipher import Cipher
from state.errors import Damaged
from state.snapshot import Snapshot
from state.storage import DEFAULT_WORKSPACE, Backend
from state.store import Store


class Workspaces(Struct):
    backend: Backend
    cipher: Cipher
    plan_cipher: Cipher
    # Where the results of a run go if the backend won't take them.
    rescue_folder: str
    warn: Callable[[Diagnostic], None]

    def names(self) -> list[str]:
        return [DEFAULT_WORKSPACE, *(name for name in self.backend.workspaces() if name != DEFAULT_WORKSPACE)]

    def store(self, name: str) -> Store:
        return Store(self.backend.storage(name), self.cipher, self.plan_cipher, self.rescue_folder, self.warn)

    @contextmanager
    def locked(self, name: str, operation: str, timeout: float | None) -> Iterator[Store]:
        """With no timeout, it isn't locked."""
        store = self.store(name)
        with nullcontext() if timeout is None else store.lock(operation, timeout):
            yield store

    def require(self, name: str) -> None:
        if name not in (names := self.names()):
            hint = suggest(name, names) or f' "engine workspace new {name}" creates it.'
            raise error("No such workspace", f'There is no workspace "{name}".{hint}')

    def create(self, name: str, timeout: float | None, contents: Snapshot | None = None) -> None:
        if name in self.names():
            raise error("The workspace exists", f'There is already a workspace "{name}".')
        if self.backend.create_workspace(name) and contents is None:
            return
        with self.locked(name, "workspace-new", timeout) as store:
            store.read()
            # A run that died may have left a journal and no state yet.
            if store.exists and contents:
                raise error("The workspace exists", f'There is already a state for "{name}".')
            store.replace(contents or store.read())

    def delete(self, name: str, timeout: float | None, force: bool) -> int:
        """Returns how many objects it still tracked."""
        self.require(name)
        with self.locked(name, "workspace-delete", timeout) as store:
            tracked = 0
            with suppress(Damaged) if force else nullcontext():
                tracked = store.read().managed_count
            if tracked and not force:
                raise error(
                    "The workspace is not empty",
                    f'"{name}" tracks {plural(tracked, "object")}. Destroy first, or use -force to stop tracking.',
                )
            store.delete()
        self.backend.remove_workspace(name)
        return tracked
