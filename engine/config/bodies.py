"""Questions about a provider-defined body that need no schema."""

from __future__ import annotations

from collections.abc import Iterator

from engine.config.content import shaped
from language.diagnostics import EngineError, Span
from language.syntax.nodes import (
    Attribute,
    Block,
    Body,
    Call,
    Expression,
    Literal,
    ObjectConstructor,
    Traversal,
    TupleConstructor,
)
from language.syntax.references import calls, traversals
from language.values.model import Path, Value

_NONE: frozenset[str] = frozenset()


def body_traversals(body: Body) -> list[Traversal]:
    """The references in a body and its blocks, less those to the iterators of dynamic blocks."""
    found: list[Traversal] = []
    for expression, bound in _expressions(body, _NONE):
        inside = traversals(expression)
        found += [each for each in inside if each.root not in bound] if bound else inside
    return found


def body_calls(body: Body) -> list[Call]:
    return [call for expression, _ in _expressions(body, _NONE) for call in calls(expression)]


def only_member(body: Body, name: str) -> Body:
    """The part of a body that sets one attribute or type of block."""
    attributes = {name: body.attributes[name]} if name in body.attributes else {}
    return Body(body.span, attributes, tuple([each for each in body.blocks if _member_name(each) == name]))


def iterator_name(dynamic: Block) -> str | None:
    """None if the block's `iterator` is not a single name, with or without quotes."""
    written = dynamic.body.attributes.get("iterator")
    if written is None:
        return dynamic.labels[0]
    name = written.expression
    if isinstance(name, Literal) and isinstance(name.value, str):
        return name.value
    return name.root if isinstance(name, Traversal) and not name.steps else None


def _expressions(body: Body, bound: frozenset[str]) -> Iterator[tuple[Expression, frozenset[str]]]:
    """Each expression, with the iterators that it can see."""
    for attribute in (*body.attributes.values(), *body.repeats):
        if attribute.is_json:
            yield from _json_expressions(attribute, bound)
        else:
            yield attribute.expression, bound
    for block in body.blocks:
        if block.type == "dynamic" and block.labels:
            yield from _dynamic_expressions(block, bound)
        else:
            yield from _expressions(block.body, bound)


def _dynamic_expressions(block: Block, bound: frozenset[str]) -> Iterator[tuple[Expression, frozenset[str]]]:
    inner = bound | {iterator_name(block) or block.labels[0]}
    for name, attribute in block.body.attributes.items():
        if name == "content" and attribute.is_json:
            yield from _json_expressions(attribute, inner)
        elif name != "iterator":
            yield attribute.expression, bound if name == "for_each" else inner
    for content in block.body.blocks:
        yield from _expressions(content.body, inner)


def _json_expressions(attribute: Attribute, bound: frozenset[str]) -> Iterator[tuple[Expression, frozenset[str]]]:
    """Any JSON object may be a nested block, so whatever in it has the form of a dynamic block is taken for one."""
    value = attribute.expression
    blocks = _json_blocks(attribute, 1) if attribute.name == "dynamic" else ()
    if blocks and all("for_each" in block.body.attributes for block in blocks):
        for block in blocks:
            yield from _dynamic_expressions(block, bound)
    elif isinstance(value, TupleConstructor):
        for item in value.items:
            yield from _json_expressions(Attribute(item.span, "", item, True), bound)
    elif isinstance(value, ObjectConstructor):
        for key, item in value.items:
            yield key, bound
            name = str(key.value) if isinstance(key, Literal) else ""
            yield from _json_expressions(Attribute(item.span, name, item, True), bound)
    else:
        yield value, bound


def _json_blocks(attribute: Attribute, label_count: int) -> tuple[Block, ...]:
    """The blocks that a property would stand for, or none if it hasn't their form."""
    try:
        return shaped(Body(attribute.span, {attribute.name: attribute}, ()), {attribute.name: label_count}).blocks
    except EngineError:
        return ()


def span_of_path(body: Body, path: Path) -> Span | None:
    """The argument or block that comes closest to a path into the body's value."""
    if not path or not isinstance(name := path[0], str):
        return None
    rest = path[1:]
    if attribute := body.attributes.get(name):
        blocks = list(_json_blocks(attribute, 0)) if attribute.is_json and rest else []
        if not blocks:
            return _span_of_item(attribute.expression, rest) or attribute.span
    else:
        blocks = [each for each in body.blocks if _member_name(each) == name]
    # Like the references, blame the enclosing block for a fault in the list of blocks itself.
    if not blocks or not rest:
        return None
    block = blocks[0]
    if labelled := [each for each in blocks if each.labels == rest[:1] and not _is_dynamic(each)]:
        block, rest = labelled[0], rest[1:]
    elif not isinstance(rest[0], str):
        if isinstance(rest[0], int) and 0 <= rest[0] < len(blocks) and not any(map(_is_dynamic, blocks[: rest[0]])):
            block = blocks[rest[0]]
        elif len(blocks) > 1:
            return block.span
        rest = rest[1:]
    inner = block.body.blocks[0].body if _is_dynamic(block) and block.body.blocks else block.body
    return span_of_path(inner, rest) or block.span


def _span_of_item(expression: Expression, path: Path) -> Span | None:
    if not path:
        return None
    items: dict[Value, Expression] = {}
    if isinstance(expression, TupleConstructor):
        items = dict(enumerate(expression.items))
    elif isinstance(expression, ObjectConstructor):
        items = {key.value: item for key, item in expression.items if isinstance(key, Literal)}
    item = items.get(path[0]) if isinstance(path[0], str | int) else None
    return (_span_of_item(item, path[1:]) or item.span) if item else None


def _is_dynamic(block: Block) -> bool:
    return block.type == "dynamic" and bool(block.labels)


def _member_name(block: Block) -> str:
    return block.labels[0] if _is_dynamic(block) else block.type
