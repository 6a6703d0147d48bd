"""The ways in which talking to a cloud fails."""

from __future__ import annotations

from typing import Any

from language.diagnostics import Diagnostic, EngineError, error


class ApiError(EngineError):
    """A request that failed. `status` is 0 if no reply came, and `body` is the reply's JSON, or {} if it had none."""

    def __init__(self, summary: str, detail: str, status: int = 0, body: Any = None) -> None:
        super().__init__(Diagnostic(summary, detail))
        self.status = status
        self.body: dict[str, Any] = body if isinstance(body, dict) else {}


class Uncertain(ApiError):
    """A POST that may or may not have taken effect."""


class TimedOut(EngineError):
    """A wait that outlasted its operation's timeout."""


class Interrupted(EngineError):
    def __init__(self) -> None:
        super().__init__(Diagnostic("Interrupted", "The run was stopped while it waited for the cloud."))


def missing_credentials(cloud: str, how: str) -> EngineError:
    """`how` ends the sentence "To use your account, ..."."""
    return error(
        f"No {cloud} credentials",
        f"To use your account, {how}. To try this configuration against an emulated cloud, with no account, "
        'put -sandbox before the command: "engine -sandbox apply".',
    )
