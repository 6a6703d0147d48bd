"""Durations as Go writes them, such as `1h30m`."""

import re

SECOND = 10**9

_PART = r"(?=\.?[0-9])0*([0-9]{0,20})(?:\.([0-9]*))?(ns|us|µs|μs|ms|s|m|h)"
_UNITS = {"ns": 1, "us": 1000, "µs": 1000, "μs": 1000, "ms": 10**6, "s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}


def nanoseconds(text: str) -> int | None:
    """None if the text is not a duration. It may have a sign."""
    if not re.fullmatch(f"[-+]?(?:0|(?:{_PART})++)", text):
        return None
    total = 0
    for units, fraction, name in re.findall(_PART, text):
        digits = fraction[:18]
        total += int(units or 0) * _UNITS[name] + int(int(digits or 0) * (_UNITS[name] / 10 ** len(digits)))
    return -total if text[0] == "-" else total


def seconds(text: str) -> float | None:
    """A length of time, which has no sign. None if the text is not one."""
    total = None if text.startswith(("+", "-")) else nanoseconds(text)
    return None if total is None else total / SECOND
