"""The states that tests make. Each is journaled in a folder of its own, until nothing real is left in it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from shlex import quote

from engine.testing import origin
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
_ORIGIN_FILE = "origin.json"


class TestState:
    """Nothing is on the disk before `hold`. Its lock tells other runs that the state is still in use."""

    def __init__(self, folder: str, sandbox: bool, cipher: Cipher, warn: Callable[[Diagnostic], None]) -> None:
        self.store = Store(LocalBackend(folder).storage(DEFAULT_WORKSPACE), cipher, rescue_folder=folder, warn=warn)
        self.path = os.path.join(folder, STATE_FILE)
        self._folder = folder
        self._origin_path = os.path.join(folder, _ORIGIN_FILE)
        self._command = "engine -sandbox" if sandbox else "engine"
        self._cipher = cipher
        self._lock: ExitStack | None = None

    @property
    def last_resort(self) -> str:
        command = f"{self._command} destroy {quote(f'-state={self.path}')}"
        return f"Failing that, run this with a configuration that has the same providers:\n\n  {command}"

    def hold(self) -> None:
        if self._lock is None:
            with files.reporting("create", self._folder):
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
            lock = ExitStack()
            lock.enter_context(self.store.lock("test"))
            self._lock = lock

    def record(self, made_by: origin.Origin) -> None:
        self.hold()
        files.write(self._origin_path, self._cipher.seal(origin.encode(made_by)))

    def recorded(self) -> origin.Origin:
        data = self._cipher.unseal(files.read(self._origin_path) or b"", self._origin_path)
        return origin.decode(data, self._origin_path)

    def tracks_something(self) -> bool:
        state = self.store.read()
        return bool(state.objects or state.pending)

    def release(self) -> Leftover | None:
        """Delete it, unless it tracks something real. Then it keeps only that, so that a destroy can take it."""
        lock, self._lock = self._lock, None
        if lock is None:
            return None
        with lock:
            state = self.store.read()
            state.objects = {
                address: stored
                for address, stored in state.objects.items()
                if address.resource.mode == "managed" and not is_mocked(stored)
            }
            state.pending = {address: each for address, each in state.pending.items() if not is_mocked(each.planned)}
            if left := sorted({*state.objects, *state.pending}, key=InstanceAddress.sort_key):
                self.store.write(state)
                return Leftover(self.path, left, self._command)
            shutil.rmtree(self._folder, ignore_errors=True)
        return None


class States:
    def __init__(self, data_dir: str, sandbox: bool, cipher: Cipher, warn: Callable[[Diagnostic], None]) -> None:
        self._home = os.path.join(data_dir, *["sandbox"] * sandbox, "test-states")
        self._sandbox = sandbox
        self._cipher = cipher
        self._warn = warn

    def new(self, file: str, run: str) -> TestState:
        label = re.sub(r"[^\w-]+", "-", f"{file.rsplit('.', 2)[0]}-{run}", flags=re.ASCII)[-_LONGEST_LABEL:]
        return self._at(f"{label}-{os.urandom(4).hex()}")

    def abandoned(self) -> Iterator[TestState]:
        """Those that no running command holds. Each is held, until it is released."""
        for name in FolderShelf(self._home).names():
            # A folder without this file is one that another command has only just made.
            if os.path.exists(os.path.join(self._home, name, _ORIGIN_FILE)):
                state = self._at(name)
                try:
                    state.hold()
                except LockHeld:
                    continue
                yield state

    def reminders(self) -> Iterator[Diagnostic]:
        """A warning for each state that an earlier command left objects in."""
        for state in self.abandoned():
            try:
                if leftover := state.release():
                    yield warning("An earlier test left objects behind", leftover.advice)
            except EngineError as failure:
                yield warning("An earlier test left a state that can't be read", str(failure))

    def _at(self, name: str) -> TestState:
        return TestState(os.path.join(self._home, name), self._sandbox, self._cipher, self._warn)
