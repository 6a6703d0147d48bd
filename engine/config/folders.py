"""Where a module's files come from: the disk, or a saved plan."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from typing import Protocol

from language.diagnostics import Source, error
from language.syntax.files import check_path, read_source

_TOFU_TWINS = {".tf": ".tofu", ".tf.json": ".tofu.json"}
_ENDINGS = (*_TOFU_TWINS, *_TOFU_TWINS.values())


class Folders(Protocol):
    """Folders and files are named relative to the root module."""

    def names(self, folder: str) -> list[str]: ...

    def read(self, name: str) -> Source: ...

    def identity(self, folder: str) -> str:
        """The same for all the names that one folder has."""


class Disk:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = root

    def names(self, folder: str) -> list[str]:
        try:
            place = os.path.join(self.root, folder)
            candidates = [name for name in os.listdir(place) if name.endswith(_ENDINGS)]
            found = _in_use(name for name in candidates if not os.path.isdir(os.path.join(place, name)))
        except (OSError, ValueError) as failure:
            cause = failure.strerror if isinstance(failure, OSError) else failure
            raise error("Cannot read a module's folder", f"{folder}: {cause}.") from None
        return [name if folder == "." else f"{folder}/{name}" for name in found]

    def read(self, name: str) -> Source:
        check_path(name)
        return read_source(os.path.join(self.root, name), name)

    def identity(self, folder: str) -> str:
        return os.path.realpath(os.path.join(self.root, folder))


class Saved:
    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.by_folder: dict[str, list[str]] = {}
        for name in sorted(texts):
            self.by_folder.setdefault(posixpath.dirname(name) or ".", []).append(name)

    def names(self, folder: str) -> list[str]:
        return self.by_folder.get(folder, [])

    def read(self, name: str) -> Source:
        return Source(name, self.texts[name])

    def identity(self, folder: str) -> str:
        return folder


def _in_use(names: Iterable[str]) -> list[str]:
    """The configuration files among a folder's, in order. `x.tofu` stands in for `x.tf`."""
    found = {name for name in names if name.endswith(_ENDINGS) and not name.startswith(".")}
    shadowed = {
        name.removesuffix(twin) + ending
        for name in found
        for ending, twin in _TOFU_TWINS.items()
        if name.endswith(twin)
    }
    return sorted(found - shadowed)
