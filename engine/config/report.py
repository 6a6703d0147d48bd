"""Gathering diagnostics while a configuration is read."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from language.diagnostics import Diagnostic, EngineError, Span, warning

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Report:
    """Gathers diagnostics, so that independent errors are shown together."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    def error(self, summary: str, detail: str, span: Span | None) -> None:
        self.errors.append(Diagnostic(summary, detail, span))

    def warn(self, summary: str, detail: str, span: Span | None) -> None:
        self.warnings.append(warning(summary, detail, span))

    def attempt(
        self, action: Callable[_Arguments, _Result], *arguments: _Arguments.args, **named: _Arguments.kwargs
    ) -> _Result | None:
        """The result of a call, or None once its errors are noted."""
        try:
            return action(*arguments, **named)
        except EngineError as failure:
            self.errors += failure.diagnostics
            return None

    def raise_errors(self) -> None:
        if self.errors:
            raise EngineError(*dict.fromkeys(self.errors))
