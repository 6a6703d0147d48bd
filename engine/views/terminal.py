"""The standard streams: colour only on a terminal, questions only where allowed, and quiet once a pipe closes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from engine.views.style import Style
from language.diagnostics import Diagnostic, error


class Terminal:
    def __init__(
        self,
        colour: bool = True,
        can_ask: bool = True,
        compact_warnings: bool = False,
        for_people: bool = False,
        consolidated: Sequence[str] = ("warning",),
    ) -> None:
        """`for_people` says that standard output is prose, which a warning can't spoil."""
        self._for_people = for_people
        self._consolidated = consolidated
        colour = colour and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.style = Style(colour and sys.stdout.isatty())
        self._error_style = Style(colour and sys.stderr.isatty())
        # Whether output may be redrawn in place, as progress bars are.
        self.live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self.can_ask = can_ask and os.environ.get("TF_INPUT", "").lower() not in ("0", "false", "f")
        # Scripts set it to drop the hints about what to type next.
        self.in_automation = bool(os.environ.get("TF_IN_AUTOMATION"))
        self.compact_warnings = compact_warnings
        # Takes the secrets out of a diagnostic, once the run knows of any.
        self.scrub: Callable[[Diagnostic], Diagnostic] = lambda diagnostic: diagnostic
        # Where diagnostics go instead, when the output is JSON.
        self.divert: Callable[[Sequence[Diagnostic]], None] | None = None

    def write(self, text: str) -> None:
        _send(sys.stdout, text)

    def line(self, text: str = "") -> None:
        _send(sys.stdout, text + "\n")

    def write_error(self, text: str) -> None:
        _send(sys.stderr, text)

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        found = [self.scrub(each) for each in diagnostics]
        if self.divert:
            self.divert(found)
        elif found:
            from engine.views.diagnostics import render_all

            prose = [each for each in found if self._for_people and each.severity == "warning"]
            rest = [each for each in found if not self._for_people or each.severity != "warning"]
            for stream, style, shown in (sys.stdout, self.style, prose), (sys.stderr, self._error_style, rest):
                if shown:
                    _send(stream, render_all(shown, style, self.compact_warnings, self._consolidated))

    def ask(self, question: str, secret: bool = False) -> str:
        """One line from standard input. A `secret` isn't echoed."""
        if not self.can_ask:
            raise error("No way to ask", f"Input is turned off, so this has no answer:\n\n{question}")
        self.write(f"\n{question}\n\n  {self.style('Enter a value:', 'bold')} ")
        try:
            answer = _hidden_line() if secret and sys.stdin.isatty() else sys.stdin.readline()
        finally:
            self.line()
        if not answer:
            raise error("No answer", "Standard input ended before the question was answered.")
        return answer.rstrip("\r\n")

    def confirm(self, question: str) -> bool:
        return self.ask(f"{self.style(question, 'bold')}\n  Only 'yes' goes ahead.").strip() == "yes"


def _hidden_line() -> str:
    """As `readline` gives it, so "" at the end of the input."""
    from getpass import getpass

    try:
        return getpass("") + "\n"
    except EOFError:
        return ""


def _send(stream: TextIO, text: str) -> None:
    """A reader that has gone away must not stop an apply half way, so the rest of the output is dropped."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as failure:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(failure, BrokenPipeError):
            raise error("Cannot write the output", str(failure.strerror)) from None
