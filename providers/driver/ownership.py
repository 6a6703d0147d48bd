"""Telling which object a create made when its reply was lost, without ever taking one that it didn't make."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable

from language.diagnostics import Diagnostic
from providers.contract import OutcomeUnknown
from providers.driver.diff import plan_object
from providers.driver.fields import Data, Fields
from providers.driver.model import Candidate
from providers.driver.operation import Operation

# Seconds by which two clocks may differ without it showing in a reply.
_CLOCK_DOUBT = 2.0


class Ownership:
    def __init__(self, fields: Fields) -> None:
        # The ids of objects that some other instance is known to hold.
        self.taken: set[str] = set()
        self._fields = fields
        self._turns: dict[str, threading.Lock] = {}

    def turn(self, name: str | None) -> threading.Lock:
        """Creates of one name take turns until they have an id, so that none can mistake another's object."""
        return self._turns.setdefault(name, threading.Lock()) if name else threading.Lock()

    def choose(self, candidates: Iterable[Candidate] | None, op: Operation, tracked: Collection[str]) -> Data | None:
        """The attributes of the object that `op` made, or None if it made none."""
        if candidates is None:
            raise _no_telling("The driver has no way to look for it.")
        free = [each for each in candidates if each.attributes["id"] not in self.taken]
        began = op.started_at + op.link.clock_offset
        likely: list[Data] = []
        doubtful: list[Data] = []
        for each in free:
            if each.attributes["id"] in tracked:
                continue
            if each.created_at is None:
                return each.attributes
            if began - _CLOCK_DOUBT <= each.created_at <= began + op.timeout and self._fits(each.attributes, op.state):
                (likely if each.created_at >= began else doubtful).append(each.attributes)
        if len(likely) == 1 or not (likely or doubtful):
            return next(iter(likely), None)
        raise _no_telling(f"It may be {' or '.join(each['id'] for each in likely or doubtful)}.")

    def _fits(self, found: Data, asked: Data) -> bool:
        """Whether an object has what was asked for, as far as both are known."""
        compared = {
            name: field
            for name, field in self._fields.items()
            if field.settable and field.fields is None and name in found and asked[name] is not None
        }
        return all(item == found[name] for name, item in plan_object(compared, found, asked).items())


def _no_telling(reason: str) -> OutcomeUnknown:
    detail = f"The reply to the request was lost, so the object may exist. {reason}"
    return OutcomeUnknown(Diagnostic("Outcome of a create unknown", detail))
