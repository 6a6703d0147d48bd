"""The walk before a destroy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from msgspec.structs import replace

from engine.config.model import Repetition
from engine.graph.model import Node, ResourceNode
from engine.planning.planner import Planner
from engine.walk.arguments import resource_config
from engine.walk.frame import Frame
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols
from engine.walk.scheduler import Steps, Task
from language.addresses import ConfigAddress, InstanceAddress, Key, Target
from language.diagnostics import EngineError
from language.values.model import Unknown, Value, is_known


class DestroyPlanner(Planner):
    """Resources have their stored values, which an edited configuration may not fit. That must not block a destroy.

    So an expression over them that fails is a warning, and its value is unknown. It is still validated afterwards.
    """

    @cached_property
    def _users_of_objects(self) -> set[Node]:
        managed = {node for node in self.graph.resources.values() if node.address.resource.mode == "managed"}
        return self.graph.descendants(managed)

    @cached_property
    def _current_data(self) -> set[InstanceAddress]:
        """The data instances that are declared, and that wait for nothing."""
        return set()

    def drop_stale_targets(self) -> None:
        """A refresh ends with no result for the other data instances, so nothing goes with them."""
        for address in list(filter(self.selection.matches, self.state.objects)) if self.options.refresh else ():
            if address.resource.mode == "data" and address not in self._current_data:
                del self.state.objects[address]

    @contextmanager
    def _excusing(self, frame: Frame, node: Node) -> Iterator[None]:
        try:
            yield
        except EngineError as failure:
            if self._users_of_objects.isdisjoint(edge.node for edge in node.needs):
                raise
            frame.values.pop(node, None)
            self.excused.add(node)
            for each in failure.diagnostics:
                self.scheduler.warn(replace(each, severity="warning"))

    def visit_variable(self, frame: Frame, node: Node, task: Task) -> None:
        with self._excusing(frame, node):
            super().visit_variable(frame, node, task)

    def visit_local(self, frame: Frame, node: Node, task: Task) -> None:
        with self._excusing(frame, node):
            super().visit_local(frame, node, task)

    def visit_output(self, frame: Frame, node: Node, task: Task) -> None:
        with self._excusing(frame, node):
            super().visit_output(frame, node, task)

    def keys_of(
        self, frame: Frame, repetition: Repetition | None, whole: Target, task: Task
    ) -> Mapping[Key, Symbols] | None:
        path = frame.names.path
        if whole.resource:
            node: Node = self.graph.resources[ConfigAddress(path, whole.resource)]
        else:
            node = self.graph.call_of((*path, whole.module[-1][0]))
        with self._excusing(frame, node):
            return super().keys_of(frame, repetition, whole, task)
        return None

    def plan_data(
        self, instance: Instance, frame: Frame, node: ResourceNode, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        config = None
        with self._excusing(frame, node):
            config = resource_config(instance, node, frame, symbols)
        if config is not None:
            if is_known(config) and not self.pending.hold_up(node, frame.address):
                self._current_data.add(instance.address)
            try:
                return (yield from super().plan_data(instance, frame, node, symbols, task))
            except EngineError:
                # What it reads may never have been made, or be destroyed already.
                if not self.pending.hold_up(node, frame.address):
                    raise
        return Unknown(instance.schema.block.type)
