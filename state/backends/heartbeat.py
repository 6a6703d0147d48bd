"""A lock that shows that its holder is alive, so that a dead holder's can be taken over."""

from __future__ import annotations

import os
import threading
import time
from contextlib import suppress
from hashlib import sha256

from msgspec import json
from msgspec.structs import replace

from language.diagnostics import EngineError, error
from state.backends.cells import Cell, Conflict, Contents
from state.backends.remote import Lock
from state.errors import Superseded
from state.locks import Heartbeat, LockHeld, LockInfo, check_lock_id, parse_lock
from state.storage import Warn

VERSION = 1
_DEFAULT_LEASE = 20
_BEATS_PER_LEASE = 10


def with_heartbeat(info: LockInfo) -> LockInfo:
    text = os.environ.get("ENGINE_LOCK_LEASE") or str(_DEFAULT_LEASE)
    if not (text.isascii() and text.isdigit() and len(text) < 5 and int(text)):
        raise error("Invalid ENGINE_LOCK_LEASE", f'It takes a number of seconds from 1 to 9999, not "{text}".')
    return replace(info, heartbeat=Heartbeat(VERSION, int(text), 0, _machine(), os.getpid()))


def _machine() -> str:
    try:
        with open("/proc/sys/kernel/random/boot_id") as file:
            facts = f"{os.uname().nodename} {file.read()} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return ""
    return sha256(facts.encode()).hexdigest()[:16]


def process_is_gone(heartbeat: Heartbeat) -> bool:
    return bool(heartbeat.machine) and heartbeat.machine == _machine() and not _is_running(heartbeat.pid)


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except (PermissionError, OverflowError):
        pass
    return True


def warn_of_takeover(warn: Warn, holder: LockInfo) -> None:
    warn(
        "Took over the lock of a run that died",
        f"{holder.who} locked the state at {holder.created}, and has given no sign of life.",
    )


class HeartbeatLock(Lock):
    """No two clocks are compared: a holder is dead if its lock stands still while we watch it for a whole lease."""

    def __init__(self, cell: Cell, place: str) -> None:
        self._cell = cell
        self._place = place
        self._mutex = threading.Lock()
        self._stop = threading.Event()
        self._info: LockInfo | None = None
        self._version = ""
        self._lost = False
        # By two clocks, since one stops while a machine sleeps and the other may be set back.
        self._renewed = (0.0, 0.0)

    def acquire(self, info: LockInfo, warn: Warn) -> None:
        info, abandoned = with_heartbeat(info), None
        while True:
            began = time.monotonic(), time.time()
            try:
                self._version = self._cell.swap(json.encode(info), abandoned.version if abandoned else "")
                break
            except Conflict:
                abandoned = self._watch()
        if abandoned:
            warn_of_takeover(warn, parse_lock(abandoned.data))
        self._info, self._renewed, self._lost, self._stop = info, began, False, threading.Event()
        threading.Thread(target=self._beat, args=(self._stop, _lease(info)), daemon=True).start()

    def _watch(self) -> Contents | None:
        """The lock if its holder is dead, or None if it is free. Raises `LockHeld` otherwise."""
        first = self._cell.get()
        if first is None:
            time.sleep(0.05)
            return None
        holder = parse_lock(first.data)
        if holder.heartbeat is None or holder.heartbeat.version > VERSION:
            raise LockHeld(self._place, holder)
        lease, began = _lease(holder), time.monotonic()
        while True:
            time.sleep(min(lease / _BEATS_PER_LEASE / 2, 0.5))
            waited, latest = time.monotonic() - began, self._cell.get()
            if latest is None:
                return None
            if latest != first:
                raise LockHeld(self._place, parse_lock(latest.data))
            # A cloned machine can look like this one, so a missing process only shortens the wait.
            if waited >= lease or (waited >= lease / 4 and process_is_gone(holder.heartbeat)):
                return first

    def _beat(self, stop: threading.Event, lease: float) -> None:
        while not stop.wait(lease / _BEATS_PER_LEASE):
            # If the backend stays away, `confirm` finds that out before the next write.
            with suppress(EngineError), self._mutex:
                if not stop.is_set():
                    self._renew()

    def _renew(self) -> None:
        if self._lost or not (self._info and self._info.heartbeat):
            return
        began = time.monotonic(), time.time()
        beat = self._info.heartbeat
        self._info = replace(self._info, heartbeat=replace(beat, count=beat.count + 1))
        while True:
            try:
                self._version, self._renewed = self._cell.put(json.encode(self._info), self._version), began
                return
            except Conflict:
                # It is still ours if an earlier beat arrived though its reply didn't.
                found = self._cell.get()
                if not found or parse_lock(found.data).id != self._info.id:
                    self._lost = True
                    return
                if found.version == self._version:
                    return
                self._version = found.version

    def _is_fresh(self, info: LockInfo) -> bool:
        return max(time.monotonic() - self._renewed[0], time.time() - self._renewed[1]) < _lease(info) / 4

    def confirm(self) -> None:
        if self._info and not self._is_fresh(self._info):
            with self._mutex:
                self._renew()
        if self._info and self._lost:
            raise Superseded(self._place)

    def release(self) -> None:
        if self._info is None:
            return
        self._stop.set()
        with self._mutex:
            try:
                # Not every store can delete on a condition, so make sure that it is ours, and for long enough.
                if not self._is_fresh(self._info):
                    self._renew()
                found = None if self._lost else self._cell.get()
                if found and parse_lock(found.data).id == self._info.id:
                    self._cell.delete()
            finally:
                self._info = None

    def force_release(self, lock_id: str) -> bool:
        found = self._cell.get()
        if found:
            # On GCS, the references give the object's version as the lock's id.
            if lock_id != found.version:
                check_lock_id(self._place, parse_lock(found.data), lock_id)
            self._cell.delete()
        return found is not None


def _lease(info: LockInfo) -> float:
    return max(info.heartbeat.lease, 1) if info.heartbeat else _DEFAULT_LEASE
