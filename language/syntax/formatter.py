"""The standard layout. Lines are never joined or broken: only the spaces within them change."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from msgspec import Struct

from language.diagnostics import Source
from language.syntax.modernize import modernized
from language.syntax.tokens import Token, tokenize

_BRACKETS = {"{": 1, "[": 1, "(": 1, "${": 1, "}": -1, "]": -1, ")": -1, "sequence_end": -1}
# After these, or at the start of a line, a minus sign negates.
_BEFORE_NEGATION = frozenset(["", *"({[=:,?+*/%-><!", "==", "!=", ">=", "<=", "&&", "||"])


class _Line(Struct, gc=False):
    """Neighbouring lines start their `assignment` in one column, and likewise their `comment`."""

    code: str
    assignment: str
    comment: str
    ending: str


def format_source(source: Source) -> str:
    """Raises if the source doesn't parse."""
    return laid_out(modernized(source))


def laid_out(text: str) -> str:
    """The spacing alone, for text whose strings and heredocs are known to be closed."""
    indents: list[int] = []
    tokens = tokenize(text)
    lines = [_line(each, indents) for each in _split(tokens)]
    _align(lines, lambda line: line.assignment)
    _align(lines, lambda line: line.comment)
    # Space at the very end of a file stays, as the references leave it.
    trailing = len(text) - text.rindex(tokens[-1][1]) - len(tokens[-1][1]) if tokens else len(text)
    return "".join([line.code + line.ending for line in lines]) + " " * trailing


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, (kind, _) in enumerate(tokens, 1):
        if kind == "newline" or kind == "line_comment":
            yield tokens[start:end]
            start = end
    if start < len(tokens):
        yield tokens[start:]


def _line(tokens: list[Token], indents: list[int]) -> _Line:
    """`indents` holds, for each level of indentation, how many brackets opened it."""
    comment = ending = ""
    if tokens[-1][0] == "newline":
        ending = tokens.pop()[1]
    elif len(tokens) > 1 and tokens[-1][0] in ("comment", "line_comment"):
        comment = tokens.pop()[1]
    if not tokens:
        return _Line("", "", "", ending)
    kinds = [kind for kind, _ in tokens]
    equals = kinds.index("=", 1) if "=" in kinds[1:] else len(kinds)
    # Only a value that ends on its line is aligned with its neighbours.
    if _opened(kinds[equals:]):
        equals = len(kinds)
    # The brackets in a heredoc's sequences indent nothing.
    lead = kinds[:equals]
    indent = "  " * _indentation(indents, _opened(lead[: lead.index("heredoc")] if "heredoc" in lead else lead))
    return _Line(indent + _spaced(tokens[:equals]), _spaced(tokens[equals:]), comment, ending)


def _opened(kinds: list[str]) -> int:
    """How many more brackets open than close."""
    return sum([_BRACKETS[kind] for kind in kinds if kind in _BRACKETS])


def _indentation(indents: list[int], opened: int) -> int:
    if opened > 0:
        indents.append(opened)
        return len(indents) - 1
    while opened and indents:
        opened += indents.pop()
        if opened > 0:
            indents.append(opened)
            break
    return len(indents)


def _spaced(tokens: list[Token]) -> str:
    pieces = []
    before = left = ""
    for right, text in tokens:
        if left and _has_space(before, left, right):
            pieces.append(" ")
        pieces.append(text)
        before, left = left, "in" if text == "in" and right == "name" else right
    return "".join(pieces)


@cache
def _has_space(before: str, left: str, right: str) -> bool:
    """Whether a space goes between two kinds of token."""
    is_name = left in ("name", "in")
    if (is_name and right in ("(", "::")) or (left, right) == ("::", "name") or "." in (left, right):
        return False
    if right in (",", "..."):
        return False
    if left == ",":
        return True
    if left in ("text", "open_quote", "heredoc") or right in ("text", "close_quote", "heredoc_end"):
        return False
    if left == "in" and before in ("name", "in"):
        return True
    if left == "!" or (right == "[" and (is_name or left == "number" or _BRACKETS.get(left) == -1)):
        return False
    if left == "-":
        return before not in _BEFORE_NEGATION
    if left == "{" or right == "}":
        return (left, right) != ("{", "}")
    if (left, right) in (("${", "{"), ("}", "sequence_end")):
        return True
    return (left, right) != ("sequence_end", "${") and _BRACKETS.get(left) != 1 and _BRACKETS.get(right) != -1


def _align(lines: list[_Line], cell: Callable[[_Line], str]) -> None:
    """Move a cell onto the end of each line's code, in one column for every run of lines that have it."""
    for has_cell, group in groupby(lines, lambda line: bool(cell(line))):
        if has_cell:
            run = [(line, _width(line.code)) for line in group]
            column = max([width for _, width in run]) + 1
            for line, width in run:
                line.code += " " * (column - width) + cell(line)


def _width(text: str) -> int:
    if text.isascii():
        return len(text) - text.count("\r\n")
    from language.functions.graphemes import graphemes

    return len(graphemes(text))
