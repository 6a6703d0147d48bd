"""One request that answers many callers."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class _Entry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.asked_at: float | None = None
        self.answer: Any = None


class Shared:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}

    def get(self, key: Hashable, fetch: Callable[[], T], since: float = float("-inf")) -> T:
        """The last answer for `key`, if it was asked for after `since` on the monotonic clock. Otherwise a new one."""
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        with entry.lock:
            if entry.asked_at is None or entry.asked_at <= since:
                asked_at = time.monotonic()
                entry.answer = fetch()
                entry.asked_at = asked_at
            answer: T = entry.answer
            return answer
