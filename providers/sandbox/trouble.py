"""The bad day that is being rehearsed: failing requests, and shortages of capacity or quota."""

from __future__ import annotations

from random import Random

import msgspec
from msgspec import Struct

from providers.sandbox.store import Record, Store

FAULTS = ("429", "500", "502", "503", "drop")


class Faults(Struct, frozen=True):
    """`rate` of the requests whose "METHOD /path" holds `match` fail, until `count` have."""

    rate: float = 1.0
    kinds: tuple[str, ...] = FAULTS
    match: str = ""
    count: int | None = None
    # Whether a request that gets a 5xx or is dropped has taken effect. None leaves it to chance.
    after_effect: bool | None = None
    seed: int = 0


class Fault(Struct, frozen=True):
    kind: str
    after_effect: bool


def inject(store: Store, faults: Faults) -> None:
    store.put(Record("faults", "", body=msgspec.to_builtins(faults), notes={"seen": 0, "failed": 0}))


def draw_fault(store: Store, method: str, path: str) -> Fault | None:
    record = store.get("faults", "")
    if record is None:
        return None
    faults = msgspec.convert(record.body, Faults)
    if faults.match not in f"{method} {path}" or record.notes["failed"] == faults.count:
        return None
    chance = Random(f"{faults.seed}/{record.notes['seen']}")
    fails = chance.random() < faults.rate
    record.notes["seen"] += 1
    record.notes["failed"] += fails
    store.put(record)
    if not fails:
        return None
    kind = chance.choice(faults.kinds)
    after_effect = chance.random() < 0.5 if faults.after_effect is None else faults.after_effect
    return Fault(kind, after_effect and kind != "429")


def exhaust_capacity(store: Store, what: str) -> None:
    """`what` is a resource type, a zone or a machine type, or "" for everything."""
    store.put(Record("shortage", _folded(what)))


def lacks_capacity(store: Store, *descriptions: str) -> bool:
    return any(store.get("shortage", _folded(each)) for each in ("", *descriptions))


def set_quota(store: Store, kind: str, limit: int) -> None:
    """The kind "" stands for each one that has no quota of its own."""
    store.put(Record("quota", kind, body={"limit": limit}))


def reached_quota(store: Store, kind: str) -> int | None:
    """The quota, if it allows no more objects of this kind."""
    quota = store.get("quota", kind) or store.get("quota", "")
    return int(quota.body["limit"]) if quota and store.count(kind) >= quota.body["limit"] else None


def restore(store: Store, now: float) -> None:
    """End all trouble. What was waiting for capacity goes on."""
    for kind in ("faults", "shortage", "quota"):
        store.remove(kind)
    for waiter in store.find("waiter"):
        if record := store.get(waiter.parent, waiter.id):
            record.due = now
            store.put(record)
    store.remove("waiter")


def await_capacity(store: Store, record: Record) -> None:
    """Have a record settled again once the shortage is over."""
    store.put(Record("waiter", record.id, parent=record.kind))
    store.put(record)


def _folded(text: str) -> str:
    return text.lower().replace("-", "_")
