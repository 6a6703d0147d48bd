"""Native syntax to trees: files, lone expressions and templates."""

from __future__ import annotations

import re

from language.diagnostics import Diagnostic, EngineError, Source, Span, error
from language.syntax import templates
from language.syntax.expressions import ExpressionParser
from language.syntax.lexicon import NAME
from language.syntax.limits import SHALLOW, TooDeepError, allow_depth
from language.syntax.nodes import Attribute, Block, Body, Expression, Literal
from language.syntax.scanner import next_item

_plain_header = re.compile(r'(?:"([-\w]*+)" )?(?:"([-\w]*+)" )?\{', re.ASCII).match
_MAX_ERRORS = 25


def parse_file(source: Source) -> Body:
    parser = _BodyParser(source)
    try:
        body = parser.body(None, 0)
    except EngineError as failure:
        raise EngineError(*parser.errors, *failure.diagnostics) from None
    if parser.errors:
        raise EngineError(*parser.errors)
    return body


def parse_expression(source: Source) -> Expression:
    parser = ExpressionParser(source)
    expression = parser.expression(0, True, 0)
    end = parser.skip(expression.span.end)
    if end < len(source.text):
        raise parser.expected("the end of the expression", end)
    return expression


def parse_template(source: Source) -> Expression:
    return templates.bare(ExpressionParser(source))


class _BodyParser(ExpressionParser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.errors: list[Diagnostic] = []

    def body(self, brace: int | None, depth: int) -> Body:
        """The items after an opening brace, or those of the whole file."""
        text, source = self.text, self.source
        attributes: dict[str, Attribute] = {}
        blocks: list[Block] = []
        found = next_item(text, self.skip(int(text.startswith("\ufeff")) if brace is None else brace + 1))
        while True:
            _, name, equals = found.groups()
            start = found.start(2) if name else found.end()
            if not name and (end := self._end_of_body(start, brace)) is not None and not _is_comma(found):
                return Body(Span(source, brace or 0, end), attributes, tuple(blocks))
            try:
                if _is_comma(found) or not name:
                    raise self.expected("an argument or block", found.start(1) if _is_comma(found) else start)
                if not name.isascii():
                    self.check_name(name, start)
                at = found.end() if equals else self.skip(found.end(), False)
                if equals or text.startswith("=", at):
                    value = self.expression(at if equals else at + 1, False, depth)
                    end = value.span.end
                    attribute = Attribute(Span(source, start, end), name, value)
                    if attributes.setdefault(name, attribute) is not attribute:
                        raise repeated_argument(attributes[name], attribute)
                else:
                    blocks.append(self._block(name, start, at, depth + 1))
                    end = blocks[-1].body.span.end
                found = next_item(text, end)
                if (not found[1] or _is_comma(found)) and (end := self.skip(end, False)) < len(text):
                    raise self.expected("a new line after each argument or block", end)
            except EngineError as failure:
                found = next_item(text, self._recover(failure, start))

    def _end_of_body(self, at: int, brace: int | None) -> int | None:
        if at < len(self.text):
            return at + 1 if brace is not None and self.text[at] == "}" else None
        # After another error, the brace may just have been skipped.
        if brace is not None and not self.errors:
            span = Span(self.source, brace, brace + 1)
            self.errors.append(Diagnostic("Unclosed block", 'The file ends before the "}" that matches this.', span))
        return at

    def _recover(self, failure: EngineError, start: int) -> int:
        """Note an error in the item at `start`, and return where the next item seems, by its indentation, to begin."""
        if isinstance(failure, TooDeepError):
            raise failure
        self.errors += failure.diagnostics
        span = failure.diagnostics[-1].span
        if span is None or len(self.errors) >= _MAX_ERRORS:
            return len(self.text)
        line = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        indent = len(line) - len(line.lstrip(" \t"))
        item = rf'[ \t]{{0,{indent}}}{NAME}[ \t]*+(?:=[^=>]|(?:"[^"\n]*+"[ \t]*+)*\{{)'
        closer = rf"|[ \t]{{0,{indent - 1}}}\}}" if indent else ""
        found = re.compile(rf"\n(?={item}{closer})").search(self.text, max(start, span.end - 1))
        return found.end() if found else len(self.text)

    def _block(self, kind: str, start: int, at: int, depth: int) -> Block:
        if found := _plain_header(self.text, at):
            labels = found.groups()[: found.lastindex or 0]
            brace = found.end() - 1
            end = brace - 1 if labels else start + len(kind)
        else:
            labels, end, brace = self._labels(start + len(kind))
        span = Span(self.source, start, end)
        if depth > SHALLOW:
            allow_depth(depth, span)
        if self.text.startswith(("\n", "\r\n", "#", "//"), at := self.skip(brace + 1, False)) or at == len(self.text):
            return Block(span, kind, labels, self.body(brace, depth))
        return Block(span, kind, labels, self._one_line_body(brace, at, depth))

    def _labels(self, end: int) -> tuple[tuple[str, ...], int, int]:
        """A block's labels, where they end, and the offset of its brace."""
        labels: list[str] = []
        while not self.text.startswith("{", at := self.skip(end, False)):
            if self.text.startswith('"', at):
                label = templates.quoted(self, at, 0)
                if not isinstance(label, Literal):
                    raise error("Invalid block label", "A label is plain text, without ${ } or %{ }.", label.span)
                labels.append(str(label.value))
                end = label.span.end
            else:
                labels.append(self.name(at, 'a label or "{"' if labels else '"=" for an argument, or "{" for a block'))
                end = at + len(labels[-1])
        return tuple(labels), end, at

    def _one_line_body(self, brace: int, at: int, depth: int) -> Body:
        attributes = {}
        if not self.text.startswith("}", at):
            name = self.name(at, 'an argument or "}"')
            after = self.past("=", at + len(name), "since a block on one line holds just one argument", False)
            value = self.expression(after, False, depth)
            attributes[name] = Attribute(Span(self.source, at, value.span.end), name, value)
            at = value.span.end
        end = self.past("}", at, "since a block that starts on one line holds one argument and ends there", False)
        return Body(Span(self.source, brace, end), attributes, ())


def _is_comma(found: re.Match[str]) -> bool:
    separator = found[1]
    return separator is not None and separator[0] == ","


def repeated_argument(first: Attribute, second: Attribute) -> EngineError:
    return error("Repeated argument", f'"{first.name}" was already set on line {first.span.line}.', second.span)
