"""Replacing a whole state: with a file, or with an earlier snapshot."""

from __future__ import annotations

from contextlib import suppress

from language.diagnostics import error
from state import files, format4
from state.errors import Damaged
from state.recovery import fingerprint, fingerprints
from state.snapshot import Snapshot
from state.store import Store


def parse(store: Store, data: bytes, name: str) -> Snapshot:
    """A file that the user hands in, encrypted or not."""
    return format4.decode(store.cipher.accepting_clear().unseal(data, name), name)


def read_file(store: Store, path: str) -> Snapshot:
    data = files.read(path)
    if data is None:
        raise error("No such file", f"{path} doesn't exist.")
    return parse(store, data, path)


def is_serial(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 20


def find(store: Store, name: str) -> Snapshot:
    """By a serial, a path, or the word "current"."""
    if name == "current":
        return store.read()
    if not is_serial(name):
        return read_file(store, name)
    # The history lacks the present state if another tool wrote it, or a run was interrupted.
    with suppress(Damaged):
        if (current := store.read()).serial == int(name) and store.exists:
            return current
    return store.history.load(int(name))


def push(store: Store, snapshot: Snapshot, force: bool) -> None:
    if not force:
        current = store.read()
        same = current.lineage == snapshot.lineage
        if same and store.exists and format4.same_content(current, snapshot):
            return
        if current.objects or current.outputs or current.pending or same:
            _check_follows(current, snapshot)
    store.replace(snapshot)


def _check_follows(current: Snapshot, pushed: Snapshot) -> None:
    if current.lineage and pushed.lineage and current.lineage != pushed.lineage:
        reason = f"Its lineage is {pushed.lineage}, and the stored state's is {current.lineage}: they are unrelated."
    elif pushed.serial < current.serial:
        reason = f"Its serial is {pushed.serial}, and the stored state is newer, at {current.serial}."
    elif pushed.serial == current.serial:
        reason = f"It has the stored state's serial, {current.serial}, but other contents. Raise its serial."
    else:
        return
    raise error("The file was not pushed", f"{reason} With -force it replaces the stored state all the same.")


def forgotten_by(store: Store, earlier: Snapshot) -> list[str]:
    """The real objects that are tracked now, and wouldn't be after going back to `earlier`."""
    try:
        current = store.read()
    except Damaged:
        return []
    kept = fingerprints(earlier.objects)
    return sorted(
        str(address)
        for address, stored in current.objects.items()
        if address.resource.mode == "managed" and fingerprint(address, stored) not in kept
    )


def roll_back(store: Store, earlier: Snapshot) -> None:
    """Creates that are in doubt stay so, since going back settles nothing about them."""
    with suppress(Damaged):
        if (current := store.read()).lineage == earlier.lineage:
            earlier.pending = current.pending
    store.replace(earlier)
