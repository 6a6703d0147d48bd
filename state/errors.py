"""The failures that callers tell apart."""

from __future__ import annotations

from language.diagnostics import Diagnostic, EngineError


class StateError(EngineError):
    def __init__(self, summary: str, detail: str) -> None:
        super().__init__(Diagnostic(summary, detail))


class Damaged(StateError):
    """Stored bytes that make no sense. Only a rollback or a forced push replaces them, and keeps a copy."""


class Blank(Damaged):
    """A state that holds nothing, though its history or backup does."""


class Superseded(StateError):
    """Another run has taken the lock or written the state, so this one must write no more."""

    def __init__(self, place: str) -> None:
        super().__init__(
            "Another run has taken over the state",
            f"{place} was written or locked by someone else while this run was using it. It has not been overwritten.",
        )


class BackendError(StateError):
    def __init__(self, place: str, reason: object) -> None:
        super().__init__("The backend failed", f"{place}: {str(reason).strip().rstrip('.')}.")


class Denied(BackendError):
    """The backend works, but these credentials may not do this."""


def check_version(what: str, found: int, newest: int) -> None:
    if found > newest:
        raise StateError(
            "Written by a newer release",
            f"{what} has format {found}, and this release reads up to format {newest}. It has been left as it is.",
        )
