"""Checking a configuration against its fields, and the checks that most drivers need."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from language.diagnostics import Diagnostic, suggest, warning
from language.durations import seconds
from language.values.model import UNKNOWN, Path
from language.values.types import NUMBER
from providers.driver.fields import Check, Data, Field, Fields
from providers.driver.plain import known

UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def duration(text: str) -> str | None:
    return 'must be a duration such as "90s", "20m" or "1h30m"' if seconds(text) is None else None


def one_of(*choices: str) -> Check:
    listed = ", ".join(f'"{each}"' for each in choices)

    def check(text: str) -> str | None:
        return None if text in choices else f"must be one of {listed}.{suggest(text, choices)}"

    return check


def between(lowest: float, highest: float | None = None) -> Check:
    wanted = f"must be at least {lowest}" if highest is None else f"must be from {lowest} to {highest}"
    return lambda number: None if lowest <= number and (highest is None or number <= highest) else wanted


def matching(pattern: str, wanted: str) -> Check:
    """`wanted` ends the sentence "It must be ..."."""
    return lambda text: None if re.fullmatch(pattern, text) else f"must be {wanted}"


is_uuid = matching(UUID, "a UUID")


def cidr(text: str) -> str | None:
    from ipaddress import ip_network

    try:
        ip_network(text if "/" in text else "", strict=False)
    except ValueError:
        return 'must be a network such as "10.0.0.0/16"'
    return None


def ip_address(text: str) -> str | None:
    import ipaddress

    try:
        ipaddress.ip_address(text)
    except ValueError:
        return "must be an IP address"
    return None


def faults(fields: Fields, config: Data, path: Path = ()) -> Iterator[Diagnostic]:
    """Errors and warnings. None repeats a value, which may be a secret."""
    for name, field in fields.items():
        item, here = config[name], (*path, name)
        if field.exactly_one[:1] == (name,):
            yield from _choice_faults(fields, config, field.exactly_one, path)
        if not _is_set(field, item):
            continue
        if field.deprecated:
            yield warning("Deprecated argument", f'"{name}" is deprecated. {field.deprecated}', path=here)
        for other in field.conflicts:
            if _is_set(fields[other], config[other]) and (name not in fields[other].conflicts or name < other):
                yield Diagnostic("Conflicting arguments", f'Set "{name}" or "{other}", not both.', path=here)
        if known(item):
            yield from _value_faults(name, field, item, here)
        if field.fields is not None:
            for at, member in enumerate([item] if field.is_singular else item):
                yield from faults(field.fields, member, (*here, at) if field.shape in ("one", "list") else here)


def _is_set(field: Field, item: Any) -> bool:
    return item is not None and item is not UNKNOWN and (field.fields is None or item != [])


def _choice_faults(fields: Fields, config: Data, names: tuple[str, ...], path: Path) -> Iterator[Diagnostic]:
    chosen = [name for name in names if _is_set(fields[name], config[name])]
    listed = " or ".join(f'"{name}"' for name in names)
    # Generated configuration spells out a switch that is off.
    if len(rivals := [name for name in chosen if config[name] is not False]) > 1:
        yield Diagnostic("Conflicting arguments", f"Set only one of {listed}.", path=(*path, rivals[1]))
    elif not chosen and all(config[name] is not UNKNOWN for name in names):
        yield Diagnostic("Missing argument", f"Set {listed}.", path=path)


def _value_faults(name: str, field: Field, item: Any, path: Path) -> Iterator[Diagnostic]:
    def sentence(fault: str) -> str:
        return f'"{name}" {fault}' + ("" if fault.endswith((".", "?")) else ".")

    if field.type is NUMBER and not field.fractional and not isinstance(item, int):
        yield Diagnostic("Invalid value", sentence("must be a whole number"), path=path)
    elif isinstance(item, list) and None in item:
        yield Diagnostic("Invalid value", sentence("must not hold null"), path=path)
    elif item == "" and not field.required:
        return
    elif field.check and (fault := field.check(item)):
        yield Diagnostic("Invalid value", sentence(fault), path=path)
    elif field.advice and (fault := field.advice(item)):
        yield warning("Unfamiliar value", sentence(fault), path=path)
