"""Preconditions, postconditions, validations and assertions, and the record of how they came out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

from engine.config.model import Check, Condition, Output, ResourceBlock, Variable
from engine.graph.model import Node
from engine.plan import CheckResult, CheckStatus, worst
from engine.walk.repetition import NO_SYMBOLS, Symbols
from language.diagnostics import Diagnostic, EngineError, Span, error
from language.evaluator import Scope, evaluate
from language.values.convert import convert
from language.values.marks import unmark
from language.values.model import Null, Unknown, Value
from language.values.types import BOOL, STRING, Type

Stage: TypeAlias = Literal["precondition", "postcondition", "validation", "assertion"]
Lenience: TypeAlias = Literal["warn", "skip"]

_SUMMARIES: dict[Stage, str] = {
    "precondition": "Precondition failed",
    "postcondition": "Postcondition failed",
    "validation": "Invalid value for variable",
    "assertion": "Check block assertion failed",
}
_KINDS: dict[str, Literal["resource", "output_value", "check", "var"]] = {
    "resource": "resource",
    "output": "output_value",
    "check": "check",
    "variable": "var",
}


def conditions_of(node: Node) -> dict[Stage, Sequence[Condition]]:
    """Only the stages that have any."""
    stages: dict[Stage, Sequence[Condition]] = {}
    match node.declaration:
        case ResourceBlock() as block:
            stages = {"precondition": block.preconditions, "postcondition": block.postconditions}
        case Output() as output:
            stages = {"precondition": output.preconditions}
        case Variable() as variable:
            stages = {"validation": variable.validations}
        case Check() as check:
            stages = {"assertion": check.assertions}
    return {stage: conditions for stage, conditions in stages.items() if conditions}


class Checks:
    def __init__(self, warn: Callable[[Diagnostic], None]) -> None:
        self._warn = warn
        self._outcomes: dict[Node, dict[str, dict[Stage, tuple[CheckStatus, list[str]]]]] = {}
        # What a false condition leads to at each stage, where that isn't an error. "skip" doesn't even evaluate it.
        self.failures: dict[Stage, Lenience] = {"assertion": "warn"}

    def relax(self, lenience: Lenience) -> None:
        """Variables' validations always hold."""
        self.failures = dict.fromkeys(("precondition", "postcondition", "assertion"), lenience)

    def expect(self, node: Node, address: str) -> None:
        """Note an instance, whose status is unknown until all its conditions have been evaluated."""
        self._outcomes.setdefault(node, {}).setdefault(address, {})

    def fail(self, node: Node, address: str, stage: Stage, message: str) -> None:
        self.expect(node, address)
        self._outcomes[node][address][stage] = "fail", [message]

    def evaluate(
        self,
        node: Node,
        address: str,
        stage: Stage,
        scope: Scope,
        symbols: Symbols = NO_SYMBOLS,
        blame: Span | None = None,
    ) -> None:
        """`blame` is the place to point at instead of the condition."""
        self.expect(node, address)
        outcomes = self._outcomes[node][address]
        if self.failures.get(stage) == "skip" or stage in outcomes:
            return
        statuses: list[CheckStatus] = []
        messages: list[str] = []
        errors: list[Diagnostic] = []
        for each in conditions_of(node)[stage]:
            try:
                status, message = evaluate_condition(each, scope, symbols)
            except EngineError as failure:
                statuses.append("error")
                errors += failure.diagnostics
                continue
            statuses.append(status)
            if status == "fail":
                messages.append(message)
                detail = f"{message}\n\nThe rule is at {each.condition.span}." if blame else message
                span = blame or each.condition.span
                if self.failures.get(stage) == "warn":
                    self._warn(Diagnostic(_SUMMARIES[stage], detail, span, "warning", address, is_condition=True))
                else:
                    from language.evaluator.used_values import with_values

                    failed = Diagnostic(_SUMMARIES[stage], detail, span, "error", address, is_condition=True)
                    errors.append(with_values(failed, each.condition, scope, symbols, each.condition.span))
        outcomes[stage] = worst(statuses), messages
        if errors:
            raise EngineError(*errors)

    def results(self, nodes: Iterable[Node], is_expanded: Callable[[Node], bool]) -> list[CheckResult]:
        """`is_expanded` tells whether a node that had no instances is known to have none."""
        found = []
        for node in nodes:
            if stages := conditions_of(node):
                instances = {
                    address: (
                        worst([outcomes[stage][0] if stage in outcomes else "unknown" for stage in stages]),
                        [message for _, messages in outcomes.values() for message in messages],
                    )
                    for address, outcomes in sorted(self._outcomes.get(node, {}).items())
                }
                known = instances or is_expanded(node)
                found.append(CheckResult(_KINDS[node.kind], str(node), instances if known else None))
        return sorted(found, key=lambda each: (each.kind, each.address))


def evaluate_condition(rule: Condition, scope: Scope, symbols: Symbols) -> tuple[CheckStatus, str]:
    holds, _ = unmark(evaluate(rule.condition, scope, symbols))
    message, marks = unmark(evaluate(rule.error_message, scope, symbols))
    holds = _required(holds, BOOL, "condition", rule.condition.span)
    if holds is not False:
        return ("pass" if holds is True else "unknown"), ""
    message = _required(message, STRING, "error message", rule.error_message.span)
    if marks:
        return "fail", "The error message is hidden, as it holds a sensitive or ephemeral value."
    return "fail", message.strip() if isinstance(message, str) else "The error message is not known yet."


def _required(value: Value, type_: Type, noun: str, span: Span) -> Value:
    if isinstance(value, Null):
        raise error(f"Invalid {noun}", f"It must be a {type_.kind}, not null.", span)
    try:
        return value if isinstance(value, Unknown) else convert(value, type_)
    except EngineError:
        raise error(f"Invalid {noun}", f"It must be a {type_.kind}.", span) from None


def to_state(results: Iterable[CheckResult]) -> list[Any] | None:
    """The state file's `check_results`."""
    return [
        {
            "object_kind": each.kind,
            "config_addr": each.address,
            "status": each.status,
            "objects": [
                {"object_addr": address, "status": status} | ({"failure_messages": messages} if messages else {})
                for address, (status, messages) in (each.instances or {}).items()
            ]
            or None,
        }
        for each in results
    ] or None
