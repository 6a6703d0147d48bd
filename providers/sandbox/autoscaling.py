"""What every cloud's autoscaler has in common."""

from __future__ import annotations

from language.diagnostics import error


def grown_size(name: str, current: int, maximum: int | None, wanted: int | None) -> int:
    """`maximum` is None for a pool that isn't autoscaled. With no size `wanted`, it grows by one."""
    if maximum is None:
        raise error("The pool can't grow", f'"{name}" is not autoscaled.')
    size = current + 1 if wanted is None else wanted
    if not current < size <= maximum:
        raise error("The pool can't grow", f'"{name}" has size {current} and may grow to {maximum}, so not to {size}.')
    return size
