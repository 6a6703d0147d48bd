"""Regular expressions, in RE2's syntax and with Go's rules for empty matches and for `$1` in a replacement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

import re2

from language.functions.arguments import check_text_length
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, failure
from language.functions.unicode_classes import with_short_classes
from language.values.model import List, Null, Object, Tuple, Unknown, Value
from language.values.strings import normalized
from language.values.types import DYNAMIC, STRING, Type, list_of, object_of, tuple_of

# Where the match and each of its groups lie in the UTF-8 text. A group that took no part is at (-1, -1).
_Spans: TypeAlias = list[tuple[int, int]]

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 128 << 20
_NO_MATCH = Null(STRING)


class _Pattern:
    def __init__(self, source: str, index: int) -> None:
        try:
            self._compiled = re2.compile(with_short_classes(source).encode(), _OPTIONS)
        except re2.error as problem:
            reason = problem.args[0].decode(errors="replace")
            raise ArgumentError(index, f"it is not a valid regular expression ({reason})") from None
        self.group_count: int = self._compiled.groups
        self.names = self._group_names(source, index) if "<" in source or "\\C" in source else []

    @staticmethod
    def _group_names(source: str, index: int) -> list[tuple[str, int]]:
        """Read from the source, as a name may be used twice, and RE2 then tells of only its first group."""
        names = []
        number = 0
        tokens = r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]])*\]|\(\?P?<(\w+)>|\(\??"
        for token in re.finditer(tokens, source, re.DOTALL):
            if token[0] == "\\C" or not (token[1] or "").isascii():
                raise ArgumentError(index, f"it is not a valid regular expression (Terraform has no {token[0]})")
            number += token[0] == "(" or bool(token[1])
            if token[1]:
                names.append((token[1], number))
        return names

    def matches(self, data: bytes) -> Iterator[_Spans]:
        position, previous_end = 0, -1
        groups = range(self.group_count + 1)
        while position <= len(data) and (match := self._compiled.search(data, position)):
            start, end = match.span()
            position = end + (start == end)
            # An empty match counts neither right after another match nor inside a character.
            if start < end or not (start == previous_end or b"\x80" <= data[start : start + 1] < b"\xc0"):
                previous_end = end
                yield [match.span(group) for group in groups]

    def result_type(self) -> Type:
        if not self.names:
            return tuple_of([STRING] * self.group_count) if self.group_count else STRING
        if len(self.names) < self.group_count:
            raise ArgumentError(0, "either all of its groups must have names, or none")
        return object_of({name: STRING for name, _ in self.names})

    def result(self, data: bytes, spans: _Spans) -> Value:
        groups = [normalized(data[start:end].decode()) if start >= 0 else _NO_MATCH for start, end in spans]
        if self.names:
            return Object({name: groups[number] for name, number in self.names})
        return Tuple(groups[1:]) if self.group_count else groups[0]


_pattern = lru_cache(maxsize=512)(_Pattern)


def _match_type(pattern: str | Unknown, _text: Value) -> Type:
    return _pattern(pattern, 0).result_type() if isinstance(pattern, str) else DYNAMIC


@builtin(STRING, STRING, returns=_match_type)
def regex(pattern: str, text: str) -> Value:
    compiled, data = _pattern(pattern, 0), text.encode()
    compiled.result_type()
    spans = next(compiled.matches(data), None)
    if spans is None:
        raise failure("The pattern matches no part of the string.")
    return compiled.result(data, spans)


@builtin(STRING, STRING, returns=lambda pattern, text: list_of(_match_type(pattern, text)))
def regexall(pattern: str, text: str) -> Value:
    compiled, data = _pattern(pattern, 0), text.encode()
    return List(compiled.result_type(), [compiled.result(data, spans) for spans in compiled.matches(data)])


def replace_matches(text: str, pattern: str, replacement: str) -> str:
    compiled, data = _pattern(pattern, 1), text.encode()
    parts = _replacement_parts(compiled, replacement)
    result = bytearray()
    copied = 0
    for spans in compiled.matches(data):
        result += data[copied : spans[0][0]]
        copied = spans[0][1]
        for part in parts:
            if isinstance(part, bytes):
                result += part
            else:
                result += next((data[slice(*spans[group])] for group in part if spans[group][0] >= 0), b"")
            check_text_length(len(result))
    return (result + data[copied:]).decode()


@lru_cache(maxsize=512)
def _replacement_parts(pattern: _Pattern, replacement: str) -> list[bytes | list[int]]:
    """Literal text, and for each reference the groups that it may mean."""
    parts: list[bytes | list[int]] = []
    for position, piece in enumerate(re.split(r"\$(\$|\w+|\{\w+\})", replacement)):
        name = piece.strip("{}")
        if position % 2 == 0 or piece == "$":
            parts.append(piece.encode())
        elif re.fullmatch("0|[1-9][0-9]{0,8}", name):
            parts.append([int(name)] if int(name) <= pattern.group_count else [])
        else:
            parts.append([number for each, number in pattern.names if each == name])
    return [part for part in parts if part]
