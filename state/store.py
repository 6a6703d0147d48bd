"""One workspace's state: reading it with its journal, locking it, and writing it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from language.diagnostics import Diagnostic, EngineError, plural, warning
from language.stamps import new_uuid
from state import files, format4, locks
from state.cipher import CLEAR, Cipher
from state.errors import Blank, Damaged, StateError
from state.snapshot import Snapshot
from state.storage import Storage

if TYPE_CHECKING:
    from state.frames import Base
    from state.history import History
    from state.journal import Journal

_WAY_BACK = (
    'It has been left as it is. "engine state history" lists the snapshots that "engine state rollback" restores, '
    'and "engine state push -force" takes a backup file.'
)


class Store:
    def __init__(
        self,
        storage: Storage,
        cipher: Cipher = CLEAR,
        plan_cipher: Cipher = CLEAR,
        rescue_folder: str = ".",
        warn: Callable[[Diagnostic], None] = lambda _: None,
    ) -> None:
        self.storage = storage
        self.cipher = cipher
        # Where the results of a run go if the backend won't take them.
        self.rescue_path = os.path.join(rescue_folder, "errored.tfstate")
        self._plan_cipher = plan_cipher
        self._warn = warn
        self._warned: set[Diagnostic] = set()
        # What the backend holds, as a snapshot and as bytes, and the same with the journal replayed.
        self.stored = Snapshot()
        self._data: bytes | None = None
        self._recovered: Snapshot | None = None
        self._has_journal = False
        self._locked = False
        self._operation = "write"
        self._backed_up = False
        # The text of the last write, until it has gone into the history.
        self._unrecorded: bytes | None = None

    @property
    def history(self) -> History:
        from state.history import History

        return History(self.storage.history, self.cipher)

    @property
    def exists(self) -> bool:
        """Whether the last `read` found a state, or a journal in place of one."""
        return bool(self._data or (self._recovered and self._recovered is not self.stored))

    @contextmanager
    def lock(self, operation: str, timeout: float = 0.0) -> Iterator[None]:
        info = locks.new_lock(operation, self.storage.place)
        deadline, pause = time.monotonic() + timeout, 0.02
        while True:
            try:
                self.storage.lock(info, self.warn)
                break
            except locks.LockHeld:
                if (left := deadline - time.monotonic()) <= 0:
                    raise
                time.sleep(min(pause, left))
                pause = min(pause * 1.5, 1.0 if self.storage.is_remote else 0.1)
        self._locked, self._operation, self._recovered = True, operation, None
        try:
            yield
        finally:
            self._locked = False
            try:
                self.storage.unlock()
            except EngineError as problem:
                self.warn("The state's lock was not released", f"{problem}\n\nIts ID is {info.id}.")
            self.storage.close()

    def warn(self, summary: str, detail: str) -> None:
        if (diagnostic := warning(summary, detail)) not in self._warned:
            self._warned.add(diagnostic)
            self._warn(diagnostic)

    def read(self) -> Snapshot:
        """The state with its journal replayed. It writes nothing, and needs no lock."""
        return (self._recovered if self._recovered and self._locked else self._load()).copy()

    def _load(self) -> Snapshot:
        self._recovered = None
        # In this order, a run that folds between the two reads only makes the state newer than the journal.
        lines = self.storage.journal.read()
        self._has_journal = bool(lines)
        self._data = self.storage.read()
        self.stored = self._decode_stored()
        self._recovered = self._recover(lines) if lines else self.stored
        if self._locked and os.path.exists(self.rescue_path):
            from state.rescue import warn_if_unpushed

            warn_if_unpushed(self, self._recovered)
        return self._recovered

    def _decode_stored(self) -> Snapshot:
        place = self.storage.place
        found = None
        if self._data and not self._data.isspace():
            try:
                found = self.decode(self._data, place)
            except Damaged as problem:
                [fault] = problem.diagnostics
                raise Damaged(fault.summary, f"{fault.detail}\n\n{_WAY_BACK}") from None
        # No tool writes a state without a lineage or serial, so that and no objects is as suspect as an empty file.
        is_blank = self._data is not None and not (found and (found.lineage or found.serial or found.objects))
        if is_blank and (evidence := self._evidence_of_objects()):
            raise Blank("The state is empty", f"{place} holds nothing, but {evidence}.\n\n{_WAY_BACK}")
        if found:
            return found
        if self._data is None and self.storage.history.names() and (evidence := self._evidence_of_objects()):
            self.warn(
                "The state is missing",
                f'{place} is gone, but {evidence}. If it wasn\'t deleted on purpose, use "engine state rollback".',
            )
        self._data = None
        return Snapshot()

    def _evidence_of_objects(self) -> str:
        newest = self.history.entries(limit=1)
        if newest and newest[0].objects:
            return f"snapshot {newest[0].serial} in its history tracks {plural(newest[0].objects, 'object')}"
        path = self.storage.backup_path
        if self._data is not None and path and (backup := files.read(path)):
            with suppress(EngineError):
                if not self.decode(backup, path).managed_count:
                    return ""
            return f"its backup {path} is not empty"
        return ""

    def _recover(self, lines: list[bytes]) -> Snapshot:
        from state import frames, recovery

        base, records = frames.decode(lines, self.storage.journal, self.cipher)
        if base is None:
            return self.stored
        snapshot, journal = self.stored.copy(), self.storage.journal.place
        if base.checksum == frames.checksum(self._data):
            recovery.replay(snapshot, records)
        elif self._data is None:
            raise Damaged(
                "The state is missing",
                f"{self.storage.place} is gone or empty, but an interrupted run was working on it. "
                f"To start from nothing, delete the journal {journal}.\n\n{_WAY_BACK}",
            )
        elif base.checksum and base.lineage != snapshot.lineage:
            raise StateError(
                "The journal belongs to another state",
                f"An interrupted run left {journal} for the lineage {base.lineage}, but {self.storage.place} now has "
                f"the lineage {snapshot.lineage}. Put the earlier state back, or delete the journal.",
            )
        elif notes := recovery.merge(snapshot, records):
            self.warn(
                "An interrupted run was merged into a newer state",
                "Another tool wrote the state without knowing of these objects:\n  " + "\n  ".join(notes),
            )
        if format4.same_content(snapshot, self.stored):
            return self.stored
        snapshot.lineage = snapshot.lineage or base.lineage
        snapshot.serial = (snapshot.serial if self._data else base.serial) + 1
        return snapshot

    def decode(self, data: bytes, name: str) -> Snapshot:
        return format4.decode(self.cipher.unseal(data, name), name)

    def seal(self, plan: bytes) -> bytes:
        return self._plan_cipher.seal(plan)

    def unseal(self, plan: bytes) -> bytes:
        return self._plan_cipher.unseal(plan, "The saved plan")

    def write(self, snapshot: Snapshot) -> None:
        """Store an edited snapshot under the next serial, unless it says nothing new."""
        self._settle()
        if self.needs_saving(snapshot):
            self.save(snapshot)
        self.finish()

    def replace(self, snapshot: Snapshot) -> None:
        """Store a snapshot under its own lineage, with its own serial unless that would go back.

        A damaged state is set aside in the history, and the objects that a journal for it made are merged in.
        """
        try:
            self._settle()
        except Damaged:
            self._salvage(snapshot)
        if snapshot.lineage and snapshot.lineage != self.stored.lineage:
            self._back_up()
            self.stored = Snapshot(snapshot.lineage)
        self.stored.serial = max(self.stored.serial, snapshot.serial - 1)
        self.save(snapshot)
        self.finish()

    def _salvage(self, snapshot: Snapshot) -> None:
        from state import frames, recovery

        if self._data:
            self.history.keep_damaged(self._data, frames.checksum(self._data))
        base, records = frames.decode(self.storage.journal.read(), self.storage.journal, self.cipher)
        if base and base.lineage == snapshot.lineage:
            recovery.merge(snapshot, records)
        serial = max(self.history.newest_serial(), base.serial + 1 if base else 0)
        self.stored, self._data = Snapshot(snapshot.lineage, serial), None

    def delete(self) -> None:
        self.storage.journal.clear()
        self.history.clear()
        self.storage.delete()

    def begin(self, snapshot: Snapshot) -> Journal:
        """Start an apply. How `snapshot` differs from what is stored is the journal's first record."""
        from state.journal import Journal

        self._settle()
        self.stored.lineage = self.stored.lineage or snapshot.lineage or new_uuid()
        return Journal(self, snapshot)

    def _settle(self) -> None:
        """Fold what an interrupted run left, so that the stored state is all there is."""
        self.storage.check_writable()
        recovered = self._recovered or self._load()
        if self._data is None:
            # A state that starts afresh goes on counting, so that a serial names one snapshot of its history.
            self.stored.serial = self.history.newest_serial()
        if recovered is not self.stored:
            self.save(recovered)
        if self._has_journal:
            self.finish("recovery")

    # The rest is for `Journal`.

    @property
    def base(self) -> Base:
        from state.frames import Base, checksum

        return Base(self.stored.lineage, self.stored.serial, checksum(self._data))

    def needs_saving(self, snapshot: Snapshot) -> bool:
        if self._data is None or self.storage.reads_elsewhere or not self.cipher.is_current(self._data):
            return True
        return not format4.same_content(snapshot, self.stored)

    def save(self, snapshot: Snapshot) -> None:
        """Write the next state, and give `snapshot` its serial and lineage."""
        self.storage.confirm_lock()
        self._back_up()
        self._backed_up = True
        written = snapshot.copy()
        written.lineage = self.stored.lineage or snapshot.lineage or new_uuid()
        written.serial = self.stored.serial + 1
        text = format4.encode_compact(written)
        data = self.cipher.seal_state(format4.indent(text), written.serial, written.lineage)
        self.storage.write(data)
        snapshot.lineage, snapshot.serial = written.lineage, written.serial
        self.stored = self._recovered = written
        self._data, self._unrecorded = data, text

    def _back_up(self) -> None:
        """Before a run's first write."""
        if self._backed_up or self._data is None:
            return
        data = self._data
        text = self.cipher.unseal(data, self.storage.place)
        if not self.cipher.is_current(data):
            data = self.cipher.seal_state(text, self.stored.serial, self.stored.lineage)
        if self.cipher is not CLEAR:
            self.history.reseal()
        if self.storage.backup_path:
            files.write(self.storage.backup_path, data)
        self._add_to_history(text, "")
        self._backed_up = True

    def _add_to_history(self, text: bytes, operation: str) -> None:
        try:
            self.history.add(self.stored, text, self.base.checksum, operation)
        except EngineError as problem:
            self.warn("The state's history was not updated", str(problem))

    def finish(self, operation: str = "") -> None:
        """The stored state is complete, so the journal can go."""
        from state import frames

        self.storage.confirm_lock()
        self._has_journal = False
        # Lines that can't be deleted are made obsolete. Intents are kept, as another tool drops them from the state.
        if not self.storage.journal.clear() or self.stored.pending:
            frame = frames.Frame("", [frames.Intended(each) for each in self.stored.pending.values()], self.base)
            self.storage.journal.append(frames.encode(frame, self.cipher), supersedes=True)
        if self._unrecorded is not None:
            self._add_to_history(self._unrecorded, operation or self._operation)
            self._unrecorded = None
        if not operation:
            self._backed_up = False
