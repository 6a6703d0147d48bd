"""Values as `console` and `output` print them, and paths into values as messages name them."""

from __future__ import annotations

from language.syntax.lexicon import is_name
from language.values.model import SENSITIVE, Keyed, List, Map, Marked, Null, Path, Sequential, Set, Unknown, Value
from language.values.numbers import to_string
from language.values.strings import go_quoted
from language.values.types import DYNAMIC, PRIMITIVES, CollectionType, Type, type_name


def display(value: Value, indent: int = 0) -> str:
    if isinstance(value, str):
        return _heredoc(value, indent) if "\n" in value else go_quoted(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Unknown) or (isinstance(value, Marked) and isinstance(value.value, Unknown)):
        return "(known after apply)"
    if isinstance(value, Marked):
        return "(sensitive value)" if value.marks & SENSITIVE else "(ephemeral value)"
    if isinstance(value, Null):
        return _null(value.type)
    if isinstance(value, Keyed):
        entries = [
            f"{display(key, indent + 2)} = {display(value.items[key], indent + 2)}" for key in sorted(value.items)
        ]
        text = "{" + _indented(entries, indent) + "}"
    elif isinstance(value, Sequential):
        text = "[" + _indented([display(item, indent + 2) + "," for item in value.items], indent) + "]"
    else:
        return to_string(value)
    return f"to{value.type.kind}({text})" if isinstance(value, (List, Set, Map)) else text


def _indented(lines: list[str], indent: int) -> str:
    margin = "\n" + " " * indent
    return "".join(f"{margin}  {line}" for line in lines) + margin if lines else ""


def _null(type_: Type) -> str:
    if isinstance(type_, CollectionType):
        return f"to{type_.kind}(null) /* of {type_name(type_.element)} */"
    if type_.kind in PRIMITIVES:
        return f"to{type_.kind}(null)"
    return "null" if type_ is DYNAMIC else f"null /* {type_.kind} */"


def _heredoc(text: str, indent: int) -> str:
    lines = text.split("\n")
    taken = {line.strip() for line in lines}
    delimiter = "EOT"
    while delimiter in taken:
        delimiter += "_"
    return ("\n" + " " * indent).join([("<<-" if indent else "<<") + delimiter, *lines, delimiter])


def attribute_path(path: Path) -> str:
    """Such as `taints[0].key`. It stops at a set, whose elements have no name."""
    text = ""
    for step in path:
        if not isinstance(step, str | int):
            break
        text += (
            f".{step}"
            if isinstance(step, str) and is_name(step)
            else f"[{go_quoted(step) if isinstance(step, str) else step}]"
        )
    return text.removeprefix(".")
