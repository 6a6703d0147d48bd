"""How what a tool did is held against what was recorded."""

import json
from decimal import Context, Decimal

ANY = "<any>"
ABSENT = "<absent>"


def parse_json(text):
    return json.loads(text, parse_float=_number)


def _number(text):
    """Integers and short decimals exactly, anything longer to 30 digits."""
    value = Decimal(text)
    if value != value.to_integral_value():
        value = Context(prec=30).normalize(value)
    if value == value.to_integral_value():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else f"<number {value}>"


def settle(first, second):
    """What two runs agree on, with ANY where they differ."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return {key: settle(value, second[key]) for key, value in first.items()}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return list(map(settle, first, second))
    return first if first == second else ANY


def fits(got, wanted):
    if wanted == ANY:
        return got not in (None, ABSENT)
    if isinstance(wanted, dict):
        return isinstance(got, dict) and got.keys() == wanted.keys() and all(fits(got[k], wanted[k]) for k in wanted)
    if isinstance(wanted, list):
        return isinstance(got, list) and len(got) == len(wanted) and all(map(fits, got, wanted))
    return got == wanted and isinstance(got, bool) == isinstance(wanted, bool)


def distinct(values):
    return [value for index, value in enumerate(values) if value not in values[:index]]


def exit_first(keys):
    """A wrong exit status explains every other difference, so it is looked at first."""
    return sorted(keys, key=lambda key: (key != "exit", key))


def mismatch(subject, wanted, got):
    return f"{subject}\n    wanted {json.dumps(wanted)[:600]}\n    got    {json.dumps(got)[:600]}"
