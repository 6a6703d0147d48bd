"""Keeping what a function derives from a large collection, such as its sorted keys or an index of its items.

The evaluator's memo only helps a call whose arguments all repeat. In `[for k in a : contains(b, k)]`, one doesn't.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from language.values.model import Keyed, Sequential

_Collection = TypeVar("_Collection", bound=Sequential | Keyed)
_Result = TypeVar("_Result")

_FEWEST_ITEMS = 16
_MOST_KEPT = 32


def cached_by_identity(work: Callable[[_Collection], _Result]) -> Callable[[_Collection], _Result]:
    """Unlike `lru_cache`, this goes by identity: hashing a collection would cost as much as the work."""
    # Holding the collection keeps its id from being used again.
    kept: dict[int, tuple[_Collection, _Result]] = {}

    def recalled(collection: _Collection) -> _Result:
        if len(collection.items) < _FEWEST_ITEMS:
            return work(collection)
        found = kept.get(id(collection))
        if not found:
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            found = kept[id(collection)] = collection, work(collection)
        return found[1]

    return recalled
