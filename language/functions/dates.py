"""Timestamps (RFC 3339)."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from msgspec import Struct

from language.durations import SECOND, nanoseconds
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Environment
from language.stamps import utc_time
from language.values.model import Unknown, Value
from language.values.types import NUMBER, STRING

_TIMESTAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))", re.ASCII)
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_RFC_3339 = "YYYY-MM-DD'T'hh:mm:ssZ"
# The calendar repeats after this long, which lets `datetime` stand in for years that it lacks, such as 0.
_CYCLE_YEARS, _CYCLE_SECONDS = 400, 146_097 * 86_400
_CYCLE_START = datetime(2000, 1, 1)


class _Moment(Struct, frozen=True):
    """`local` counts nanoseconds since the year 0 on a clock that is `offset` minutes ahead of UTC."""

    local: int
    offset: int

    @property
    def instant(self) -> int:
        return self.local - self.offset * 60 * SECOND


def _moment(text: str, index: int, lenient: bool = False) -> _Moment:
    """If `lenient`, an hour may have one digit, a comma may start the fraction, and an offset may be a full day."""
    invalid = ArgumentError(index, f'"{text}" is not a timestamp such as "2024-03-09T07:05:03Z" (RFC 3339)')
    match = _TIMESTAMP.fullmatch(text)
    if not match or (not lenient and (len(match[4]) < 2 or "," in text)):
        raise invalid
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    fraction, sign, hours_ahead, minutes_ahead = match.groups("0")[6:]
    cycles, year_in_cycle = divmod(year, _CYCLE_YEARS)
    try:
        clock = datetime(_CYCLE_START.year + year_in_cycle, month, day, hour, minute, second)
    except ValueError:
        raise invalid from None
    if int(hours_ahead) > 23 + lenient or int(minutes_ahead) > 59 + lenient:
        raise invalid
    seconds = cycles * _CYCLE_SECONDS + (clock - _CYCLE_START) // timedelta(seconds=1)
    offset = (int(hours_ahead) * 60 + int(minutes_ahead)) * (-1 if sign == "-" else 1)
    return _Moment(seconds * SECOND + int(fraction[:9].ljust(9, "0")), offset)


def _fields(moment: _Moment) -> dict[str, str]:
    """The text for each run of letters that a format may hold."""
    cycles, seconds = divmod(moment.local // SECOND, _CYCLE_SECONDS)
    clock = _CYCLE_START + timedelta(seconds=seconds)
    year = cycles * _CYCLE_YEARS + clock.year - _CYCLE_START.year
    month, weekday = _MONTHS.split()[clock.month - 1], _WEEKDAYS.split()[clock.weekday()]
    half = "AM" if clock.hour < 12 else "PM"
    zone = f"{'-' if moment.offset < 0 else '+'}{abs(moment.offset) // 60:02}:{abs(moment.offset) % 60:02}"
    fields = {
        "YYYY": f"{year:0{4 + (year < 0)}}",
        "YY": f"{year % 100:02}",
        "MMMM": month,
        "MMM": month[:3],
        "EEEE": weekday,
        "EEE": weekday[:3],
        "AA": half,
        "aa": half.lower(),
        "ZZZZZ": zone,
        "ZZZZ": zone.replace(":", ""),
        "ZZZ": zone.replace(":", "") if moment.offset else "UTC",
        "Z": zone if moment.offset else "Z",
    }
    numbers = (clock.month, clock.day, clock.hour, clock.hour % 12 or 12, clock.minute, clock.second)
    for letter, number in zip("MDhHms", numbers, strict=True):
        fields |= {letter: str(number), letter * 2: f"{number:02}"}
    return fields


def _formatted(spec: str, moment: _Moment) -> str:
    fields = _fields(moment)

    def piece(match: re.Match[str]) -> str:
        token = match[0]
        if token == "'":
            raise ArgumentError(0, "it has a quotation mark (') that is never closed")
        if token[0] == "'":
            return token[1:-1].replace("''", "'") or "'"
        if token not in fields:
            raise ArgumentError(0, f"\"{token}\" stands for no part of a date. Put literal letters in 'single quotes'")
        return fields[token]

    return re.sub(r"''|'(?:[^']|'')++(?:'|(?<='))|'|([A-Za-z])\1*", piece, spec)


def canonical_timestamp(text: str) -> str:
    """A timestamp without fractions of a second, and with "Z" for UTC."""
    return _formatted(_RFC_3339, _moment(text, 0, lenient=True))


@builtin(STRING, STRING, returns=STRING)
def formatdate(spec: str, timestamp: str) -> str:
    return _formatted(spec, _moment(timestamp, 1))


@builtin(STRING, STRING, returns=STRING, never_null=False)
def timeadd(timestamp: str, duration: str) -> str:
    moment = _moment(timestamp, 0)
    added = nanoseconds(duration)
    if added is None:
        raise ArgumentError(1, f'"{duration}" is not a duration such as "1h30m". Its units are ns, us, ms, s, m and h')
    if not -(2**63) <= added < 2**63:
        raise ArgumentError(1, "a duration must be shorter than about 292 years")
    return _formatted(_RFC_3339, _Moment(moment.local + added, moment.offset))


@builtin(STRING, STRING, returns=NUMBER)
def timecmp(first: str, second: str) -> int:
    difference = _moment(first, 0, lenient=True).instant - _moment(second, 1, lenient=True).instant
    return (difference > 0) - (difference < 0)


@builtin(returns=STRING, uses_environment=True)
def timestamp(environment: Environment) -> Value:
    return utc_time() if environment.applying else Unknown(STRING)


@builtin(returns=STRING, uses_environment=True)
def plantimestamp(environment: Environment) -> Value:
    return environment.plan_timestamp or Unknown(STRING)
