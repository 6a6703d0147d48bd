"""Fetching several things at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from language.diagnostics import EngineError

T = TypeVar("T")
R = TypeVar("R")
_PARALLEL_DOWNLOADS = 6


def for_all(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Works on the items in parallel, and reports all their errors together."""
    pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
    try:
        futures = [pool.submit(work, item) for item in items]
        failures = [failure for future in futures if isinstance(failure := future.exception(), EngineError)]
    finally:
        # After Ctrl-C, nothing waits for a download.
        pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        raise EngineError(*dict.fromkeys(each for failure in failures for each in failure.diagnostics))
    return [future.result() for future in futures]
