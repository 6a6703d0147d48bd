"""Planning an object from its configuration and its prior state, by the rules of Terraform's plugin SDK."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from language.values.model import UNKNOWN, Path
from providers.driver.fields import Data, Field, Fields
from providers.driver.plain import known


def plan_object(fields: Fields, prior: Data | None, config: Data) -> Data:
    """Whatever means the same as before keeps its prior value, so `!=` then tells what changes."""
    return {name: _plan_field(field, prior, name, config[name]) for name, field in fields.items()}


def _plan_field(field: Field, prior: Data | None, name: str, written: Any) -> Any:
    before = prior[name] if prior else None
    if field.lingers and prior and (written is None or (written == [] and field.fields is not None)):
        return before
    if _is_left_open(field, written):
        if field.computed:
            return before if prior else UNKNOWN if field.default is None else field.default
        written = field.default
    elif field.fields is not None and written is not UNKNOWN:
        if prior and before is None and _asks_for_nothing(field, field.fields, written):
            return None
        written = _plan_blocks(field, field.fields, before, written)
    elif isinstance(written, dict) and not known(written):
        # A value that turns out null takes its key with it, so not even the keys of this map are known.
        written = UNKNOWN
    return before if prior and _equivalent(field, before, written) else written


def _is_left_open(field: Field, written: Any) -> bool:
    """An empty string asks for the default or the cloud's choice, as variables that default to "" rely on."""
    if written == "":
        return field.computed or field.default is not None
    return written is None or (field.computed and field.fields is not None and written == [])


def _asks_for_nothing(field: Field, members: Fields, written: Any) -> bool:
    """Whether a block that the cloud may fill in is written with nothing but nulls and zeros."""
    if not (field.computed and field.is_singular and known(written)):
        return False
    return not any(member.required or member.default or written[name] for name, member in members.items())


def _plan_blocks(field: Field, members: Fields, before: Any, written: Any) -> Any:
    if field.is_singular:
        return plan_object(members, before, written)
    olds = list(before or ())
    if field.shape == "list":
        return [plan_object(members, olds[at] if at < len(olds) else None, item) for at, item in enumerate(written)]
    planned = []
    for item in written:
        match = next((old for old in olds if plan_object(members, old, item) == old), None)
        if match is not None:
            olds.remove(match)
        planned.append(plan_object(members, None, item) if match is None else match)
    return before if before and not olds and len(planned) == len(before) else planned


def _equivalent(field: Field, before: Any, after: Any) -> bool:
    if before == after:
        return True
    if not known(after):
        return False
    if field.same and (field.fields is not None or None not in (before, after)) and field.same(before, after):
        return True
    # Null and zero never differ, but an empty block is not the same as none.
    return not field.is_singular and not before and not after


def replaced_paths(fields: Fields, prior: Data, planned: Data) -> Iterator[Path]:
    """The changes that can't be made in place."""
    for name, field in fields.items():
        before, after = prior.get(name), planned.get(name)
        if before == after or not field.settable:
            continue
        # In a block that comes or goes, a member that is empty or left to the cloud changes nothing.
        blank = field.fields is None and not before and not after
        left_open = name not in prior and field.computed and after is UNKNOWN
        if field.replaces and not blank and not left_open:
            yield (name,)
        elif field.fields is not None:
            yield from _replaced_in_blocks(name, field, field.fields, before, after)


def _replaced_in_blocks(name: str, field: Field, members: Fields, before: Any, after: Any) -> Iterator[Path]:
    olds = [before or {}] if field.is_singular else list(before or ())
    if after is UNKNOWN:
        news = [dict.fromkeys(members, UNKNOWN)]
    else:
        news = [after or {}] if field.is_singular else list(after or ())
    if field.shape == "set":
        olds, news = [each for each in olds if each not in news], [each for each in news if each not in olds]
    for at in range(max(len(olds), len(news))):
        old, new = (items[at] if at < len(items) else {} for items in (olds, news))
        paired = bool(old and new) and after is not UNKNOWN and field.shape in ("one", "list")
        for path in replaced_paths(members, old, new):
            yield (name, at, *path) if paired else (name,)


def forget_volatile(fields: Fields, planned: Data) -> Data:
    """An object with unknown for whatever an update changes by the way."""
    result = dict(planned)
    for name, field in fields.items():
        item = planned[name]
        if field.volatile:
            result[name] = UNKNOWN
        elif field.fields and isinstance(item, dict):
            result[name] = forget_volatile(field.fields, item)
        elif field.fields and isinstance(item, list):
            result[name] = [forget_volatile(field.fields, each) for each in item]
    return result


def overlay(fields: Fields, known_so_far: Data, found: Data) -> Data:
    """An object brought up to date with what was read. A null collection stays null while the cloud's is empty."""
    result: Data = {}
    for name, field in fields.items():
        before = known_so_far.get(name)
        item = found.get(name, before)
        if field.fields and isinstance(item, dict):
            item = overlay(field.fields, before if isinstance(before, dict) else {}, item)
        elif field.fields is None and item in ([], {}) and not field.computed and name in known_so_far:
            item = None if before is None else item
        result[name] = field.default if item is None and field.local else item
    return result
