"""Ids, which the state has with or without a locality in front (`fr-par/<uuid>`) and the API always without."""

from __future__ import annotations

from providers.driver.checks import UUID, matching

REGION = "[a-z]{2}-[a-z]{3,7}"
ZONE = REGION + "-[0-9]{1,2}"

is_id = matching(f"(?:(?:{REGION}|{ZONE})/)?{UUID}", 'a UUID, alone or after a region or zone as in "fr-par/<uuid>"')
is_region = matching(REGION, 'a region such as "fr-par"')
is_zone = matching(ZONE, 'a zone such as "fr-par-1"')


def bare(identifier: str) -> str:
    return identifier.rpartition("/")[2]


def locality(identifier: str) -> str:
    """The region or zone in front of an id, or "" if there is none."""
    return identifier.rpartition("/")[0]


def within(place: str, identifier: str) -> str:
    return f"{place}/{bare(identifier)}"


def same_id(first: str, second: str) -> bool:
    return bare(first).lower() == bare(second).lower()


def region_of(place: str) -> str:
    """The region of a zone. That of a region is itself."""
    return "-".join(place.split("-")[:2])
