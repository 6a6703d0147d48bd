"""`csvdecode`. Python's `csv` accepts stray quotes that RFC 4180 and Terraform refuse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from language.functions.catalog import builtin
from language.functions.framework import ArgumentError
from language.values.model import List, Object, Value
from language.values.types import DYNAMIC, STRING, object_of

_FIELD = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^",\n]*+))(,|\n|\Z)')


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and its fields."""
    text = text.removesuffix("\r").replace("\r\n", "\n")
    position, line = 0, 1
    while position < len(text):
        start = position
        fields = []
        ending = ","
        while ending == ",":
            match = _FIELD.match(text, position)
            if not match:
                raise ArgumentError(0, f"the record on line {line} has a misplaced or unclosed quotation mark")
            quoted, plain, ending = match.groups()
            fields.append(plain if quoted is None else quoted.replace('""', '"'))
            position = match.end()
        if text[start] != "\n":
            yield line, fields
        line += text.count("\n", start, position)


@builtin(STRING, returns=DYNAMIC)
def csvdecode(text: str) -> Value:
    records = _records(text)
    _, names = next(records, (0, []))
    if not names:
        raise ArgumentError(0, "it has no header line")
    if len(set(names)) < len(names):
        raise ArgumentError(0, "its header line has the same name twice")
    rows = []
    for line, fields in records:
        if len(fields) != len(names):
            raise ArgumentError(0, f"the header has {len(names)} fields, but line {line} has {len(fields)}")
        rows.append(Object(dict(zip(names, fields, strict=True))))
    return List(object_of(dict.fromkeys(names, STRING)), rows)
