"""The few changes that formatting makes to more than space: old spellings become today's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from language.diagnostics import EngineError, Source
from language.syntax.nodes import Block, Body, Expression, Interpolation
from language.syntax.parser import parse_file
from language.syntax.tokens import tokenize
from language.values.strings import quote

# Where it starts, where it ends, and the new text.
_Edit: TypeAlias = tuple[int, int, str]

_TYPES = {
    '"string"': "string",
    '"list"': "list(string)",
    '"map"': "map(string)",
    "list": "list(any)",
    "map": "map(any)",
    "set": "set(any)",
}


def modernized(source: Source) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, text in sorted(_edits(parse_file(source), ())):
        pieces += source.text[at:start], text
        at = end
    return "".join([*pieces, source.text[at:]])


def _edits(body: Body, within: tuple[str, ...]) -> Iterator[_Edit]:
    for name, attribute in body.attributes.items():
        span = attribute.expression.span
        text = _TYPES.get(span.text) if (*within, name) == ("variable", "type") else _unwrapped(attribute.expression)
        if text:
            yield span.start, span.end, text
    for block in body.blocks:
        if block.labels:
            yield _labels(block)
        yield from _edits(block.body, (*within[:1], block.type))


def _labels(block: Block) -> _Edit:
    return block.span.start + len(block.type), block.span.end, "".join([f" {quote(each)}" for each in block.labels])


def _unwrapped(expression: Expression) -> str | None:
    """`x` for `"${x}"`."""
    if not isinstance(expression, Interpolation):
        return None
    inner = expression.span.text[3:-2].removeprefix("~").removesuffix("~").strip(" \t\r\n")
    kinds = [kind for kind, _ in tokenize(f"{inner}\n")]
    if kinds[-1] == "line_comment":
        inner += "\n"
    else:
        kinds.pop()
    if "newline" in kinds and (kinds[0], kinds[-1]) != ("(", ")"):
        inner = f"({inner})"
    try:
        # Comments and heredocs may need the line breaks that only the braces allow.
        if "\n" in expression.span.text:
            parse_file(Source("", f"x = {inner}\n"))
    except EngineError:
        return None
    return inner
