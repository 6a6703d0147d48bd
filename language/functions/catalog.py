"""Which module defines each built-in function, so that a run imports only the families that it calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from language.functions.framework import Function, Parameter
from language.values.model import Value
from language.values.types import Type

_Implementation = TypeVar("_Implementation", bound=Callable[..., Value])

_FAMILIES = {
    "conversions": "tobool tolist tomap tonumber toset tostring",
    "crypto": "bcrypt rsadecrypt uuid uuidv5",
    "csv_text": "csvdecode",
    "dates": "formatdate plantimestamp timeadd timecmp timestamp",
    "charsets": "textdecodebase64 textencodebase64",
    "encodings": "base64decode base64encode base64gunzip base64gzip urldecode urlencode",
    "files": "abspath basename dirname file filebase64 fileexists pathexpand",
    "formatting": "format formatlist",
    "globs": "fileset",
    "hashes": "base64sha256 base64sha512 filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512 "
    "md5 sha1 sha256 sha512",
    "json_text": "jsondecode jsonencode",
    "lists": "chunklist compact concat distinct flatten matchkeys reverse slice sort",
    "maps": "keys lookup merge transpose values zipmap",
    "network": "cidrcontains cidrhost cidrnetmask cidrsubnet cidrsubnets",
    "numeric": "abs ceil floor max min parseint range signum sum",
    "powers": "log pow",
    "queries": "alltrue anytrue coalesce coalescelist contains element index length one",
    "regexes": "regex regexall",
    "sensitivity": "ephemeralasnull issensitive nonsensitive sensitive",
    "sets": "setintersection setproduct setsubtract setunion",
    "strings": "chomp endswith indent join lower replace split startswith strcontains strrev substr title trim "
    "trimprefix trimspace trimsuffix upper",
    "templates": "templatefile templatestring",
    "tfvars": "provider::terraform::decode_tfvars provider::terraform::encode_expr provider::terraform::encode_tfvars",
    "yaml_decoding": "yamldecode",
    "yaml_encoding": "yamlencode",
}
# These take expressions rather than values, so the evaluator carries them out.
_SPECIAL_FORMS = ("can", "convert", "try")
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
    return sorted([*_MODULES, *_SPECIAL_FORMS])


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
