"""What the steps of one installation share."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import mkdtemp
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from engine.install.progress import Progress
from engine.install.settings import load_settings
from language.diagnostics import EngineError
from state.files import reporting

if TYPE_CHECKING:
    from engine.install.web import Web

T = TypeVar("T")
R = TypeVar("R")
_PARALLEL_DOWNLOADS = 6


class Session:
    """A context manager. Leaving it removes whatever was fetched but not put in place."""

    def __init__(self, folder: str, data_dir: str, progress: Progress) -> None:
        self.folder = folder
        self.data_dir = data_dir
        self.progress = progress
        self.settings = load_settings()
        self._web: Web | None = None
        self._scratch: list[str] = []
        self._opening = Lock()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        if self._web:
            self._web.close()
        for folder in self._scratch:
            shutil.rmtree(folder, ignore_errors=True)

    def web(self) -> Web:
        from engine.install.web import Web

        with self._opening:
            self._web = self._web or Web(self.settings)
        return self._web

    def scratch(self, within: str | None = None) -> str:
        """A private folder. What is in it can be renamed to a place `within` its parent."""
        with reporting("write", within or "the temporary folder"):
            if within:
                os.makedirs(within, exist_ok=True)
            self._scratch.append(folder := os.path.abspath(mkdtemp(prefix=".installing-", dir=within)))
        return folder


def for_all(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Works on the items in parallel, and reports all their errors together."""
    pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
    try:
        futures = [pool.submit(work, item) for item in items]
        failures = [failure for future in futures if isinstance(failure := future.exception(), EngineError)]
    finally:
        # After Ctrl-C, nothing waits for a download.
        pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        raise EngineError(*dict.fromkeys(each for failure in failures for each in failure.diagnostics))
    return [future.result() for future in futures]


def remove(path: str) -> None:
    """A link goes without what it points to."""
    with suppress(FileNotFoundError):
        (os.unlink if os.path.islink(path) or os.path.isfile(path) else shutil.rmtree)(path)
