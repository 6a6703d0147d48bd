"""What can be checked without variables, state or credentials."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import cast

from engine.config.decode import decode
from engine.config.model import Import, ModuleCall, ProviderBlock, Provisioner, Repetition, Variable
from engine.events import Warned
from engine.graph.model import Node, ProviderNode, ResourceNode, ancestors
from engine.graph.references import check_against_schema
from engine.planning.ignore_changes import check_ignored_paths
from engine.planning.moves import Moves
from engine.walk.arguments import provider_config, resource_config
from engine.walk.frame import Frame
from engine.walk.instance import Instance, PlacedCall
from engine.walk.named_values import variable_value
from engine.walk.pool import Connection
from engine.walk.repetition import ANY_INSTANCE, Symbols, expand
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from engine.walk.walk import Walk
from language.addresses import InstanceAddress, Key, Target
from language.diagnostics import Diagnostic, EngineError, error, warning
from language.evaluator import evaluate
from language.values.marks import mark, strip
from language.values.model import EPHEMERAL, NULL, UNKNOWN, Object, Unknown, Value, type_of
from language.values.types import list_of, map_of


def validate(run: Run) -> None:
    check_statically(run)
    Moves(run.graph.configuration)
    validation = Validation(run, ancestors(node for node in run.graph.nodes if node.kind != "provider"))
    validation.start()
    validation.finish()


def check_statically(run: Run) -> None:
    for output in run.graph.configuration.root.outputs.values():
        if output.ephemeral:
            raise error("Ephemeral root output", "A root module's outputs are stored in the state.", output.span)
    run.listener([Warned(each) for each in (*_check_schemas(run), *_deprecations(run))])


def _check_schemas(run: Run) -> list[Diagnostic]:
    """Refuse unknown types, and references to attributes that they don't have. Returns warnings."""
    warnings: list[Diagnostic] = []
    errors: list[Diagnostic] = []
    for node in run.graph.resources.values():
        try:
            block = run.schema_of(node).block
            warnings += check_ignored_paths(node.block, block)
        except EngineError as failure:
            errors += failure.at(node.span).diagnostics
            continue
        for traversal in node.mentions:
            try:
                check_against_schema(node, traversal, block)
            except EngineError as failure:
                errors += failure.diagnostics
    if errors:
        # A provider that can't start would otherwise say so for each of its resources.
        raise EngineError(*{(each.summary, each.detail): each for each in reversed(errors)}.values())
    return warnings


def _deprecations(run: Run) -> Iterator[Diagnostic]:
    modules = run.graph.configuration.modules
    for node in run.graph.nodes:
        for edge in node.needs:
            if edge.node.kind == "result" and edge.traversal:
                call = cast(ModuleCall, edge.node.declaration)
                name = edge.node.name.removeprefix(f"module.{call.name}.")
                output = modules[*edge.node.path, call.name].outputs.get(name)
                if output and output.deprecated and not call.ignore_deprecations:
                    yield warning(f"The output {name} is deprecated", output.deprecated, edge.traversal.span)


class Validation(Walk):
    """Evaluates each of `subjects` once, for any values of the variables and resources."""

    def __init__(self, run: Run, subjects: Collection[Node]) -> None:
        super().__init__(run, ancestors(subjects))
        self.subjects = subjects

    def keys_of(
        self, frame: Frame, repetition: Repetition | None, whole: Target, task: Task
    ) -> Mapping[Key, Symbols] | None:
        expand(repetition, frame)
        return ANY_INSTANCE

    def given_for(self, variable: Variable) -> Value | None:
        return UNKNOWN

    def visit_variable(self, frame: Frame, node: Node, task: Task) -> None:
        super().visit_variable(frame, node, task)
        variable = cast(Variable, node.declaration)
        frame.values[node] = variable_value(variable, UNKNOWN, variable.span)

    def visit_result(self, frame: Frame, node: Node, task: Task) -> None:
        """Of a module, only the names of its outputs are known."""
        repetition = cast(ModuleCall, node.declaration).repetition
        names = [edge.node.name.removeprefix("output.") for edge in node.needs if edge.node.kind == "output"]
        one = Object(dict.fromkeys(names, UNKNOWN))
        if repetition is None:
            frame.values[node] = one
        elif repetition.kind != "enabled":
            frame.values[node] = Unknown((list_of if repetition.kind == "count" else map_of)(type_of(one)))

    def visit_check(self, frame: Frame, node: Node, task: Task) -> None:
        """Assertions are left to the plan."""

    def assemble(self, frame: Frame, node: ResourceNode) -> None:
        """Resources stay unknown."""
        frame.instances.pop(node, None)
        frame.values[node] = mark(UNKNOWN, EPHEMERAL * (node.address.resource.mode == "ephemeral"))

    def visit_provider(self, frame: Frame, node: ProviderNode, task: Task) -> Steps[None]:
        block = node.declaration
        if node in self.subjects and isinstance(block, ProviderBlock) and (block.body.attributes or block.body.blocks):
            expand(block.repetition, frame)
            call = PlacedCall(self.scheduler, node.address, node.span, block.body)
            call.given = (provider_config(self.run, node, frame, ANY_INSTANCE[None]),)
            provider = self.run.pool.any_of(node.address.source)
            yield from call.ask(partial(provider.validate_provider, strip(call.given[0]), call))

    def visit_import(self, frame: Frame, node: Node, task: Task) -> None:
        block = cast(Import, node.declaration)
        for_each = block.repetition.expression if block.repetition else None
        for expression in filter(None, (for_each, block.identifier, block.identity)):
            evaluate(expression, frame, ANY_INSTANCE[None])

    def visit_instance(
        self, frame: Frame, node: ResourceNode, address: InstanceAddress, symbols: Symbols, task: Task
    ) -> Steps[Value]:
        if node not in self.subjects:
            return UNKNOWN
        provider = node.provider.node.address
        connection = Connection(provider, self.run.pool.any_of(provider.source), NULL)
        instance = Instance(self.scheduler, address, node, connection, self.run.schema_of(node))
        config = strip(resource_config(instance, node, frame, symbols))
        with_self = {**symbols, "self": Unknown(instance.schema.block.type)}
        for rule in (*node.block.preconditions, *node.block.postconditions):
            evaluate(rule.condition, frame, with_self)
            evaluate(rule.error_message, frame, with_self)
        for provisioner in node.block.provisioners:
            _check_provisioner(provisioner, frame, with_self)
        if not instance.inline:
            yield 0
        validate = partial(instance.provider.validate, address.resource.mode, instance.type, config, instance)
        yield from instance.ask(validate, instance.inline)
        return UNKNOWN


def _check_provisioner(provisioner: Provisioner, frame: Frame, symbols: Symbols) -> None:
    from engine.applying.provisioners import SCHEMA

    decode(provisioner.body, SCHEMA, frame, symbols)
