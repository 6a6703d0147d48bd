"""Telling which object a create made when its reply was lost, without ever taking one that it didn't make."""

from __future__ import annotations

import threading
from collections.abc import Collection, Hashable, Iterable

from language.diagnostics import Diagnostic
from providers.contract import OutcomeUnknown
from providers.driver.diff import plan_object
from providers.driver.fields import Data, Field, Fields
from providers.driver.mapping import request_path
from providers.driver.model import Candidate
from providers.driver.operation import Operation

# Seconds by which two clocks may differ without it showing in a reply.
_CLOCK_DOUBT = 2.0


class Ownership:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        # For each id that is known to be held, the request that made it, or "" if it was made earlier.
        self._holders: dict[str, str] = {}
        self._turns: dict[Hashable, threading.Lock] = {}

    def hold(self, identifier: str, request_id: str = "") -> None:
        self._holders.setdefault(identifier, request_id)

    def turn(self, asked: Data) -> threading.Lock:
        """Creates of one name in one place take turns until they have an id, so that none takes another's object."""
        if not asked.get("name"):
            return threading.Lock()
        place = [repr(asked[name]) for name, field in self._fields.items() if field.required and field.refers]
        return self._turns.setdefault((asked["name"], *place), threading.Lock())

    def choose(self, candidates: Iterable[Candidate] | None, op: Operation, tracked: Collection[str]) -> Data | None:
        """The attributes of the object that `op` made, or None if it made none."""
        if candidates is None:
            raise _no_telling("The driver has no way to look for it.")
        began = op.started_at + op.link.clock_offset
        likely: list[Data] = []
        doubtful: list[Data] = []
        for each in list(candidates):
            found = each.attributes
            if found["id"] in tracked or self._holders.get(found["id"], op.request_id) != op.request_id:
                continue
            if each.created_at is None:
                return found
            differing = self._differences(found, op.state)
            if began - _CLOCK_DOUBT <= each.created_at <= began + op.timeout and "name" not in differing:
                # The cloud may have respelt an argument, so a difference doesn't prove that it is another's.
                (likely if each.created_at >= began and not differing else doubtful).append(found)
        if len(likely) == 1 or not (likely or doubtful):
            return next(iter(likely), None)
        raise _no_telling(f"It may be {' or '.join(each['id'] for each in likely or doubtful)}.")

    def _differences(self, found: Data, asked: Data) -> list[str]:
        """The arguments that an object has otherwise than they were asked for, as far as both are known."""
        compared = {
            name: field
            for name, field in self._fields.items()
            if field.fields is None and name in found and asked[name] is not None and _is_asked_for(name, field)
        }
        return [name for name, item in plan_object(compared, found, asked).items() if item != found[name]]


def _is_asked_for(name: str, field: Field) -> bool:
    """Whether the request that creates an object sets it, rather than a later one."""
    return name == "name" or field.required or request_path(name, field) is not None


def _no_telling(reason: str) -> OutcomeUnknown:
    detail = f"The reply to the request was lost, so the object may exist. {reason}"
    return OutcomeUnknown(Diagnostic("Outcome of a create unknown", detail))
