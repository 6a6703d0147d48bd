"""Reading a body whose arguments and blocks the language itself defines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import attrgetter

from engine.config.report import Report
from engine.config.static import constant
from language.diagnostics import Diagnostic, EngineError, Source, Span, error, suggest
from language.syntax.lexicon import is_name
from language.syntax.nodes import Attribute, Block, Body, Expression, Literal, Traversal, TupleConstructor
from language.syntax.parser import parse_expression, repeated_argument
from language.syntax.references import as_traversal
from language.values.convert import convert
from language.values.model import Null, Value
from language.values.types import BOOL, STRING, Type

_is_json = attrgetter("is_json")


class Shape:
    """What a body may hold. `blocks` gives the names of each type's labels, and `refused` why a name can't be used.

    An open body also holds things that someone else defines, such as a provider.
    """

    def __init__(
        self,
        arguments: str = "",
        blocks: Mapping[str, str] = {},
        *,
        required: str = "",
        refused: Mapping[str, str] = {},
        is_open: bool = False,
    ) -> None:
        self.required = required.split()
        self.arguments = frozenset([*arguments.split(), *self.required])
        self.labels = {kind: names.split() for kind, names in blocks.items()}
        self.label_counts = {kind: len(names) for kind, names in self.labels.items()}
        self.refused = refused
        self.is_open = is_open
        self.names = frozenset([*self.arguments, *blocks, *refused])


def has_json(body: Body) -> bool:
    return any(map(_is_json, body.attributes.values()))


def shaped(body: Body, label_counts: Mapping[str, int]) -> Body:
    """A body in which the named blocks are blocks, whichever syntax it was written in."""
    if not has_json(body):
        return body
    from language.syntax.json_bodies import with_blocks

    return with_blocks(body, label_counts)


def templated(attribute: Attribute) -> Expression:
    if not attribute.is_json:
        return attribute.expression
    from language.syntax.json_bodies import as_template

    return as_template(as_value(attribute))


def as_value(attribute: Attribute) -> Expression:
    """The expression of an attribute that has turned out not to be a block."""
    if attribute.is_json:
        from language.syntax.json_bodies import check_keys

        check_keys(attribute.expression)
    return attribute.expression


def unsupported(item: Attribute | Block, arguments: Iterable[str], blocks: Iterable[str]) -> Diagnostic:
    if isinstance(item, Attribute):
        name = item.name
        hint = f" It is a block, so write it without the equals sign: {name} {{ … }}." if name in blocks else ""
        detail = f'No argument is called "{name}" here.{hint or suggest(name, [*arguments, *blocks])}'
        return Diagnostic("Unsupported argument", detail, name_span(item))
    name = item.type
    hint = f" It is an argument, so write it with an equals sign: {name} = …." if name in arguments else ""
    detail = f'No block is called "{name}" here.{hint or suggest(name, [*blocks, *arguments])}'
    return Diagnostic("Unsupported block type", detail, item.span)


def name_span(attribute: Attribute) -> Span:
    start = attribute.span.start
    return Span(attribute.span.source, start, start + len(attribute.name) + 2 * attribute.is_json)


def missing_argument(name: str, body: Body) -> Diagnostic:
    return Diagnostic("Missing required argument", f'This block must set "{name}".', brace_of(body))


def brace_of(body: Body) -> Span:
    """Where to say that something is missing: at the opening brace, or in JSON the closing one."""
    span = body.span
    at = span.end - 1 if span.source.name.endswith(".json") else span.start
    return Span(span.source, at, at + 1)


def wrong_labels(block: Block, names: list[str]) -> Diagnostic:
    summary = "Missing block label" if len(block.labels) < len(names) else "Extra block label"
    header = " ".join([block.type, *(f'"{name}"' for name in names)])
    return Diagnostic(summary, f"Write this block as {header} {{ … }}.", block.span)


def reason(failure: EngineError) -> str:
    """Why a conversion failed, as a sentence."""
    text = failure.reason
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def check_name(name: str, what: str, span: Span) -> None:
    if not is_name(name):
        detail = f'"{name}" must start with a letter or "_", and hold only letters, digits, "_" and "-".'
        raise error(f"Invalid {what}", detail, span)


class Content:
    """A body, checked against its shape. What doesn't fit is reported and left out, and so are faulty values."""

    def __init__(self, body: Body, shape: Shape, report: Report) -> None:
        body = self.body = shaped(body, shape.label_counts)
        self.shape = shape
        self.report = report
        self.attributes = body.attributes
        self.blocks: list[Block] = []
        for name, attribute in body.attributes.items():
            if name not in shape.arguments:
                self._stray(name, attribute)
        for block in body.blocks:
            if block.type not in shape.labels:
                self._stray(block.type, block)
            elif len(block.labels) != shape.label_counts[block.type]:
                report.errors.append(wrong_labels(block, shape.labels[block.type]))
            else:
                self.blocks.append(block)
        for repeat in body.repeats:
            if repeat.name in shape.arguments:
                report.errors += repeated_argument(body.attributes[repeat.name], repeat).diagnostics
        for name in shape.required:
            if name not in body.attributes:
                report.errors.append(missing_argument(name, body))

    def _stray(self, name: str, item: Attribute | Block) -> None:
        shape = self.shape
        if name in shape.refused and not (shape.is_open and isinstance(item, Attribute) and not item.is_json):
            self.report.error(f'"{name}" is not supported here', shape.refused[name], item.span)
        elif not shape.is_open:
            self.report.errors.append(unsupported(item, shape.arguments, shape.labels))

    def each(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.type == kind]

    def single(self, kind: str) -> Block | None:
        blocks = self.each(kind)
        for extra in blocks[1:]:
            self.report.error(f"Duplicate {kind} block", f"There is already one at {blocks[0].span}.", extra.span)
        return blocks[0] if blocks else None

    def expression(self, name: str) -> Expression | None:
        attribute = self.attributes.get(name)
        return self.report.attempt(templated, attribute) if attribute else None

    def syntax(self, name: str) -> Expression | None:
        """An argument that is looked at rather than evaluated, such as a type or an address."""
        attribute = self.attributes.get(name)
        if attribute is None or not attribute.is_json:
            return attribute.expression if attribute else None
        from language.syntax.json_bodies import as_native

        return self.report.attempt(as_native, attribute.expression)

    def items(self, name: str) -> tuple[Expression, ...]:
        """The items of a list that must be written out."""
        written = self.syntax(name)
        if written and not isinstance(written, TupleConstructor):
            self.report.error("Invalid expression", f'"{name}" must be a list written out in [ ].', written.span)
        return written.items if isinstance(written, TupleConstructor) else ()

    def unquoted(self, expression: Expression) -> Expression:
        """Terraform 0.11 wrote references and keywords in quotes, which still works."""
        if not isinstance(expression, Literal) or not isinstance(expression.value, str):
            return expression
        try:
            inner = as_traversal(parse_expression(Source(expression.span.source.name, expression.value)))
        except EngineError:
            return expression
        if not isinstance(inner, Traversal):
            return expression
        self.report.warn("Quotes are deprecated here", f"Write {expression.value} without them.", expression.span)
        inner.span = expression.span
        for step in inner.steps:
            step.span = expression.span
        return inner

    def keyword(self, name: str, choices: tuple[str, str]) -> str:
        """One of `choices`, the first by default."""
        written = self.syntax(name)
        if written is None:
            return choices[0]
        written = self.unquoted(written)
        if isinstance(written, Traversal) and not written.steps and written.root in choices:
            return written.root
        self.report.error(f'Invalid "{name}" keyword', f"It must be {' or '.join(choices)}.", written.span)
        return choices[0]

    def text(self, name: str) -> str:
        value = self._constant(name, STRING)
        return value if isinstance(value, str) else ""

    def flag(self, name: str) -> bool | None:
        value = self._constant(name, BOOL)
        return value if isinstance(value, bool) else None

    def _constant(self, name: str, type_: Type) -> Value | None:
        attribute = self.attributes.get(name)
        return self.report.attempt(_converted, attribute, type_) if attribute else None

    def rest(self) -> Body:
        """What an open body holds besides its shape's own, with the contents of a `_` block, which escapes those."""
        body, shape = self.body, self.shape
        if not body.blocks and shape.names.isdisjoint(body.attributes) and not has_json(body):
            return body
        attributes = {name: each for name, each in body.attributes.items() if name not in shape.arguments}
        blocks = [each for each in body.blocks if each.type not in shape.labels]
        repeats = [each for each in body.repeats if each.name not in shape.arguments]
        if escape := self.single("_"):
            for name, attribute in escape.body.attributes.items():
                if attributes.setdefault(name, attribute) is not attribute:
                    self.report.errors += repeated_argument(attributes[name], attribute).diagnostics
            blocks += escape.body.blocks
            repeats += escape.body.repeats
        attributes = {name: self._templated(each) for name, each in attributes.items()}
        return Body(body.span, attributes, tuple(blocks), tuple(map(self._templated, repeats)))

    def _templated(self, attribute: Attribute) -> Attribute:
        if not attribute.is_json:
            return attribute
        from language.syntax.json_bodies import as_template

        expression = self.report.attempt(as_template, attribute.expression) or attribute.expression
        return Attribute(attribute.span, attribute.name, expression, True)


def _converted(attribute: Attribute, type_: Type) -> Value:
    value = constant(attribute.expression)
    detail = f'"{attribute.name}" must be a {type_!r}.'
    try:
        value = convert(value, type_)
    except EngineError:
        raise error("Invalid argument value", detail, attribute.expression.span) from None
    if isinstance(value, Null):
        raise error("Invalid argument value", f"{detail} It can't be null.", attribute.expression.span)
    return value


OPEN = Shape(is_open=True)
