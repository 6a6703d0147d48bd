"""How large and how deep a file may be."""

import sys

from language.diagnostics import Diagnostic, EngineError, Span

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 500
# Up to this depth, Python's default stack is enough for everything that walks a tree.
SHALLOW = 24
_FRAMES_PER_LEVEL = 24


class TooDeepError(EngineError):
    """Unlike other syntax errors, this one ends the reading of a file."""


def allow_depth(depth: int, span: Span) -> None:
    """Refuse nesting past the limit. Short of it, make room on the stack for whatever walks the tree later."""
    if depth > MAX_NESTING:
        detail = f"Blocks and expressions may be nested {MAX_NESTING} levels deep at most."
        raise TooDeepError(Diagnostic("Nested too deeply", detail, span))
    if depth > SHALLOW:
        make_room_on_stack()


def make_room_on_stack() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_NESTING * _FRAMES_PER_LEVEL))
