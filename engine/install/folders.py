"""Folders that may be, or hold, symbolic links."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress


def remove(path: str) -> None:
    """A link goes without what it points to."""
    with suppress(FileNotFoundError):
        (os.unlink if os.path.islink(path) or os.path.isfile(path) else shutil.rmtree)(path)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is in `folder`, once symbolic links are followed."""
    return (os.path.realpath(path) + os.sep).startswith(os.path.realpath(folder) + os.sep)
