"""Scalars and names as a plan spells them."""

from __future__ import annotations

from functools import lru_cache

from engine.views.style import printable
from language.diagnostics import EngineError
from language.syntax.lexicon import is_name
from language.values import json_codec
from language.values.model import Marked, Null, Unknown, Value
from language.values.numbers import Real, to_string
from language.values.strings import go_quoted

SENSITIVE_TEXT = "(sensitive value)"
UNKNOWN_TEXT = "(known after apply)"
# Deeper JSON is shown as the string that it is.
_DEEPEST_JSON = 50


def scalar(value: Value) -> str | None:
    """A value on one line, or None for a collection."""
    if isinstance(value, str):
        return go_quoted(value)
    if isinstance(value, int):
        return "true" if value is True else "false" if value is False else str(value)
    if isinstance(value, Unknown):
        return UNKNOWN_TEXT
    if isinstance(value, Null):
        return "null"
    if isinstance(value, Marked):
        return SENSITIVE_TEXT
    if isinstance(value, Real):
        return to_string(value)
    return None


@lru_cache(maxsize=1024)
def labels(names: tuple[str, ...], always_quoted: bool = False) -> list[tuple[str, str]]:
    """Each name in order, with the text that precedes its value: `name = `, aligned with the others."""
    spelled = {name: name if is_name(name) and not always_quoted else go_quoted(name) for name in sorted(names)}
    width = max(map(len, spelled.values()), default=0)
    return [(name, f"{text:{width}} = ") for name, text in spelled.items()]


def lines_of(text: str) -> list[str]:
    return printable(text).removesuffix("\n").split("\n")


def embedded_json(text: str) -> Value | None:
    """The object or array that a string holds as JSON."""
    if text[:1] not in ("{", "["):
        return None
    try:
        tree = json_codec.loads(text)
    except (EngineError, RecursionError):
        return None
    level = [tree]
    for _ in range(_DEEPEST_JSON):
        nested = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not nested:
            return json_codec.from_plain(tree)
        level = [item for items in nested for item in items]
    return None
