"""What APIs that are protobuf underneath have in common: status codes, field masks, page tokens and times."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from providers.sandbox.cloud import BadField, Request, query_number
from providers.sandbox.shapes import camel_case
from providers.sandbox.store import Json

# Each status's number and HTTP status. Where several share an HTTP status, the first is the usual one.
CODES = {
    "INVALID_ARGUMENT": (3, 400),
    "NOT_FOUND": (5, 404),
    "ALREADY_EXISTS": (6, 409),
    "RESOURCE_EXHAUSTED": (8, 429),
    "FAILED_PRECONDITION": (9, 400),
    "ABORTED": (10, 409),
    "UNIMPLEMENTED": (12, 501),
    "INTERNAL": (13, 500),
    "UNAVAILABLE": (14, 503),
    "UNAUTHENTICATED": (16, 401),
}
EMPTY = {"@type": "type.googleapis.com/google.protobuf.Empty"}


def status_for(http_status: int) -> str:
    return next((name for name, (_, each) in CODES.items() if each == http_status), "UNAVAILABLE")


def packed(type_name: str, message: Json) -> Json:
    return {"@type": f"type.googleapis.com/{type_name}", **message}


def output_only(value: Any, path: str) -> None:
    """The shape of a field that a request may hold, to no effect."""


def duration(value: Any, path: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[0-9]{1,11}(\.[0-9]{1,9})?s", value):
        raise BadField(path, 'must be a number of seconds followed by "s"', "format")
    return value


def timestamp(value: Any, path: str) -> str:
    try:
        moment = datetime.fromisoformat(value)
        if moment.tzinfo:
            return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
    except (TypeError, ValueError, OverflowError):
        pass
    raise BadField(path, "must be an RFC 3339 time", "format")


def mask_paths(mask: str) -> list[str]:
    return [camel_case(path.strip()) for path in mask.split(",") if path.strip()]


def apply_mask(target: Json, source: Json, paths: Iterable[str], shape: Json) -> None:
    """Copy each path from `source`, and clear those that it lacks. `shape` has the paths that may be changed."""
    for path in paths:
        *parents, last = steps = path.split(".")
        inner: Any = shape
        for step in steps:
            if not isinstance(inner, dict) or step not in inner:
                raise BadField("updateMask", f"{path} can't be updated")
            inner = inner[step]
        holder, given = target, source
        for step in parents:
            given = given.get(step, {})
            holder = holder.setdefault(step, {})
        if last in given:
            holder[last] = given[last]
        else:
            holder.pop(last, None)


def token_page(request: Request, plural: str, items: list[Json], default_size: int) -> Json:
    start = query_number(request, "pageToken", 0)
    end = start + min(query_number(request, "pageSize", default_size), 1000)
    reply = {plural: items[start:end], "nextPageToken": str(end) if end < len(items) else ""}
    return {name: value for name, value in reply.items() if value}
