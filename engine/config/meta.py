"""The arguments and blocks that several kinds of block share."""

from __future__ import annotations

from typing import Literal as OneOf

from engine.config.content import Content, Shape
from engine.config.model import Condition, ProviderName, ProviderReference, Repetition
from engine.config.report import Report
from language.address_parsing import is_provider_name
from language.addresses import RESOURCE_PREFIXES
from language.diagnostics import Span, error
from language.syntax.nodes import Block, Expression, Index, Literal, Traversal
from language.syntax.references import as_traversal, traversals

RESERVED = "The language reserves this name."
NO_ACTIONS = "Actions are not supported."
_CONDITION = Shape(required="condition error_message")
_KINDS: tuple[OneOf["count", "for_each"], ...] = ("count", "for_each")


def read_repetition(content: Content, lifecycle: Content | None = None) -> Repetition | None:
    found = [Repetition(kind, value) for kind in _KINDS if (value := content.expression(kind))]
    if lifecycle and (enabled := lifecycle.expression("enabled")):
        found.insert(0, Repetition("enabled", enabled))
    if len(found) > 1:
        summary = f'"{found[0].kind}" and "{found[1].kind}" exclude each other'
        content.report.error(
            summary, "Only one of them can say how many instances there are.", found[1].expression.span
        )
    return found[0] if found else None


def read_depends_on(content: Content) -> tuple[Traversal, ...]:
    found = []
    for item in map(content.unquoted, content.items("depends_on")):
        if not isinstance(item, Traversal):
            detail = "Each item must be a plain reference, such as TYPE.NAME or module.NAME, with constant keys."
            content.report.error("Invalid depends_on reference", detail, item.span)
        elif _goes_inside(item):
            detail = "It must name a whole object, not one of its attributes."
            content.report.error("Invalid depends_on reference", detail, item.span)
        else:
            found.append(item)
    return tuple(found)


def _goes_inside(reference: Traversal) -> bool:
    rest = reference.steps[RESOURCE_PREFIXES.get(reference.root, 1) :]
    if rest and not rest[0].is_attribute and reference.root not in ("var", "local"):
        rest = rest[1:]
    # A module's output is an object of its own.
    return len(rest) > (reference.root == "module")


def read_conditions(content: Content, kind: str) -> tuple[Condition, ...]:
    found = [_read_condition(block, content.report) for block in content.each(kind)]
    return tuple([each for each in found if each])


def _read_condition(block: Block, report: Report) -> Condition | None:
    content = Content(block.body, _CONDITION, report)
    condition, message = content.expression("condition"), content.expression("error_message")
    if not condition or not message:
        return None
    if not traversals(condition):
        detail = "The condition refers to nothing in the configuration, so it checks nothing."
        report.error(f"Invalid {block.type} condition", detail, condition.span)
    return Condition(block.span, condition, message)


def check_provider_name(name: str, span: Span) -> None:
    if not is_provider_name(name) or name != name.lower():
        detail = f'"{name}" may hold only lower-case letters, digits and single dashes between them.'
        raise error("Invalid provider local name", detail, span)


def provider_reference(expression: Expression) -> ProviderReference:
    """`NAME`, `NAME.ALIAS` or `NAME.ALIAS[KEY]`."""
    span = expression.span
    key: Expression | None = None
    if isinstance(expression, Index):
        key = expression.key
        expression = expression.source
    expression = as_traversal(expression)
    if isinstance(expression, Traversal):
        steps = expression.steps
        if steps and not key and not steps[-1].is_attribute:
            steps, key = steps[:-1], Literal(steps[-1].span, steps[-1].key)
        if (len(steps) == 1 and steps[0].is_attribute) or not (steps or key):
            check_provider_name(expression.root, span)
            return ProviderReference(span, ProviderName(expression.root, str(steps[0].key) if steps else ""), key)
    raise error("Invalid provider reference", "Write NAME, NAME.ALIAS or NAME.ALIAS[KEY], without quotes.", span)


def read_provider(content: Content) -> ProviderReference | None:
    written = content.syntax("provider")
    return content.report.attempt(provider_reference, content.unquoted(written)) if written else None
