"""Maintenance windows, which a configuration, the state and the API each spell in their own way."""

from __future__ import annotations

import re

from language.durations import seconds
from language.values.types import BOOL, STRING
from providers.driver.fields import Data, Fields, block, optional, required

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = ("hours", "minutes", "seconds")


def _time_of_day(text: str) -> Data | None:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:\.[0-9]+)?)?", text)
    return None if found is None else {unit: int(part or 0) for unit, part in zip(_UNITS, found.groups(), strict=True)}


def _length_fault(text: str) -> str | None:
    return None if 3600 <= (seconds(text) or 0) <= 86400 else 'must be a duration from "1h" to "24h"'


def _windows_fault(windows: list[Data]) -> str | None:
    days = [(window["day"] or "").lower() for window in windows]
    if len(set(days)) < len(days) or ("" in days and len(days) > 1):
        return 'must be one block with no "day", or blocks that each have a different one'
    return None


def _to_api(windows: list[Data]) -> Data:
    def span(window: Data) -> Data:
        return {"startTime": _time_of_day(window["start_time"]), "duration": f"{seconds(window['duration']):g}s"}

    if not windows[0].get("day"):
        return {"dailyMaintenanceWindow": span(windows[0])}
    return {"weeklyMaintenanceWindow": {"daysOfWeek": [{"days": [w["day"].upper()]} | span(w) for w in windows]}}


def _from_api(message: Data) -> list[Data]:
    def window(day: str, span: Data) -> Data:
        start = ":".join(f"{span.get('startTime', {}).get(unit, 0):02}" for unit in _UNITS)
        minutes, rest = divmod(seconds(span.get("duration", "0s")) or 0, 60)
        length = f"{minutes // 60:g}h{minutes % 60:g}m{rest:g}s"
        return {"day": day.lower(), "start_time": f"{start}.000000000", "duration": length}

    if "dailyMaintenanceWindow" in message:
        return [window("", message["dailyMaintenanceWindow"])]
    spans = message.get("weeklyMaintenanceWindow", {}).get("daysOfWeek", ())
    return [window(day, span) for span in spans for day in span.get("days", ())]


_WINDOW: Fields = {
    "day": optional(
        STRING,
        "A day of the week. Without it, every day.",
        check=lambda day: None if day.lower() in _DAYS else 'must be a day of the week, such as "monday"',
        same=lambda stored, written: stored.lower() == written.lower(),
    ),
    "start_time": required(
        STRING,
        "HH:MM or HH:MM:SS, in UTC.",
        check=lambda text: None if _time_of_day(text) else 'must be a time of day, such as "15:00"',
        same=lambda stored, written: _time_of_day(stored) == _time_of_day(written),
    ),
    "duration": required(
        STRING, "From 1h to 24h.", check=_length_fault, same=lambda stored, written: seconds(stored) == seconds(written)
    ),
}
POLICY: Fields = {
    "auto_upgrade": required(BOOL, "Whether its nodes are upgraded by themselves."),
    "auto_repair": required(BOOL, "Whether broken nodes are repaired."),
    "maintenance_window": block(
        _WINDOW, "When. Without it, at any time.", "set", check=_windows_fault, to_api=_to_api, from_api=_from_api
    ),
}
