"""`replace_triggered_by`."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property

from engine.graph.model import ResourceNode
from engine.plan import REPLACEMENTS, Change
from engine.walk.addressing import follow, locate
from engine.walk.frame import Frame
from engine.walk.repetition import Symbols
from language.addresses import InstanceAddress, Target
from language.diagnostics import error
from language.values.marks import strip
from language.values.model import NULL, same

_TRIGGERING = ("update", *REPLACEMENTS)


class Triggers:
    def __init__(self, earlier: Iterable[Change], stored: Collection[InstanceAddress]) -> None:
        """A change in an earlier round still sets off what had to be deferred."""
        self._stored = stored
        self._changes: dict[InstanceAddress, Change] = {}
        # The first instance of each whole resource that is updated or replaced.
        self._first_changed: dict[Target, InstanceAddress] = {}
        self._planned_resources: set[Target] = set()
        for change in earlier:
            self.note(change)

    def note(self, change: Change) -> None:
        self._changes[change.address] = change
        resource = Target(change.address.module, change.address.resource)
        self._planned_resources.add(resource)
        if change.action in _TRIGGERING:
            self._first_changed.setdefault(resource, change.address)

    @cached_property
    def _stored_resources(self) -> set[Target]:
        return {Target(each.module, each.resource) for each in list(self._stored)}

    def fired(self, frame: Frame, node: ResourceNode, symbols: Symbols) -> InstanceAddress | None:
        for expression in node.block.replace_triggered_by:
            address, path = locate(expression, frame, symbols)
            if address.key is None and not path:
                resource = Target(address.module, address.resource)
                if found := self._first_changed.get(resource):
                    return found
                if resource not in self._planned_resources and resource not in self._stored_resources:
                    raise error("Invalid replace_triggered_by", f"{resource} has no instances.", expression.span)
                continue
            change = self._changes.get(address)
            if change is None and address not in self._stored:
                raise error("Invalid replace_triggered_by", f"There is no instance {address}.", expression.span)
            if change and change.action in _TRIGGERING:
                before, after = (follow(strip(each), path) for each in (change.before, change.after))
                if not path or not same(NULL if before is None else before, NULL if after is None else after):
                    return address
        return None
