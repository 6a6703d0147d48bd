"""Matching a body to a provider's schema, once, before any of it is evaluated."""

from __future__ import annotations

from functools import cache

from msgspec import Struct

from engine.config.bodies import iterator_name
from engine.config.content import (
    Content,
    Shape,
    as_value,
    brace_of,
    missing_argument,
    shaped,
    unsupported,
    wrong_labels,
)
from engine.config.report import Report
from language.diagnostics import Diagnostic, Span, error
from language.syntax import nodes
from language.syntax.nodes import Body, Expression, TupleConstructor
from language.syntax.parser import repeated_argument
from language.values.model import List, Map, Object, Tuple, Value
from language.values.sets import make_set
from language.values.types import COLLECTIONS, ListType, ObjectType, SetType, Type, object_of
from providers.changes.objects import empty_object, no_blocks
from providers.schema import Attribute, Block, Nested

_DYNAMIC = Shape("iterator labels", {"content": ""}, required="for_each")


class Loop(Struct):
    """The head of a dynamic block."""

    for_each: Expression
    iterator: str
    label: Expression | None


class Child(Struct):
    """A nested block, or the content of a dynamic one."""

    span: Span
    layout: Layout
    label: str = ""
    loop: Loop | None = None


class Layout(Struct):
    block: Block
    # The value of every member that isn't written.
    absent: dict[str, Value]
    # Each argument's name, expression and type, and whether only the provider may set it.
    arguments: list[tuple[str, Expression, Type, bool]]
    children: dict[str, tuple[Nested, list[Child]]]
    # Raised when the body is decoded, which never happens to the content of an empty dynamic block.
    errors: list[Diagnostic]
    brace: Span


def layout_of(body: Body, block: Block) -> Layout:
    if isinstance(body.memo, Layout) and body.memo.block is block:
        return body.memo
    layout = body.memo = _Matcher(block).match(body)
    return layout


def collect(nested: Nested, values: list[Value], labels: list[str]) -> Value:
    """The value of all the blocks of one type. Those that may differ in type make a tuple or object."""
    type_ = nested.block.type
    if nested.nesting == "list":
        return Tuple(values) if type_.has_dynamic else List(type_, values)
    if nested.nesting == "set":
        return make_set(type_, values)
    if nested.nesting == "map":
        items = dict(zip(labels, values, strict=True))
        return Object(items) if type_.has_dynamic else Map(type_, items)
    return values[0] if values else no_blocks(nested)


def block_labels(block: Block) -> dict[str, int]:
    """How many labels each type of nested block takes."""
    counts = {name: int(nested.nesting == "map") for name, nested in block.blocks.items()}
    return counts if "dynamic" in block.attributes else {**counts, "dynamic": 1}


@cache
def _facts(block: Block) -> tuple[dict[str, Value], list[str], dict[str, int]]:
    """A block's value when nothing is written, its required arguments, and the label counts of its block types."""
    absent = empty_object(block).items
    return absent, [name for name, each in block.attributes.items() if each.required], block_labels(block)


def _accepted_type(attribute: Attribute) -> Type:
    """An attribute with attributes of its own may leave out those that aren't required."""
    if attribute.nested is None:
        return attribute.type
    members = attribute.nested.block.attributes
    optional = frozenset(name for name, each in members.items() if not each.required)
    inner = object_of({name: _accepted_type(each) for name, each in members.items()}, optional)
    collection = COLLECTIONS.get(attribute.nested.nesting)
    return collection(inner) if collection else inner


@cache
def _as_blocks(type_: Type) -> Nested | None:
    """Older providers let a list or set of objects be written as blocks."""
    if not isinstance(type_, ListType | SetType) or not isinstance(type_.element, ObjectType):
        return None
    members = {name: Attribute(each, optional=True) for name, each in type_.element.attributes.items()}
    return Nested("list" if isinstance(type_, ListType) else "set", Block(members))


class _Matcher:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.report = Report()
        self.children: dict[str, tuple[Nested, list[Child]]] = {}

    def match(self, body: Body) -> Layout:
        block, errors = self.block, self.report.errors
        absent, required, label_counts = _facts(block)
        body = self.report.attempt(shaped, body, label_counts) or Body(body.span, {}, ())
        arguments = []
        for name, written in body.attributes.items():
            if attribute := block.attributes.get(name):
                self.report.attempt(as_value, written)
                read_only = attribute.computed and not attribute.optional
                arguments.append((name, written.expression, _accepted_type(attribute), read_only))
            else:
                errors.append(self._unsupported(written))
        for repeat in body.repeats:
            errors += repeated_argument(body.attributes[repeat.name], repeat).diagnostics
        for inner in body.blocks:
            self.report.attempt(self._add, inner, body)
        for name, nested in block.blocks.items():
            if nested.min_items:
                self.children.setdefault(name, (nested, []))
        errors += [
            missing_argument(name, body)
            for name in required
            if name not in body.attributes and name not in self.children
        ]
        return Layout(block, absent, arguments, self.children, errors, brace_of(body))

    def _unsupported(self, item: nodes.Attribute | nodes.Block) -> Diagnostic:
        settable = [name for name, each in self.block.attributes.items() if each.optional or not each.computed]
        return unsupported(item, settable, self.block.blocks)

    def _add(self, written: nodes.Block, body: Body) -> None:
        is_dynamic = written.type == "dynamic" and "dynamic" not in self.block.blocks
        if is_dynamic and len(written.labels) != 1:
            self.report.errors.append(wrong_labels(written, ["BLOCK_TYPE"]))
            return
        name = written.labels[0] if is_dynamic else written.type
        nested = self.block.blocks.get(name)
        attribute = self.block.attributes.get(name)
        if attribute and not attribute.nested and name not in body.attributes:
            nested = _as_blocks(attribute.type)
        if nested is None:
            self.report.errors.append(self._unsupported(nodes.Block(written.span, name, (), written.body)))
            return
        children = self.children.setdefault(name, (nested, []))[1]
        labels = ["KEY"] if nested.nesting == "map" else []
        if is_dynamic:
            children += filter(None, [self._dynamic(written, nested, len(labels))])
        elif len(written.labels) != len(labels):
            self.report.errors.append(wrong_labels(written, labels))
        else:
            children.append(Child(written.span, layout_of(written.body, nested.block), "".join(written.labels)))

    def _dynamic(self, written: nodes.Block, nested: Nested, label_count: int) -> Child | None:
        content = Content(written.body, _DYNAMIC, self.report)
        inner, iterator = content.single("content"), iterator_name(written)
        if inner is None:
            raise error("Missing content block", "A dynamic block holds one, as its template.", written.span)
        named = content.attributes.get("iterator")
        if iterator is None or (named and not named.is_json and isinstance(named.expression, nodes.Literal)):
            raise error("Invalid iterator", "It must be one name, without quotes.", content.attributes["iterator"].span)
        labels = content.attributes.get("labels")
        items = labels.expression.items if labels and isinstance(labels.expression, TupleConstructor) else ()
        if len(items) != label_count or (labels and not label_count):
            detail = "These blocks need labels = [KEY]." if label_count else "These blocks have no labels."
            raise error("Invalid dynamic block labels", detail, labels.span if labels else written.span)
        if "for_each" not in content.attributes:
            return None
        loop = Loop(content.attributes["for_each"].expression, iterator, items[0] if items else None)
        return Child(written.span, layout_of(inner.body, nested.block), loop=loop)
