"""Addresses whose instance keys are expressions, as `import` and `replace_triggered_by` have them."""

from __future__ import annotations

from collections.abc import Iterable

from engine.walk.frame import Frame
from engine.walk.repetition import Symbols
from language.addresses import InstanceAddress, Key, ModuleAddress, Resource
from language.diagnostics import error
from language.evaluator import evaluate
from language.syntax.nodes import Access, Expression, Index, Step, Traversal
from language.values.marks import unmark
from language.values.model import Value, type_of
from language.values.operations import at_path


def steps_of(traversal: Traversal) -> list[Step]:
    return [Step(traversal.span, traversal.root, True), *traversal.steps]


def constant_steps(expression: Expression, frame: Frame, symbols: Symbols) -> list[Step]:
    """The steps of a reference, its root first, with each key evaluated."""
    if isinstance(expression, Traversal):
        return steps_of(expression)
    if isinstance(expression, Access):
        return [*constant_steps(expression.source, frame, symbols), *expression.steps]
    if not isinstance(expression, Index):
        raise error("Invalid address", "It must be a reference to a resource.", expression.span)
    key, marks = unmark(evaluate(expression.key, frame, symbols))
    if marks or not isinstance(key, str | int) or isinstance(key, bool):
        detail = "It must be a string or a whole number that is known while planning, and no secret."
        raise error("Invalid instance key", detail, expression.key.span)
    return [*constant_steps(expression.source, frame, symbols), Step(expression.key.span, key, False)]


def locate(expression: Expression, frame: Frame, symbols: Symbols) -> tuple[InstanceAddress, list[Step]]:
    """The managed instance that a reference names, and the steps that follow. The loader has checked its shape."""
    steps = constant_steps(expression, frame, symbols)[::-1]

    def next_key() -> Key:
        key = steps.pop().key if steps and not steps[-1].is_attribute else None
        return key if isinstance(key, str | int) else None

    module: ModuleAddress = frame.address
    while (word := steps.pop().key) == "module":
        module = (*module, (str(steps.pop().key), next_key()))
    type_name = steps.pop().key if word == "resource" else word
    address = InstanceAddress(module, Resource("managed", str(type_name), str(steps.pop().key)), next_key())
    return address, steps[::-1]


def follow(value: Value, steps: Iterable[Step]) -> Value | None:
    """The part of an unmarked value that a lifecycle argument names, or None if there is none.

    Unlike in an expression, `.name` reaches only into an object, and `["name"]` only into a map.
    """
    for step in steps:
        kinds = ("object",) if step.is_attribute else ("map", "list", "tuple")
        if type_of(value).kind not in kinds or (found := at_path(value, (step.key,))) is None:
            return None
        value = found
    return value
