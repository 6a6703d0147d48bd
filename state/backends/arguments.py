"""How a backend declares its arguments, and which backends there are."""

from __future__ import annotations

import os
from binascii import a2b_base64
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, ClassVar

import msgspec

from language.diagnostics import error, suggest
from state.storage import Backend

KINDS = ("gcs", "http", "local", "pg", "s3")


class Arguments(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A backend's arguments, or one of their nested objects. One that isn't given is None."""

    # Where an argument comes from if it isn't given. The first variable that is set counts.
    ENVIRONMENT: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    REQUIRED: ClassVar[tuple[str, ...]] = ()
    OPENTOFU_ONLY: ClassVar[tuple[str, ...]] = ()

    def require(self) -> None:
        for name in self.REQUIRED:
            if not getattr(self, name):
                hint = f" or in {self.ENVIRONMENT[name][0]}" if name in self.ENVIRONMENT else ""
                raise error("Missing backend argument", f'"{name}" is required. Set it in the configuration{hint}.')


def _module(kind: str) -> Any:
    """It has `Settings`, and `open_backend(settings, folder, local_folder)`."""
    if kind not in KINDS:
        raise error(
            "Unsupported backend",
            f'There is no "{kind}" backend here, and local state will not be used in its place.{suggest(kind, KINDS)} '
            f"The backends are {', '.join(KINDS)}.",
        )
    return import_module(f"state.backends.{kind}")


def settings_type(kind: str) -> type[Arguments]:
    found: type[Arguments] = _module(kind).Settings
    return found


def convert(kind: str, given: Mapping[str, Any]) -> Arguments:
    """Check plain values against a backend's arguments. An error's path is the argument at fault."""
    declared = settings_type(kind)
    values: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name not in declared.__struct_fields__:
            detail = f'The "{kind}" backend has no argument "{name}".{suggest(name, declared.__struct_fields__)}'
            raise error("Unsupported backend argument", detail, path=(name,))
        if isinstance(value, str) and "\0" in value:
            raise error("Invalid backend argument", f'"{name}" can\'t hold a null character.', path=(name,))
        values[name] = _as_text(value)
    try:
        return msgspec.convert(values, declared, strict=False)
    except msgspec.ValidationError as problem:
        reason, _, place = str(problem).partition(" - at `$.")
        name = place.rstrip("`").split(".")[0].split("[")[0]
        raise error("Invalid backend argument", f'"{place.rstrip("`")}": {reason}.', path=(name,)) from None


def _as_text(value: Any) -> Any:
    """HCL converts among strings, numbers and booleans. Text is the form that converts to all three."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool | int | float) else value


def open_backend(kind: str, given: Mapping[str, Any], folder: str, local_folder: str) -> Backend:
    """Relative paths start at `folder`. What the backend has no room for is kept in `local_folder`."""
    from_environment = {
        name: next(filter(None, map(os.environ.get, variables)), None)
        for name, variables in settings_type(kind).ENVIRONMENT.items()
        if given.get(name) is None
    }
    settings = convert(kind, {**given, **from_environment})
    settings.require()
    backend: Backend = _module(kind).open_backend(settings, folder, local_folder)
    return backend


def customer_key(encoded: str | bytes, name: str) -> bytes:
    """The AES-256 key in the argument `name`, with which a bucket is to encrypt."""
    with suppress(ValueError):
        if len(key := a2b_base64(encoded, strict_mode=True)) == 32:
            return key
    raise error("Invalid backend argument", f'"{name}" must be 32 bytes in base64.', path=(name,))
