"""Errors and warnings as data, each tied to the exact text that caused it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from language.values.model import Path


class Source:
    """A file's text, under the name that messages show for it."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character offset, both counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Span(Struct, frozen=True, gc=False):
    """The characters `source.text[start:end]`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"


class Diagnostic(Struct, frozen=True):
    summary: str
    detail: str = ""
    span: Span | None = None
    severity: Literal["error", "warning"] = "error"
    # The object that was being worked on, such as `module.a.terraform_data.b[0]`.
    address: str | None = None
    # Where in a value the fault lies. Code that sees no source gives this, and its caller finds the span.
    path: Path = ()
    # Whether a condition that users wrote came out false, which a test may expect of `address`.
    is_condition: bool = False
    # The references in a failed assertion, each with its value as text.
    values: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        return f"{place}{self.summary}" + (f": {self.detail}" if self.detail else "")


class EngineError(Exception):
    """Something that a user can put right. Anything else that is raised is a bug."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    @property
    def reason(self) -> str:
        """What went wrong first, for a caller that says it in a message of its own."""
        return self.diagnostics[0].detail or self.diagnostics[0].summary

    def at(self, span: Span | None) -> EngineError:
        """This error, with `span` given to the diagnostics that have none."""
        self.diagnostics = tuple(each if each.span else replace(each, span=span) for each in self.diagnostics)
        return self


def error(summary: str, detail: str = "", span: Span | None = None, path: Path = ()) -> EngineError:
    return EngineError(Diagnostic(summary, detail, span, path=path))


def warning(summary: str, detail: str = "", span: Span | None = None, path: Path = ()) -> Diagnostic:
    return Diagnostic(summary, detail, span, "warning", path=path)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, naming the near miss among `known`, or "" if there is none."""
    from difflib import get_close_matches

    def folded(text: str) -> str:
        return text.lower().replace("_", "").replace("-", "")

    candidates = {folded(each): each for each in known}
    matches = get_close_matches(folded(name), candidates, n=1, cutoff=0.7)
    return f' Did you mean "{candidates[matches[0]]}"?' if matches else ""


def is_utf8(text: str) -> bool:
    """Whether text from the system, such as a path or an argument, was UTF-8. Python escapes the bytes that weren't."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
