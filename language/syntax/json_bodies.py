"""What JSON values mean: only their reader knows which are blocks, and which strings are templates or expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate

from language.diagnostics import EngineError, Source, Span, error
from language.syntax.json_parser import parse_json
from language.syntax.nodes import (
    Access,
    Attribute,
    Block,
    Body,
    Expression,
    Literal,
    ObjectConstructor,
    Traversal,
    TupleConstructor,
)
from language.syntax.parser import parse_expression, parse_template
from language.syntax.references import descendants
from language.values.model import NULL

_COMMENT = "//"
# One character of a string's value, as it is written.
_CHARACTER = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|."


def parse_json_file(source: Source) -> Body:
    return _body(parse_json(source))


def with_blocks(body: Body, label_counts: Mapping[str, int]) -> Body:
    """A body with the JSON properties of these names turned into blocks."""
    attributes: dict[str, Attribute] = {}
    blocks = list(body.blocks)
    for each in sorted([*body.attributes.values(), *body.repeats], key=lambda each: each.span.start):
        if each.is_json and each.name in label_counts:
            blocks += _blocks(each.name, (), each.expression, label_counts[each.name])
        else:
            attributes.setdefault(each.name, each)
    return Body(body.span, attributes, tuple(blocks), tuple(each for each in body.repeats if each.name in attributes))


def _blocks(kind: str, labels: tuple[str, ...], value: Expression, label_count: int) -> Iterator[Block]:
    if len(labels) < label_count:
        properties = list(_properties(value))
        if not properties:
            raise error("Missing block label", f'Each "{kind}" block needs a property that names it.', value.span)
        for label, _, inner in properties:
            yield from _blocks(kind, (*labels, label), inner, label_count)
    elif not isinstance(value, Literal) or value.value is not NULL:
        opener = Span(value.span.source, value.span.start, value.span.start + 1)
        for each in value.items if isinstance(value, TupleConstructor) else (value,):
            yield Block(opener, kind, labels, _body(each))


def _properties(value: Expression) -> Iterator[tuple[str, Expression, Expression]]:
    for each in value.items if isinstance(value, TupleConstructor) else (value,):
        if isinstance(each, ObjectConstructor):
            for key, inner in each.items:
                yield str(key.value) if isinstance(key, Literal) else key.span.text[1:-1], key, inner
        else:
            raise error("Invalid JSON block", "This must be an object, or an array of objects.", each.span)


def _body(value: Expression) -> Body:
    attributes: dict[str, Attribute] = {}
    repeats = []
    for name, key, inner in _properties(value):
        if name != _COMMENT:
            attribute = Attribute(Span(key.span.source, key.span.start, inner.span.end), name, inner, True)
            if attributes.setdefault(name, attribute) is not attribute:
                repeats.append(attribute)
    return Body(value.span, attributes, (), tuple(repeats))


def as_template(value: Expression) -> Expression:
    """A JSON value with its strings read as templates."""
    if isinstance(value, TupleConstructor):
        return TupleConstructor(value.span, tuple([as_template(item) for item in value.items]))
    if isinstance(value, ObjectConstructor):
        return ObjectConstructor(value.span, tuple([_templated_item(key, inner) for key, inner in value.items]))
    if isinstance(value, Literal) and isinstance(value.value, str) and ("${" in value.value or "%{" in value.value):
        return _parsed(value.span, value.value, parse_template)
    return value


def _templated_item(key: Expression, value: Expression) -> tuple[Expression, Expression]:
    try:
        return as_template(key), as_template(value)
    except EngineError:
        # This object may yet turn out to be a nested block, where a comment can say anything.
        if isinstance(key, Literal) and key.value == _COMMENT:
            return key, value
        raise


def as_native(value: Expression) -> Expression:
    """A JSON value with its strings read as bare expressions, the way types and addresses are written."""
    if isinstance(value, TupleConstructor):
        return TupleConstructor(value.span, tuple([as_native(item) for item in value.items]))
    if isinstance(value, ObjectConstructor):
        return ObjectConstructor(value.span, tuple([(as_native(key), as_native(inner)) for key, inner in value.items]))
    if isinstance(value, Literal) and isinstance(value.value, str):
        return _parsed(value.span, value.value, parse_expression)
    return value


def check_keys(value: Expression) -> None:
    """Unlike the native syntax, JSON refuses an object value that sets a key twice."""
    if isinstance(value, TupleConstructor):
        for item in value.items:
            check_keys(item)
    elif isinstance(value, ObjectConstructor):
        seen = set()
        for key, inner in value.items:
            if isinstance(key, Literal):
                if key.value in seen:
                    raise error("Repeated key", f"This object already has {key.span.text}.", key.span)
                seen.add(key.value)
            check_keys(inner)


def _parsed(span: Span, text: str, parse: Callable[[Source], Expression]) -> Expression:
    """Parse a string's value, and point the result at the string as it is written in the file."""
    try:
        expression = parse(Source(span.source.name, text))
    except EngineError as failure:
        raise error(failure.diagnostics[0].summary, failure.diagnostics[0].detail, span) from None
    offsets = list(accumulate(map(len, re.findall(_CHARACTER, span.text[1:-1])), initial=span.start + 1))

    def moved(inner: Span) -> Span:
        last = len(offsets) - 1
        return Span(span.source, offsets[min(inner.start, last)], offsets[min(inner.end, last)])

    for node in descendants(expression):
        node.span = moved(node.span)
        for step in node.steps if isinstance(node, Traversal | Access) else ():
            step.span = moved(step.span)
    return expression
