"""Keeping a run's results when the state can't be written."""

from __future__ import annotations

import os
import shlex
import tempfile
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from msgspec.structs import replace

from language.diagnostics import Diagnostic, EngineError
from state import files, format4
from state.errors import Superseded
from state.snapshot import Snapshot

if TYPE_CHECKING:
    from state.store import Store


def rescue(store: Store, snapshot: Snapshot, problem: EngineError, journaled: bool) -> EngineError:
    """`problem`, followed by where the results are and how to bring them back."""
    superseded = isinstance(problem, Superseded)
    if journaled and not superseded and not store.storage.is_remote:
        detail = f"They are in {store.storage.journal.place}. Put the fault right, and the next command picks them up."
        return EngineError(*problem.diagnostics, Diagnostic("The results of this run are safe", detail))
    # Ahead of the stored state and of its journal, so that a push is accepted. Never ahead of a successor's work.
    snapshot = replace(snapshot, serial=store.stored.serial + (0 if superseded else 2))
    data = store.cipher.seal_state(format4.encode(snapshot), snapshot.serial, snapshot.lineage)
    path = _keep(data, store.rescue_path)
    if path is None:
        detail = f'No file could be written. Save this as one, and give it to "engine state push":\n\n{data.decode()}'
    elif superseded:
        detail = (
            f"They are in {path}. Pushing it would undo the other run's work, so compare the two first, "
            f"and import what the state lacks:\n\n  engine state diff current {shlex.quote(path)}"
        )
    else:
        detail = (
            f"They are in {path}. Before anyone applies again, push them:\n\n  engine state push {shlex.quote(path)}"
        )
    return EngineError(*problem.diagnostics, Diagnostic("The results of this run are not in the state", detail))


def warn_if_unpushed(store: Store, current: Snapshot) -> None:
    path = store.rescue_path
    with suppress(EngineError):
        kept = store.decode(files.read(path) or b"", path)
        if current.lineage in ("", kept.lineage) and kept.serial > current.serial:
            detail = (
                f"Without them, objects may be made twice. Push them first:\n\n  engine state push {shlex.quote(path)}"
            )
            store.warn("The results of an earlier run are not in the state", detail)


def _keep(data: bytes, path: str) -> str | None:
    with suppress(EngineError):
        return _write_new(data, path)
    with suppress(EngineError, OSError):
        return _write_new(data, os.path.join(tempfile.mkdtemp(prefix="engine-"), os.path.basename(path)))
    return None


def _write_new(data: bytes, wanted: str) -> str:
    stem, ending = os.path.splitext(wanted)
    paths = (f"{stem}.{number}{ending}" if number else wanted for number in count())
    path = os.path.normpath(next(each for each in paths if not os.path.lexists(each)))
    files.write(path, data)
    return path
