"""The states that tests make. Each is journaled in a folder of its own, until nothing real is left in it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress

from engine.testing.mock_provider import is_mocked
from engine.testing.results import Leftover
from language.addresses import InstanceAddress
from language.diagnostics import Diagnostic, EngineError, warning
from state import files
from state.backends.local import STATE_FILE, LocalBackend
from state.backends.local_files import FolderShelf
from state.cipher import Cipher
from state.locks import LockHeld
from state.storage import DEFAULT_WORKSPACE
from state.store import Store

_LONGEST_LABEL = 80


class TestState:
    """Nothing is on the disk before `hold`. Its lock tells other runs that the state is still in use."""

    def __init__(self, folder: str, cipher: Cipher, warn: Callable[[Diagnostic], None]) -> None:
        self.store = Store(LocalBackend(folder).storage(DEFAULT_WORKSPACE), cipher, rescue_folder=folder, warn=warn)
        self._folder = folder
        self._lock: ExitStack | None = None

    def hold(self) -> None:
        if self._lock is None:
            with files.reporting("create", self._folder):
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
            lock = ExitStack()
            lock.enter_context(self.store.lock("test"))
            self._lock = lock

    def release(self) -> Leftover | None:
        """Delete it, unless it tracks something real. Then it keeps only that, so that a destroy can take it."""
        if self._lock is None:
            return None
        with self._lock:
            state = self.store.read()
            state.objects = {
                address: stored
                for address, stored in state.objects.items()
                if address.resource.mode == "managed" and not is_mocked(stored)
            }
            if left := sorted({*state.objects, *state.pending}, key=InstanceAddress.sort_key):
                self.store.write(state)
                return Leftover(os.path.join(self._folder, STATE_FILE), left)
            shutil.rmtree(self._folder, ignore_errors=True)
        return None


class States:
    def __init__(self, data_dir: str, sandbox: bool, cipher: Cipher, warn: Callable[[Diagnostic], None]) -> None:
        self._home = os.path.join(data_dir, *["sandbox"] * sandbox, "test-states")
        self._cipher = cipher
        self._warn = warn

    def new(self, file: str, run: str) -> TestState:
        label = re.sub(r"[^\w-]+", "-", f"{file.rsplit('.', 2)[0]}-{run}", flags=re.ASCII)[-_LONGEST_LABEL:]
        return self._at(f"{label}-{os.urandom(4).hex()}")

    def abandoned(self) -> Iterator[Diagnostic]:
        """A warning for each state that an earlier command left objects in."""
        for name in FolderShelf(self._home).names():
            # A folder without a state file is one that another command has only just made.
            if not os.path.exists(os.path.join(self._home, name, STATE_FILE)):
                continue
            state = self._at(name)
            try:
                with suppress(LockHeld):
                    state.hold()
                if leftover := state.release():
                    yield warning("An earlier test left objects behind", advice(leftover))
            except EngineError as failure:
                yield warning("An earlier test left a state that can't be read", str(failure))

    def _at(self, name: str) -> TestState:
        return TestState(os.path.join(self._home, name), self._cipher, self._warn)


def advice(leftover: Leftover) -> str:
    from shlex import quote

    listed = "".join(f"\n  - {each}" for each in leftover.addresses)
    return (
        f"These may still exist:{listed}\n\nTheir state is kept. To destroy them, run this in the folder of the module "
        f"that made them, with the variables that it had:\n\n  engine destroy {quote(f'-state={leftover.path}')}"
    )
