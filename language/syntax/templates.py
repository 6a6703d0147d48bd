"""Quoted strings, heredocs and template files: first cut into pieces, then trimmed, then nested."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from language.diagnostics import Span, error
from language.syntax import nodes
from language.syntax.lexicon import HEREDOC_OPENER, LINE_TEXT, QUOTED_TEXT, WHITE_SPACE, heredoc_closer
from language.syntax.nodes import Expression, Literal
from language.syntax.scanner import Matcher, always_matching
from language.values.strings import normalized

if TYPE_CHECKING:
    from language.syntax.expressions import ExpressionParser

_quoted_text = always_matching(QUOTED_TEXT)
_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{"
_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"', "\\\\": "\\", "$${": "${", "%%{": "%{"}


class _Text(Struct, gc=False):
    """At most one line, since that is as far as a strip marker reaches."""

    start: int
    end: int
    text: str


class _Directive(Struct, gc=False):
    span: Span
    keyword: str
    # The condition of `if`, or the collection of `for`.
    subject: Expression | None = None
    key_name: str | None = None
    value_name: str = ""


_Piece: TypeAlias = _Text | _Directive | Expression


@cache
def _line_text() -> Matcher:
    return always_matching(LINE_TEXT)


def quoted(parser: ExpressionParser, start: int, depth: int) -> Expression:
    text = parser.text
    pieces: list[_Piece] = []
    at = start + 1
    strip = False
    while True:
        end = _quoted_text(text, at).end()
        if end > at:
            literal = _unescaped(parser, at, end)
            pieces.append(_Text(at, end, literal.lstrip(WHITE_SPACE) if strip else literal))
        following = text[end : end + 1]
        if following == '"':
            return _assemble(pieces, Span(parser.source, start, end + 1))
        if following not in ("$", "%"):
            detail = 'A quoted string must close on its line. For several lines, write "\\n" or use the <<EOT form.'
            raise parser.fail("Unclosed string", detail, end)
        at, strip, depth = _sequence(parser, end, pieces, depth)


def heredoc(parser: ExpressionParser, start: int, depth: int) -> Expression:
    opener = re.compile(HEREDOC_OPENER).match(parser.text, start)
    if opener is None:
        raise parser.fail("Invalid heredoc", "<< must be followed by a name and then a new line.", start, start + 2)
    parser.check_name(opener[2], opener.start(2))
    pieces, end = _lines(parser, opener.end(), heredoc_closer(opener[2]), depth)
    if end is None:
        line = parser.source.position(start)[0]
        detail = f"The heredoc that starts on line {line} needs a line that holds just {opener[2]}."
        raise parser.fail("Unclosed heredoc", detail, len(parser.text))
    if opener[1]:
        _dedent(pieces)
    return _assemble(pieces, Span(parser.source, start, end))


def bare(parser: ExpressionParser) -> Expression:
    """The whole text as a template."""
    pieces, _ = _lines(parser, 0, None, 0)
    return _assemble(pieces, Span(parser.source, 0, len(parser.text)))


def _lines(
    parser: ExpressionParser, at: int, closer: re.Pattern[str] | None, depth: int
) -> tuple[list[_Piece], int | None]:
    """The pieces up to the closing line, and where that line ends if there is one."""
    text, line_text = parser.text, _line_text()
    pieces: list[_Piece] = []
    strip = False
    while at < len(text):
        if closer and text[at - 1] == "\n" and (closing := closer.match(text, at)):
            return pieces, closing.end()
        end = line_text(text, at).end()
        if end == at:
            at, strip, depth = _sequence(parser, at, pieces, depth)
        else:
            literal = text[at:end].replace("$${", "${").replace("%%{", "%{")
            pieces.append(_Text(at, end, literal.lstrip(WHITE_SPACE) if strip else literal))
            at, strip = end, False
    return pieces, None


def _unescaped(parser: ExpressionParser, start: int, end: int) -> str:
    literal = parser.text[start:end]
    if "\\" not in literal and "{" not in literal:
        return literal

    def meaning(found: re.Match[str]) -> str:
        escape = found[0]
        if escape in _ESCAPED:
            return _ESCAPED[escape]
        if len(escape) > 2 and ((code := int(escape[2:], 16)) < 0xD800 or 0xE000 <= code <= 0x10FFFF):
            return chr(code)
        detail = rf"{escape} means nothing. There are \n, \r, \t, \", \\, and \uNNNN or \UNNNNNNNN for a character."
        raise parser.fail("Invalid escape sequence", detail, start + found.start(), start + found.end())

    return re.sub(_ESCAPE, meaning, literal)


def _sequence(parser: ExpressionParser, start: int, pieces: list[_Piece], depth: int) -> tuple[int, bool, int]:
    """Add the ${ } or %{ } at `start`. Returns its end, whether it strips the space after it, and the depth there."""
    text = parser.text
    at = start + 2
    if text.startswith("~", at):
        at += 1
        if pieces and isinstance(pieces[-1], _Text):
            pieces[-1].text = pieces[-1].text.rstrip(WHITE_SPACE)
    piece = parser.expression(at, True, depth) if text[start] == "$" else _directive(parser, start, at, depth)
    pieces.append(piece)
    if isinstance(piece, _Directive):
        depth = depth + 1 if piece.subject else max(depth - piece.keyword.startswith("end"), 0)
    at = parser.skip(piece.span.end)
    if text.startswith("}", at):
        return at + 1, False, depth
    if text.startswith("~}", at):
        return at + 2, True, depth
    raise parser.expected(f'"}}" to close the {text[start]}{{', at, start)


def _directive(parser: ExpressionParser, start: int, at: int, depth: int) -> _Directive:
    at = parser.skip(at)
    keyword = parser.word(at)
    if keyword == "if":
        condition = parser.expression(at + 2, True, depth)
        return _Directive(Span(parser.source, start, condition.span.end), keyword, condition)
    if keyword == "for":
        key_name, value_name, collection = parser.loop_header(at, depth)
        return _Directive(Span(parser.source, start, collection.span.end), keyword, collection, key_name, value_name)
    if keyword not in ("else", "endif", "endfor"):
        raise parser.expected("if, else, endif, for or endfor after %{", at)
    return _Directive(Span(parser.source, start, at + len(keyword)), keyword)


def _dedent(pieces: list[_Piece]) -> None:
    """Remove the indentation that all lines share. Blank lines neither count nor change."""
    indented = []
    starts_line = True
    for piece in pieces:
        if not isinstance(piece, _Text):
            if starts_line:
                return
            continue
        ends_line = piece.text.endswith("\n")
        if starts_line and (not ends_line or piece.text.strip(WHITE_SPACE)):
            indented.append(piece)
        starts_line = ends_line
    shared = min((len(each.text) - len(each.text.lstrip(WHITE_SPACE)) for each in indented), default=0)
    for each in indented:
        each.text = each.text[shared:]


def _assemble(pieces: list[_Piece], span: Span) -> Expression:
    if len(pieces) == 1 and isinstance(pieces[0], Expression):
        return nodes.Interpolation(span, pieces[0])
    # The directives that are open, each with what came before it.
    open_: list[tuple[_Directive, list[_Text | Expression]]] = []
    parts: list[_Text | Expression] = []
    for piece in pieces:
        if not isinstance(piece, _Directive):
            parts.append(piece)
            continue
        innermost = open_[-1][0].keyword if open_ else ""
        if piece.subject or (piece.keyword, innermost) == ("else", "if"):
            open_.append((piece, parts))
            parts = []
        elif (piece.keyword, innermost) in (("endif", "if"), ("endif", "else"), ("endfor", "for")):
            parts = _close(open_, parts, piece)
        else:
            raise error("Misplaced directive", f"This %{{ {piece.keyword} }} matches no open directive.", piece.span)
    if open_:
        opener = open_[-1][0]
        closer = "endfor" if opener.keyword == "for" else "endif"
        detail = f"The %{{ {opener.keyword} }} on line {opener.span.line} has no %{{ {closer} }}."
        raise error("Unclosed directive", detail, Span(span.source, span.end - 1, span.end))
    return _joined(parts, span)


def _close(
    open_: list[tuple[_Directive, list[_Text | Expression]]], parts: list[_Text | Expression], closer: _Directive
) -> list[_Text | Expression]:
    """End the innermost directive, and return the parts of the template that holds it."""
    opener, outer = open_.pop()
    otherwise: list[_Text | Expression] = []
    if opener.keyword == "else":
        parts, otherwise = outer, parts
        opener, outer = open_.pop()
    assert opener.subject
    span = Span(closer.span.source, opener.span.start, closer.span.source.text.index("}", closer.span.end) + 1)
    body = _joined(parts, span)
    if opener.keyword == "if":
        outer.append(nodes.Conditional(span, opener.subject, body, _joined(otherwise, span)))
    else:
        loop = nodes.For(span, opener.key_name, opener.value_name, opener.subject, None, body, None, False)
        outer.append(nodes.TemplateFor(span, loop))
    return outer


def _joined(parts: list[_Text | Expression], span: Span) -> Expression:
    joined: list[Expression] = []
    run: list[_Text] = []
    for part in parts:
        if isinstance(part, _Text):
            run.append(part)
            continue
        if run:
            joined.append(_literal(run, Span(span.source, run[0].start, run[-1].end)))
            run = []
        joined.append(part)
    if not joined:
        return _literal(run, span)
    if run:
        joined.append(_literal(run, Span(span.source, run[0].start, run[-1].end)))
    return nodes.Template(span, tuple(joined))


def _literal(run: list[_Text], span: Span) -> Literal:
    return Literal(span, normalized(run[0].text if len(run) == 1 else "".join([each.text for each in run])))
