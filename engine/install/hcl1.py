"""The older HCL of CLI configuration files, where a name may be quoted and nothing is evaluated."""

from __future__ import annotations

import re
from typing import TypeAlias

import msgspec

from language.diagnostics import EngineError, Source, Span, error

_TOKEN = re.compile(r'\s+|(?:#|//)[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|[\w.+-]+|.)', re.DOTALL)
_MAX_DEPTH = 32


class Item(msgspec.Struct, frozen=True):
    """`a "b" { c = 1 }` is the item a, whose body holds the item b, whose body holds c."""

    name: str
    value: Setting
    # A file and line. A span would make messages quote the line, which may hold a token.
    place: str


class Body(msgspec.Struct, frozen=True):
    items: list[Item]


Setting: TypeAlias = "str | Body | list[Setting]"


def parse(source: Source) -> Body:
    """Numbers and booleans stay text."""
    if not source.text.lstrip().startswith("{"):
        return _Parser(source).body("", 0)
    try:
        return _body_from_json(msgspec.json.decode(source.text, type=dict[str, object]), source.name)
    except (msgspec.DecodeError, RecursionError) as failure:
        raise invalid(source.name, str(failure)) from None


def invalid(place: str, detail: str) -> EngineError:
    return error("Invalid CLI configuration", f"{place}: {detail}.")


def _body_from_json(members: dict[str, object], place: str) -> Body:
    def setting(value: object) -> Setting:
        if isinstance(value, dict):
            return _body_from_json(value, place)
        if isinstance(value, list):
            return [setting(each) for each in value]
        return value if isinstance(value, str) else msgspec.json.encode(value).decode()

    return Body([Item(name, setting(value), place) for name, value in members.items()])


class _Parser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = (found for found in _TOKEN.finditer(source.text) if found[1])
        self._start = 0
        self._token = ""
        self._advance()

    def body(self, end: str, depth: int) -> Body:
        items = []
        while self._token != end:
            items.append(self._item(depth))
            self._accept(",")
        self._advance()
        return Body(items)

    def _item(self, depth: int) -> Item:
        place, name = self._place(), self._word(depth)
        if self._accept("=") or self._token == "{":
            return Item(name, self._value(depth + 1), place)
        return Item(name, Body([self._item(depth + 1)]), place)

    def _value(self, depth: int) -> Setting:
        if depth < _MAX_DEPTH and self._accept("{"):
            return self.body("}", depth)
        if depth < _MAX_DEPTH and self._accept("["):
            values = []
            while not self._accept("]"):
                values.append(self._value(depth + 1))
                self._accept(",")
            return values
        return self._word(depth)

    def _word(self, depth: int) -> str:
        if depth >= _MAX_DEPTH:
            raise invalid(self._place(), f"it is nested more than {_MAX_DEPTH} deep")
        word = self._token
        if not re.match(r'[\w.+-]|".', word):
            raise invalid(self._place(), f"a name or value was expected, not {word or 'the end of the file'}")
        try:
            word = msgspec.json.decode(word.replace("\t", "\\t")) if word.startswith('"') else word
        except msgspec.DecodeError:
            raise invalid(self._place(), "a string has an invalid escape") from None
        self._advance()
        return word

    def _accept(self, token: str) -> bool:
        if accepted := self._token == token:
            self._advance()
        return accepted

    def _advance(self) -> None:
        found = next(self._tokens, None)
        self._start, self._token = (found.start(), found[1]) if found else (len(self._source.text), "")

    def _place(self) -> str:
        return str(Span(self._source, self._start, self._start))
