"""Labels and annotations, of which a configuration manages some keys while other people keep theirs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

Texts: TypeAlias = Mapping[str, str]


def only(whole: Texts | None, keys: Iterable[str] | None) -> dict[str, str]:
    return {key: whole[key] for key in keys or () if whole and key in whole}


def merged(whole: Texts | None, managed_before: Texts | None, managed: Texts | None) -> dict[str, str]:
    """The whole map with the managed keys as they are now, and without those that have stopped being managed."""
    others = {key: value for key, value in (whole or {}).items() if key not in (managed_before or {})}
    return others | dict(managed or {})
