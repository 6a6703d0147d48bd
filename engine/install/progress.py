"""How installing tells of its work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from language.diagnostics import Diagnostic

# Takes the bytes so far, and the size if it is known.
Advance: TypeAlias = Callable[[int, int | None], None]


class Progress:
    """Says nothing. Views override the methods, which are called from several threads."""

    def say(self, line: str) -> None:
        """Report a step."""

    def warn(self, diagnostic: Diagnostic) -> None:
        """Report a warning."""

    @contextmanager
    def downloading(self, name: str) -> Iterator[Advance]:
        yield lambda done, size: None
