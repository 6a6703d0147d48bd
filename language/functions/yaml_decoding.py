"""`yamldecode`. libyaml reads the syntax. What a plain word means is Terraform's own mix of YAML 1.1 and 1.2."""

from __future__ import annotations

import re
from typing import Any

import yaml

from language.diagnostics import EngineError
from language.functions.arguments import MAX_NESTING, check_item_count
from language.functions.catalog import builtin
from language.functions.dates import canonical_timestamp
from language.functions.encodings import from_base64
from language.functions.framework import ArgumentError
from language.values import numbers
from language.values.convert import convert
from language.values.model import NULL, Keyed, Object, Tuple, Value
from language.values.strings import normalized
from language.values.types import DYNAMIC, STRING

_STANDARD = "tag:yaml.org,2002:"
_SCALAR_TAGS = ("", "str", "bool", "int", "float", "null", "timestamp", "binary")
_WORDS: dict[str, Value] = {
    spelling: value
    for words, value in (
        (("y", "yes", "true", "on"), True),
        (("n", "no", "false", "off"), False),
        (("", "~", "null"), NULL),
        ((".inf", "+.inf"), numbers.INFINITY),
        (("-.inf",), numbers.NEGATIVE_INFINITY),
    )
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|(0o[0-7]+|0x[0-9a-fA-F]+)")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII
)


@builtin(STRING, returns=DYNAMIC, never_null=False)
def yamldecode(text: str) -> Value:
    try:
        return _Reader(text).document()
    except yaml.MarkedYAMLError as problem:
        raise _invalid(problem.problem_mark, problem.problem or "") from None
    except yaml.reader.ReaderError:
        raise ArgumentError(0, "YAML cannot hold control characters") from None


def _invalid(mark: Any, reason: str) -> ArgumentError:
    return ArgumentError(0, f"it is not valid YAML, at line {mark.line + 1}, column {mark.column + 1}: {reason}")


class _Reader:
    def __init__(self, text: str) -> None:
        self._events = yaml.parse(text, yaml.CBaseLoader)
        # Each anchor's value and how many values it holds. None while it is still being read.
        self._anchors: dict[str, tuple[Value, int] | None] = {}
        self._count = 0

    def document(self) -> Value:
        next(self._events)
        if not isinstance(next(self._events), yaml.DocumentStartEvent):
            raise ArgumentError(0, "it holds no YAML document")
        value = self._value(next(self._events), 0)
        next(self._events)
        if not isinstance(after := next(self._events), yaml.StreamEndEvent):
            raise _invalid(after.start_mark, "only one document is allowed")
        return value

    def _value(self, event: Any, depth: int) -> Value:
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        before = self._count
        self._count += 1
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        else:
            if event.anchor:
                self._anchors[event.anchor] = None
            value = self._collection(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _aliased(self, event: Any) -> Value:
        found = self._anchors.get(event.anchor)
        if not found:
            raise _invalid(event.start_mark, f'no anchor "{event.anchor}" is complete before this')
        # Aliases of aliases let a few lines stand for billions of values.
        self._count += found[1]
        check_item_count(self._count)
        return found[0]

    def _collection(self, start: Any, depth: int) -> Value:
        is_mapping = isinstance(start, yaml.MappingStartEvent)
        if start.tag not in (None, _STANDARD + ("map" if is_mapping else "seq")):
            raise _invalid(start.start_mark, f'the tag "{start.tag}" is not supported here')
        if depth > MAX_NESTING:
            raise _invalid(start.start_mark, f"it is nested more deeply than the limit of {MAX_NESTING} levels")
        items: list[Value] = []
        entries: dict[str, Value] = {}
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if not is_mapping:
                items.append(self._value(event, depth))
                continue
            key, item = self._key(event), self._value(next(self._events), depth)
            if key != "<<":
                entries[key] = item
            elif isinstance(item, Keyed):
                entries |= item.items
            else:
                raise _invalid(event.start_mark, 'only one mapping can be merged with "<<"')
        return Object(entries) if is_mapping else Tuple(items)

    def _key(self, event: Any) -> str:
        key = convert(self._value(event, 0), STRING) if isinstance(event, yaml.ScalarEvent) else None
        if not isinstance(key, str):
            raise _invalid(event.start_mark, "a key must be a string, number or boolean")
        return key


def _scalar(event: Any) -> Value:
    text: str = event.value
    tag = (event.tag or "").removeprefix(_STANDARD)
    if tag not in _SCALAR_TAGS:
        raise _invalid(event.start_mark, f'the tag "{event.tag}" is not supported')
    if tag == "binary":
        from_base64(text)
    if tag in ("str", "binary") or event.style in ("'", '"') or (event.style and not tag):
        return normalized(text)
    if text in _WORDS:
        return _WORDS[text]
    if text in (".nan", ".NaN", ".NAN"):
        raise _invalid(event.start_mark, "there is no value for NaN")
    number = _NUMBER.fullmatch(text.replace("_", "") if tag == "int" else text)
    if number:
        value = int(number[1], 0) if number[1] else numbers.parse(number[0])
        if value is None or (number[1] and numbers.compare(value, 2**64) >= 0):
            raise _invalid(event.start_mark, "the number is too large")
        return value
    if tag in ("", "timestamp") and (timestamp := _timestamp(text)):
        return timestamp
    if tag not in ("", "null"):
        raise _invalid(event.start_mark, f"this is not a valid !!{tag}")
    return NULL if tag else normalized(text)


def _timestamp(text: str) -> str | None:
    match = _TIMESTAMP.fullmatch(text)
    if not match:
        return None
    year, month, day, separator, hour, minute, second, zone = match.groups("")
    if (separator in ("T", "t")) != bool(zone):
        return None
    try:
        return canonical_timestamp(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone or 'Z'}")
    except EngineError:
        return None
