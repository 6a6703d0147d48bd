"""Semantic versions, and constraints on them such as `>= 1.2, != 1.4.1, ~> 1.3`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from msgspec import Struct

from language.diagnostics import error
from state import TERRAFORM_VERSION

__all__ = ["OPENTOFU_VERSION", "TERRAFORM_VERSION", "Constraints", "Version", "parse_constraints", "parse_version"]

# The release of OpenTofu whose additions to the language are understood.
OPENTOFU_VERSION = "1.11.5"

_VERSION = r"v?([0-9]{1,18}(?:\.[0-9]{1,18}){0,3})(?:-([0-9A-Za-z.-]+))?(?:\+([0-9A-Za-z.-]+))?"
# In the order in which a lock file lists constraints on one version.
_COMPARISONS: dict[str, Callable[[Version, Version], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "": operator.eq,
    "~>": operator.ge,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
}


class Version(Struct, frozen=True, order=True):
    numbers: tuple[int, ...]
    # Puts a release after its pre-releases, and those in the order that semantic versioning gives them.
    rank: tuple[tuple[int, int, str], ...] = ((2, 0, ""),)
    prerelease: str = ""
    metadata: str = ""

    def __str__(self) -> str:
        text = ".".join(map(str, self.numbers))
        return text + f"-{self.prerelease}" * bool(self.prerelease) + f"+{self.metadata}" * bool(self.metadata)

    def without_metadata(self) -> Version:
        return Version(self.numbers, self.rank, self.prerelease)


class _Bound(Struct, frozen=True):
    operator: str
    version: Version
    # For `~>`, how many leading numbers must stay as they are.
    pinned: int = 0

    def allows(self, version: Version) -> bool:
        same_series = version.numbers[: self.pinned] == self.version.numbers[: self.pinned]
        return same_series and _COMPARISONS[self.operator](version.without_metadata(), self.version.without_metadata())

    def __str__(self) -> str:
        version = ".".join(map(str, self.version.numbers[:2])) if self.pinned == 1 else self.version
        return f"{self.operator} {version}".lstrip()


class Constraints(Struct, frozen=True):
    bounds: tuple[_Bound, ...]

    def allows(self, version: Version) -> bool:
        """A pre-release is allowed only where it is asked for exactly."""
        if version.prerelease and not any(each.operator == "" for each in self.bounds):
            return False
        return all(each.allows(version) for each in self.bounds)

    def __str__(self) -> str:
        order = list(_COMPARISONS)
        bounds = sorted(set(self.bounds), key=lambda each: (each.version, order.index(each.operator), -each.pinned))
        return ", ".join(map(str, bounds))


def parse_version(text: str) -> Version:
    found = re.fullmatch(_VERSION, text)
    if found is None:
        raise error("Invalid version", f'"{text}" is not like 1.2.3.')
    return _version(*found.groups(""))


def parse_constraints(text: str, for_provider: bool = True) -> Constraints:
    """The empty string allows every release. `~> 3` stops short of 4.0 only for a provider."""
    bounds = []
    for part in text.split(",") if text.strip() else ():
        found = re.fullmatch(rf"(~>|[<>!]=|[<>=]|)\s*{_VERSION}", part.strip())
        if found is None:
            raise error("Invalid version constraint", f'"{text}" is not like ">= 1.2.0, < 2.0.0" or "~> 1.2".')
        sign, numbers, prerelease, metadata = found.groups("")
        pinned = max(numbers.count("."), int(for_provider)) if sign == "~>" else 0
        bounds.append(_Bound("" if sign == "=" else sign, _version(numbers, prerelease, metadata), pinned))
    return Constraints(tuple(bounds))


def _version(numbers: str, prerelease: str, metadata: str) -> Version:
    padded = tuple(map(int, numbers.split(".")))
    padded = (*padded, 0, 0)[: 4 if any(padded[3:]) else 3]
    if not prerelease:
        return Version(padded, metadata=metadata)
    rank = tuple((0, len(each), each) if each.isdigit() else (1, 0, each) for each in prerelease.split("."))
    return Version(padded, rank, prerelease, metadata)
