"""`sensitive_attributes`: paths into an object, as the state file spells them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from language.values.marks import unmark
from language.values.model import NULL, Keyed, Map, Path, Sequential, Value


def sensitive_to_json(paths: Iterable[Path], value: Value) -> tuple[Any, ...]:
    """`value` is the object that the paths lead into. It tells a map's key from an attribute's name."""
    return tuple([_steps(path, value) for path in paths])


def _steps(path: Path, value: Value) -> list[Any]:
    steps: list[Any] = []
    for key in path:
        value, _ = unmark(value)
        if isinstance(key, str):
            index = {"type": "index", "value": {"value": key, "type": "string"}}
            steps.append(index if isinstance(value, Map) else {"type": "get_attr", "value": key})
            value = value.items.get(key, NULL) if isinstance(value, Keyed) else NULL
        elif type(key) is int:
            steps.append({"type": "index", "value": {"value": key, "type": "number"}})
            value = value.items[key] if isinstance(value, Sequential) and key < len(value.items) else NULL
        else:
            break
    return steps


def sensitive_from_json(paths: Sequence[Any]) -> list[Path]:
    """A path ends before any step that is neither a name nor an index, and so covers all that lies below."""
    return [_path(steps) for steps in paths]


def _path(steps: Sequence[Any]) -> Path:
    keys: list[Value] = []
    for step in steps:
        key = step.get("value")
        key = key.get("value") if isinstance(key, dict) else key
        if not isinstance(key, str | int):
            break
        keys.append(key)
    return tuple(keys)
