"""Which module defines each built-in function, so that a run imports only the families that it calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from language.functions.framework import Function, Parameter
from language.values.model import Value
from language.values.types import Type

_Implementation = TypeVar("_Implementation", bound=Callable[..., Value])

_FAMILIES: dict[str, str] = {}
_MODULES = {name: module for module, family in _FAMILIES.items() for name in family.split()}
_defined: dict[str, Function] = {}


def lookup(name: str) -> Function | None:
    """The built-in function of that name, with or without `core::` before it."""
    if name in _defined:
        return _defined[name]
    if not name.startswith("core::provider::"):
        name = name.removeprefix("core::")
    if name not in _MODULES:
        return None
    __import__(f"language.functions.{_MODULES[name]}")
    return _defined[name]


def names() -> list[str]:
    return sorted(_MODULES)


def builtin(
    *parameters: Type | Parameter,
    returns: Type | Callable[..., Type],
    variadic: Type | Parameter | None = None,
    name: str = "",
    never_null: bool = True,
    uses_environment: bool = False,
) -> Callable[[_Implementation], _Implementation]:
    """Define a built-in. It and its parameters take their names from the Python function, less any last "_"."""

    def define(implementation: _Implementation) -> _Implementation:
        declared = [*parameters, variadic] if variadic else parameters
        labels = implementation.__code__.co_varnames[uses_environment:]
        named = [
            replace(each, name=label) if isinstance(each, Parameter) else Parameter(each, label)
            for each, label in zip(declared, labels, strict=False)
        ]
        rest = named.pop() if variadic else None
        title = name or implementation.__name__.rstrip("_")
        _defined[title] = Function(title, tuple(named), rest, returns, implementation, never_null, uses_environment)
        return implementation

    return define
