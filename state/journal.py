"""The state while an apply changes it."""

from __future__ import annotations

import os
from _thread import RLock
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from language.addresses import InstanceAddress
from language.diagnostics import EngineError
from state import format4, frames
from state.errors import Superseded
from state.frames import Frame, Intended, Record, Results, Settled, Stored
from state.recovery import fingerprint, fingerprints
from state.snapshot import Intent, Snapshot, StoredObject, StoredOutput, object_id

if TYPE_CHECKING:
    from state.store import Store

# Disk space that is kept ready for the results of calls in flight: this much, and more for each pending create.
_RESERVE = 128 * 1024
_RESERVE_PER_INTENT = 16 * 1024
_FOLD_SECONDS_PER_OBJECT = 2e-5
# A bucket may keep every version of the state, and limits how often one object is written.
_REMOTE_FOLD_INTERVAL = 10.0


class Journal:
    """Changes show in `snapshot` at once, and are durable after `commit`. Any thread may call it.

    After a failed `commit`, start no new work. Go on recording results, and `close` will find a place for them.
    """

    def __init__(self, store: Store, start: Snapshot) -> None:
        self._store = store
        self._log = store.storage.journal
        self._mutex = RLock()
        self._run = os.urandom(8).hex()
        self._unsaved: list[Record] = []
        self._has_base = False
        self._closed = False
        self._unfolded = False
        self._known: set[tuple[str, str | bytes]] | None = None
        self._started = self._folded = monotonic()
        self._fold_seconds = len(store.stored.objects) * _FOLD_SECONDS_PER_OBJECT
        self.snapshot = store.stored.copy()
        self._catch_up(start)

    def _catch_up(self, start: Snapshot) -> None:
        gone: dict[InstanceAddress, StoredObject | None] = dict.fromkeys(self.snapshot.objects.keys() - start.objects)
        self._store_objects(gone)
        self._store_objects(start.objects)
        for address in self.snapshot.pending.keys() - start.pending.keys():
            self.abandon(address)
        for intent in start.pending.values():
            self.intend(intent)
        self.set_outputs(start.outputs, start.check_results)

    def intend(self, intent: Intent) -> None:
        with self._mutex:
            if self.snapshot.pending.get(intent.address) != intent:
                self.snapshot.pending[intent.address] = intent
                self._unsaved.append(Intended(intent))

    def abandon(self, address: InstanceAddress) -> None:
        with self._mutex:
            if self.snapshot.pending.pop(address, None):
                self._unsaved.append(Settled(address))

    def record(self, objects: Mapping[InstanceAddress, StoredObject | None]) -> None:
        """All of them or none survive a crash. An entry for a current address also settles its intent."""
        with self._mutex:
            self._store_objects(objects)
            if self.snapshot.pending:
                for address in objects:
                    self.abandon(address)

    def _store_objects(self, objects: Mapping[InstanceAddress, StoredObject | None]) -> None:
        live = self.snapshot.objects
        for address, each in objects.items():
            before = live.get(address)
            if before is each or format4.same_object(before, each):
                continue
            if each:
                live[address] = each
            else:
                del live[address]
            self._unsaved.append(Stored(address, each))
            self._unfolded = True

    def set_outputs(self, outputs: Mapping[str, StoredOutput], check_results: list[Any] | None) -> None:
        with self._mutex:
            results = Snapshot(outputs=dict(outputs), check_results=check_results)
            if not format4.same_results(self.snapshot, results):
                self.snapshot.outputs, self.snapshot.check_results = results.outputs, check_results
                self._unsaved.append(Results(format4.encode_outputs(results.outputs), check_results))

    def commit(self) -> None:
        with self._mutex:
            wrote = bool(self._unsaved)
            if wrote:
                self._flush()
                self._log.reserve(_RESERVE + _RESERVE_PER_INTENT * min(len(self.snapshot.pending), 1000))
            # Where the journal stays on this machine, only a snapshot can tell the team of an intent.
            self._unfolded |= wrote and not self._store.storage.shares_journal
            if self._unfolded and self._can_afford_fold():
                began = monotonic()
                self._fold()
                self._flush()
                self._folded = monotonic()
                self._fold_seconds += self._folded - began

    def _can_afford_fold(self) -> bool:
        """Other tools read only the state itself, so it is kept current for a small share of the run's time."""
        elapsed = monotonic() - self._started
        if not self._store.storage.shares_journal:
            return self._fold_seconds < 2 + elapsed / 2
        if self._store.storage.is_remote and monotonic() - self._folded < _REMOTE_FOLD_INTERVAL:
            return False
        return self._fold_seconds < 0.003 + elapsed / 25

    def _flush(self) -> None:
        self._store.storage.confirm_lock()
        records = self._unsaved
        self._tell_new_objects(records)
        if self._has_base:
            frame = Frame(self._run, records)
        else:
            carried: list[Record] = [Intended(intent) for intent in self._store.stored.pending.values()]
            frame = Frame(self._run, carried + records, self._store.base)
        self._log.append(frames.encode(frame, self._store.cipher), supersedes=not self._has_base)
        self._has_base, self._unsaved = True, []

    def _tell_new_objects(self, records: list[Record]) -> None:
        stored = self._store.stored.objects
        for record in records:
            if isinstance(record, Stored) and record.object and record.address.resource.mode == "managed":
                if self._known is None:
                    self._known = fingerprints(stored)
                if fingerprint(record.address, record.object) not in self._known:
                    record.is_new, record.replaces = True, object_id(stored.get(record.address))

    def _fold(self) -> None:
        self._store.save(self.snapshot)
        self._has_base = self._unfolded = False
        self._known, self._unsaved = None, []

    def close(self) -> None:
        """Fold everything into the state. If that fails, the error says where the results are."""
        with self._mutex:
            if self._closed:
                return
            self._closed = True
            try:
                # The journal must not lag behind the state, in case we die before it is removed.
                with suppress(EngineError):
                    if self._unsaved and self._has_base:
                        self._flush()
                if self._store.needs_saving(self.snapshot):
                    self._fold()
            except EngineError as problem:
                raise self._rescue(problem) from None
            self._store.finish()

    def _rescue(self, problem: EngineError) -> EngineError:
        from state.rescue import rescue

        with suppress(EngineError):
            if self._unsaved and not isinstance(problem, Superseded):
                self._flush()
        return rescue(self._store, self.snapshot, problem, journaled=not self._unsaved)
