"""`replace_triggered_by`."""

from __future__ import annotations

from collections.abc import Container, Iterable

from engine.graph.model import ResourceNode
from engine.plan import REPLACEMENTS, Change
from engine.walk.addressing import locate
from engine.walk.frame import Frame
from engine.walk.repetition import Symbols
from language.addresses import InstanceAddress, Target
from language.diagnostics import error
from language.values.marks import strip
from language.values.model import NULL, same
from language.values.operations import at_path

_TRIGGERING = ("update", *REPLACEMENTS)


class Triggers:
    def __init__(self, earlier: Iterable[Change], stored: Container[InstanceAddress]) -> None:
        """A change in an earlier round still sets off what had to be deferred."""
        self._stored = stored
        self._changes: dict[InstanceAddress, Change] = {}
        # The first instance of each whole resource that is updated or replaced.
        self._first_changed: dict[Target, InstanceAddress] = {}
        for change in earlier:
            self.note(change)

    def note(self, change: Change) -> None:
        self._changes[change.address] = change
        if change.action in _TRIGGERING:
            self._first_changed.setdefault(Target(change.address.module, change.address.resource), change.address)

    def fired(self, frame: Frame, node: ResourceNode, symbols: Symbols) -> InstanceAddress | None:
        for expression in node.block.replace_triggered_by:
            address, path = locate(expression, frame, symbols)
            if address.key is None and not path:
                if found := self._first_changed.get(Target(address.module, address.resource)):
                    return found
                continue
            change = self._changes.get(address)
            if change is None and address not in self._stored:
                raise error("Invalid replace_triggered_by", f"There is no instance {address}.", expression.span)
            if change and change.action in _TRIGGERING:
                before, after = (at_path(strip(each), path) for each in (change.before, change.after))
                if not path or not same(NULL if before is None else before, NULL if after is None else after):
                    return address
        return None
