"""What drivers of APIs that are protobuf underneath share: their JSON, and their long-running operations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from language.diagnostics import Diagnostic, EngineError
from providers.driver.fields import Data, Fields
from providers.driver.mapping import camel_case, from_api, to_api, without_zeros
from providers.driver.operation import Operation

ALREADY_EXISTS, RESOURCE_EXHAUSTED, FAILED_PRECONDITION = 6, 8, 9


class OperationFailed(EngineError):
    """A long-running operation that ended with an error. `code` is its gRPC status."""

    def __init__(self, summary: str, detail: str, code: int) -> None:
        super().__init__(Diagnostic(summary, detail))
        self.code = code


def message_of(fields: Fields, data: Data) -> Data:
    return to_api(fields, without_zeros(fields, data), camel_case)


def attributes_of(fields: Fields, message: Data) -> Data:
    return from_api(fields, message, camel_case)


def is_blank(item: Any) -> bool:
    """Whether a value says nothing, as a block of only zeros doesn't."""
    return all(map(is_blank, item.values())) if isinstance(item, dict) else not item


def both_blank(before: Any, after: Any) -> bool:
    return is_blank(before) and is_blank(after)


def await_operation(
    op: Operation, cloud: str, operation: Data, look: Callable[[], Data | None], explain: Callable[[Data], str]
) -> None:
    """Wait until an operation is done, and raise its error. `look` gives None while there is no news."""
    if not operation.get("done"):
        operation = op.wait(f"the {op.action} of {op.id}", lambda: look() or {}, lambda news: news.get("done"))
    if failure := operation.get("error"):
        code = failure.get("code", 0)
        outcome = "has no capacity or quota to" if code == RESOURCE_EXHAUSTED else "failed to"
        detail = f"{explain(failure)}\n({op.id}: error code {code})"
        raise OperationFailed(f"{cloud} {outcome} {op.action} the object", detail, code)


def unix_time(text: str) -> float | None:
    """The time of an RFC 3339 text, or None if it isn't one."""
    from datetime import datetime

    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo and "T" in text else None


def creation_time(text: str) -> float:
    """The latest time that a creation stamp may stand for, as it may have been cut to whole seconds."""
    return (unix_time(text) or 0.0) + (0.0 if "." in text else 0.999)
