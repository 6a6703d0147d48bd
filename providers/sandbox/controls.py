"""Changes that the clouds make behind a user's back."""

from __future__ import annotations

from language.diagnostics import error, suggest
from providers.sandbox.cloud import World
from providers.sandbox.sandbox import all_kinds, kind_named
from providers.sandbox.store import Record


def resource_types() -> list[str]:
    return [name for name, kind in all_kinds().items() if kind.remove]


def delete(world: World, name: str, type_name: str = "") -> Record:
    record = _find(world, name, type_name, "remove", "object")
    remove = kind_named(record.kind).remove
    assert remove
    remove(world, record)
    return record


def grow(world: World, name: str, size: int | None = None, type_name: str = "") -> int:
    record = _find(world, name, type_name, "grow", "pool")
    resize = kind_named(record.kind).grow
    assert resize
    return resize(world, record, size)


def preempt(world: World, name: str, type_name: str = "") -> Record:
    record = _find(world, name, type_name, "preempt", "TPU request or node")
    take_back = kind_named(record.kind).preempt
    assert take_back
    take_back(world, record)
    return record


def _find(world: World, name: str, type_name: str, action: str, noun: str) -> Record:
    """The one object with this id or name among the kinds that have `action`. Listed objects come first."""
    kinds = [each for each, kind in all_kinds().items() if getattr(kind, action) and type_name in ("", each)]
    found = [record for kind in kinds for record in world.store.find(kind, id=name)]
    found = found or [record for kind in kinds for record in world.store.find(kind, name=name)]
    found = [record for record in found if record.listed] or found
    if not found:
        names = [each for kind, _, each in world.store.listed() if kind in kinds]
        raise error("Nothing by that name", f'The sandbox has no {type_name or noun} "{name}".' + suggest(name, names))
    if len(found) > 1:
        choices = "".join(f"\n  {record.kind}  {record.id}" for record in found)
        raise error("Several objects by that name", f'Give an id or a -type in place of "{name}" alone:\n{choices}')
    return found[0]
