"""`yamlencode`: block style, with every string quoted or literal, and long lines folded as libyaml folds them."""

from __future__ import annotations

import re

from language.functions.arguments import OPTIONAL
from language.functions.catalog import builtin
from language.values.model import Keyed, Null, Sequential, Unknown, Value, is_known
from language.values.numbers import Real, to_string
from language.values.types import STRING

_WIDTH = 80
_LONGEST_PLAIN_KEY = 128
_BREAKS = "\n\r\x85\u2028\u2029"
_UNPRINTABLE = "\0-\t\v-\x1f\x7f-\x9f\ufeff\ufffe-\U0010ffff"
_NEEDS_ESCAPE = re.compile(f'[{_UNPRINTABLE}{_BREAKS}"\\\\]')
_NEEDS_QUOTES = re.compile(f"[{_UNPRINTABLE}]| [{_BREAKS}]| \\Z")
_LINE = re.compile(f"[^{_BREAKS}]+")
_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', '0abtnvfre"\\N_LP', strict=True))


@builtin(OPTIONAL, returns=STRING, never_null=False)
def yamlencode(value: Value) -> Value:
    if not is_known(value):
        return Unknown(STRING)
    output: list[str] = []
    _write(output, value, 0 if _is_block(value) else 2, 0)
    if not isinstance(value, str | Keyed | Sequential):
        output.append("...\n")
    return "".join(output)


def _is_block(value: Value) -> bool:
    return isinstance(value, Keyed | Sequential) and bool(value.items)


def _write(output: list[str], value: Value, indent: int, column: int) -> None:
    """Write a value from `column` of the current line to the end of its last line."""
    margin = " " * indent
    if isinstance(value, Keyed) and value.items:
        for position, key in enumerate(sorted(value.items)):
            if position:
                output.append(margin)
            _write_entry(output, key, value.items[key], indent)
    elif isinstance(value, Sequential) and value.items:
        for position, item in enumerate(value.items):
            output.append(f"{margin}- " if position else "- ")
            _write(output, item, indent + 2, indent + 2)
    elif isinstance(value, str):
        is_literal = "\n" in value and not _NEEDS_QUOTES.search(value)
        output.append(_literal(value, margin) if is_literal else _folded(_quoted(value), margin, column) + "\n")
    else:
        output.append(_plain(value) + "\n")


def _write_entry(output: list[str], key: str, item: Value, indent: int) -> None:
    if len(key.encode()) > _LONGEST_PLAIN_KEY or not (_LINE.fullmatch(key) or not key):
        output.append("? ")
        _write(output, key, indent + 2, indent + 2)
        output.append(" " * indent + ": ")
        _write(output, item, indent + 2, indent + 2)
    elif _is_block(item):
        inner = indent + 2 * isinstance(item, Keyed)
        output.append(f"{_quoted(key)}:\n{' ' * inner}")
        _write(output, item, inner, inner)
    else:
        output.append(f"{_quoted(key)}: ")
        _write(output, item, indent + 2, indent + len(output[-1]))


def _plain(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | Real):
        return to_string(value)
    return "null" if isinstance(value, Null) else "{}" if isinstance(value, Keyed) else "[]"


def _escape(match: re.Match[str]) -> str:
    if match[0] in _ESCAPES:
        return "\\" + _ESCAPES[match[0]]
    code = ord(match[0])
    return f"\\x{code:02X}" if code <= 0xFF else f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def _quoted(text: str) -> str:
    # libyaml escapes all of a string that starts with a byte-order mark.
    needs_escape = re.compile(".", re.DOTALL) if text.startswith("\ufeff") else _NEEDS_ESCAPE
    return f'"{needs_escape.sub(_escape, text)}"'


def _folded(quoted: str, margin: str, column: int) -> str:
    """Break at the first space past the width that is not at either end of the text, nor after another space."""
    lines = []
    start = 0
    while (space := quoted.find(" ", max(start + _WIDTH + 1 - column, start, 2), len(quoted) - 2)) >= 0:
        while space >= 0 and quoted[space - 1] == " ":
            space = quoted.find(" ", space + 1, len(quoted) - 2)
        if space < 0:
            break
        # A space that starts a line would be lost without a backslash.
        lead = margin + "\\" * (quoted[space + 1] == " ")
        lines.append(f"{quoted[start:space]}\n{lead}")
        start, column = space + 1, len(lead)
    return "".join(lines) + quoted[start:]


def _literal(text: str, margin: str) -> str:
    indentation = "2" if text[0] in " " + _BREAKS else ""
    ends_line = text[-1] in _BREAKS
    chomping = "-" if not ends_line else "+" if text[-2:][0] in _BREAKS else ""
    body = _LINE.sub(lambda line: margin + line[0], text)
    return f"|{indentation}{chomping}\n{body}" + ("" if ends_line else "\n")
