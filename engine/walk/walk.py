"""Turns the graph into tasks, one for each node in each module instance, as the modules are expanded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import cast

from engine.config.model import Local, ModuleCall, Output, Repetition, Variable, marks_of
from engine.graph.model import Edge, Node, ProviderNode, ResourceNode
from engine.plan import Deferral
from engine.walk.conditions import Checks
from engine.walk.frame import Frame, Names
from engine.walk.named_values import call_value, output_value, variable_value
from engine.walk.repetition import MOST_INSTANCES, Symbols, assemble, expand, too_many_instances
from engine.walk.run import Run
from engine.walk.scheduler import Scheduler, Steps, Task
from language.addresses import InstanceAddress, Key, ModuleAddress, ModulePath, Target
from language.diagnostics import Diagnostic, EngineError
from language.evaluator import evaluate
from language.functions import Environment
from language.values.marks import mark
from language.values.model import NULL, UNKNOWN, Value

_MANY_KEYS = 100


def distinct(errors: Iterable[Diagnostic]) -> EngineError:
    """In source order, and once each: many instances of one block tend to fail in the same way."""
    first: dict[tuple[object, ...], Diagnostic] = {}
    for each in errors:
        first.setdefault((each.summary, each.detail, each.span), each)
    return EngineError(
        *sorted(first.values(), key=lambda each: (each.span.source.name, each.span.start) if each.span else ("", 0))
    )


class Walk(ABC):
    """`selected` must hold all that its nodes need."""

    def __init__(self, run: Run, selected: Collection[Node], timestamp: str = "", applying: bool = False) -> None:
        self.run = run
        self.graph = run.graph
        self.selected = selected
        self.scheduler = Scheduler(run.listener, run.parallelism, run.pool.stop)
        self.checks = Checks(self.scheduler.warn)
        self.frames: dict[ModuleAddress, Frame] = {}
        self.deferrals: list[Deferral] = []
        environment = Environment(run.folder, applying, timestamp)
        self.names = {path: Names(run, path, environment) for path in self.graph.named}
        self._members: dict[ModulePath, list[Node]] = {path: [] for path in self.names}
        self._results: dict[Node, list[Node]] = {}
        self._named_keys: dict[Node, set[Key]] = {}
        for node in self.graph.nodes:
            if node in selected:
                self._members[node.path].append(node)
                if node.kind == "result":
                    self._results.setdefault(node.needs[0].node, []).append(node)
                for edge in node.needs:
                    if edge.key is not None:
                        self._named_keys.setdefault(edge.node, set()).add(edge.key)
        # As in a refresh, instances that don't exist can't be named. So even a constant key waits for them all.
        self.sees_only_existing = False
        self._instance_count = 0
        self._visitors: dict[str, Callable[[Frame, Node, Task], Steps[None] | None]] = {
            "variable": self.visit_variable,
            "local": self.visit_local,
            "output": self.visit_output,
            "resource": self._visit_resource,
            "provider": self._visit_provider,
            "call": self._visit_call,
            "result": self.visit_result,
            "check": self.visit_check,
            "import": self.visit_import,
        }

    @abstractmethod
    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        """Do this walk's work on one instance, and give the value that references to it have."""

    @abstractmethod
    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]: ...

    def visit_import(self, frame: Frame, node: Node, task: Task) -> Steps[None] | None:
        return None

    def instance_task(self, address: InstanceAddress) -> Task:
        """A task that has not been released yet."""
        return Task()

    def keys_of(
        self, frame: Frame, repetition: Repetition | None, whole: Target, task: Task
    ) -> Mapping[Key, Symbols] | None:
        """The instances of a resource or call, or None if they are left to a later round."""
        if task.deferred:
            self.deferrals.append(Deferral(whole, "deferred_prereq", "it depends on something that is deferred"))
            return None
        keys = expand(repetition, frame)
        if keys is None and repetition:
            task.deferred = True
            explanation = f"its {repetition.kind} is not known yet"
            self.deferrals.append(Deferral(whole, "instance_count_unknown", explanation, repetition.expression.span))
        return keys

    def start(self) -> Frame:
        """Queue the root module's tasks."""
        root = Frame(self.names[()])
        self._open(root)
        return root

    def finish(self) -> None:
        """Run every queued task that can run."""
        self.scheduler.run()
        self.raise_errors()

    def raise_errors(self) -> None:
        if self.scheduler.errors:
            raise distinct(self.scheduler.errors)

    def _open(self, frame: Frame) -> None:
        self.frames[frame.address] = frame
        depth = len(frame.address)
        for node in self._members[frame.names.path]:
            task = Task()
            task.work = partial(self._visitors[node.kind], frame, node, task)
            for edge in node.needs:
                # What a result needs inside its module is linked once the module has instances.
                if len(edge.node.path) <= depth:
                    task.wait_for(self._task_for(frame.lineage[len(edge.node.path)], node, edge))
            frame.tasks[node] = task
            if node.kind == "resource":
                frame.tasks[node] = Task(partial(self.assemble, frame, cast(ResourceNode, node)))
                frame.tasks[node].wait_for(task)
                self.scheduler.release(frame.tasks[node])
                if node in self._named_keys:
                    frame.gates[node] = {key: Task() for key in self._named_keys[node]}
            self.scheduler.release(task)

    def _task_for(self, owner: Frame, node: Node, edge: Edge) -> Task:
        # A data source must see every pending change to the resource that it names.
        is_data = isinstance(node, ResourceNode) and node.address.resource.mode == "data"
        if edge.key is None or is_data or self.sees_only_existing:
            return owner.tasks[edge.node]
        return owner.gates[edge.node][edge.key]

    def _count(self, instances: int, node: Node) -> None:
        self._instance_count += instances
        if self._instance_count > MOST_INSTANCES:
            self.scheduler.stopping = True
            raise too_many_instances().at(node.span)

    def _visit_call(self, frame: Frame, node: Node, task: Task) -> None:
        call = cast(ModuleCall, node.declaration)
        keys = self.keys_of(frame, call.repetition, Target((*frame.address, (call.name, None))), task)
        if keys is None:
            return
        self._count(len(keys), node)
        names = self.names[*node.path, call.name]
        results = self._results.get(node, ())
        awaited = [(frame.tasks[each], edge.node) for each in results for edge in each.needs if edge.node is not node]
        children = frame.children[call.name] = {}
        for key, symbols in keys.items():
            child = children[key] = Frame(names, (*frame.address, (call.name, key)), frame, symbols)
            if (outputs := self.run.hooks.module_outputs(child.address)) is not None:
                for name, output in names.module.outputs.items():
                    value = mark(outputs.get(name, NULL), marks_of(output))
                    child.values[self.graph.named[names.path][f"output.{name}"]] = value
                continue
            self._open(child)
            for result, member in awaited:
                result.wait_for(child.tasks[member])

    def visit_result(self, frame: Frame, node: Node, task: Task) -> None:
        outputs = [edge.node for edge in node.needs if edge.node.kind == "output"]
        frame.values[node] = call_value(cast(ModuleCall, node.declaration), outputs, frame)

    def _visit_resource(self, frame: Frame, any_node: Node, task: Task) -> None:
        node = cast(ResourceNode, any_node)
        keys = self.keys_of(frame, node.block.repetition, Target(frame.address, node.address.resource), task)
        self._count(len(keys or ()), node)
        if keys and len(keys) > _MANY_KEYS:
            # The other blocks that are ready get counted first, so that too many are refused before any is made.
            frame.tasks[node].wait_for(self.scheduler.start(partial(self._queue_instances, frame, node, keys)))
        else:
            self._queue_instances(frame, node, keys)

    def _queue_instances(self, frame: Frame, node: ResourceNode, keys: Mapping[Key, Symbols] | None) -> None:
        gates = dict(frame.gates.get(node, {}))
        whole = frame.tasks[node]
        if keys is not None:
            frame.instances[node] = dict.fromkeys(keys, UNKNOWN)
            for key, symbols in keys.items():
                address = InstanceAddress(frame.address, node.address.resource, key)
                instance = self.instance_task(address)
                instance.work = partial(self._run_instance, frame, node, address, symbols, instance)
                whole.wait_for(instance)
                if key in gates:
                    gates[key].wait_for(instance)
                    self.scheduler.release(gates.pop(key))
                self.scheduler.release(instance)
        for gate in gates.values():
            gate.wait_for(whole)
            self.scheduler.release(gate)

    def _run_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[None]:
        frame.instances[node][address.key] = yield from self.visit_instance(frame, node, address, symbols, task)

    def assemble(self, frame: Frame, node: ResourceNode) -> None:
        if node in frame.instances:
            frame.values[node] = assemble(node.block.repetition, frame.instances[node])

    def _visit_provider(self, frame: Frame, node: Node, task: Task) -> Steps[None]:
        return self.visit_provider(frame, cast(ProviderNode, node), task)

    def given_for(self, variable: Variable) -> Value | None:
        return self.run.variables.get(variable.name)

    def visit_variable(self, frame: Frame, node: Node, task: Task) -> None:
        variable = cast(Variable, node.declaration)
        if frame.address:
            caller = frame.lineage[-2]
            argument = caller.names.module.calls[node.path[-1]].arguments.get(variable.name)
            given = evaluate(argument, caller, frame.symbols) if argument else None
            span = argument.span if argument else variable.span
        else:
            given, span = self.given_for(variable), variable.span
        frame.values[node] = variable_value(variable, given, span)
        if variable.validations:
            self.checks.evaluate(node, frame.address_of(node), "validation", frame, blame=span)

    def visit_local(self, frame: Frame, node: Node, task: Task) -> None:
        frame.values[node] = evaluate(cast(Local, node.declaration).expression, frame)

    def visit_output(self, frame: Frame, node: Node, task: Task) -> None:
        output = cast(Output, node.declaration)
        if output.preconditions:
            self.checks.evaluate(node, frame.address_of(node), "precondition", frame)
        frame.values[node] = output_value(output, frame)

    def visit_check(self, frame: Frame, node: Node, task: Task) -> None:
        self.checks.evaluate(node, frame.address_of(node), "assertion", frame)
