"""The ways in which talking to a cloud fails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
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


class NothingMade(EngineError):
    """A create that the cloud accepted, and then found that it could not do. Any object with its id is another's."""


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


@contextmanager
def surprises_reported(type_name: str, kind: type[EngineError] = EngineError) -> Iterator[None]:
    """Drivers take replies as they are documented, so one of another shape surfaces as one of these exceptions."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as cause:
        from traceback import extract_tb

        frame = extract_tb(cause.__traceback__)[-1]
        # Only a missing key is named: other messages may quote the reply, and so a secret.
        fault = repr(cause) if isinstance(cause, KeyError) else type(cause).__name__
        detail = (
            f"The cloud's reply about this {type_name} has a shape that the driver doesn't know, or the driver is at "
            f"fault: {fault} at {frame.filename}:{frame.lineno}."
        )
        raise kind(Diagnostic("Unexpected reply", detail)) from cause
