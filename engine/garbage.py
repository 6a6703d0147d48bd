"""Nearly all that a run makes lives to its end, so frequent collections would find nothing, and double its time."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARE = (200_000, 100, 100)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Of several runs at once, the first sets the thresholds and restores them."""
    usual = gc.get_threshold()
    if usual[0] == _RARE[0]:
        yield
        return
    gc.set_threshold(*_RARE)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
