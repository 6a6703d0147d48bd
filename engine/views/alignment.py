"""Lining up two sequences, so that a diff shows only what differs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypeAlias

from language.values.model import Keyed, Value, same

# An item before and after. None stands for the side that lacks it.
Pair: TypeAlias = tuple[Value | None, Value | None]

# Matching is quadratic at worst, so past this many comparisons a stretch is shown item by item.
_MOST_COMPARISONS = 4_000_000


def unchanged(before: Value | None, after: Value | None) -> bool:
    return before is not None and after is not None and same(before, after)


def align_sets(before: Sequence[Value], after: Sequence[Value]) -> list[Pair]:
    """What went and what stayed, then what came."""
    old, new = set(before), set(after)
    pairs: list[Pair] = [(item, item if item in new else None) for item in before]
    return pairs + [(None, item) for item in after if item not in old]


def align_lists(before: Sequence[Value], after: Sequence[Value], edits: bool = True) -> list[Pair]:
    """With `edits`, an item that takes another's place is paired with it, rather than removed and added."""
    shorter = min(len(before), len(after))
    head = next((index for index in range(shorter) if not same(before[index], after[index])), shorter)
    tail = next((n for n in range(shorter - head) if not same(before[-1 - n], after[-1 - n])), shorter - head)
    pairs: list[Pair] = [(item, item) for item in before[:head]]
    for old, new, equal in _stretches(before[head : len(before) - tail], after[head : len(after) - tail]):
        if equal or (edits and (len(old) == len(new) or all(isinstance(item, Keyed) for item in (*old, *new)))):
            pairs += zip_longest(old, new)
        else:
            pairs += [(item, None) for item in old]
            pairs += [(None, item) for item in new]
    return pairs + [(item, item) for item in before[len(before) - tail :]]


def _stretches(old: Sequence[Value], new: Sequence[Value]) -> Iterator[tuple[Sequence[Value], Sequence[Value], bool]]:
    if not 1 < len(old) * len(new) <= _MOST_COMPARISONS:
        yield old, new, False
        return
    from difflib import SequenceMatcher

    # The type keeps true apart from 1.
    matcher = SequenceMatcher(None, [(type(item), item) for item in old], [(type(item), item) for item in new])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield old[old_start:old_end], new[new_start:new_end], tag == "equal"


def with_context(pairs: Sequence[Pair], context: int) -> Iterator[Pair | int]:
    """The pairs within `context` of a change. Each run of the others is replaced by its length."""
    changed = [index for index, pair in enumerate(pairs) if not unchanged(*pair)]
    shown = {near for index in changed for near in range(index - context, index + context + 1)}
    hidden = 0
    for index, pair in enumerate(pairs):
        if index not in shown:
            hidden += 1
            continue
        if hidden:
            yield hidden
        hidden = 0
        yield pair
    if hidden:
        yield hidden
