"""What the steps of one installation share."""

from __future__ import annotations

import os
import shutil
from tempfile import mkdtemp
from threading import Lock
from typing import TYPE_CHECKING

from engine.install.progress import Progress
from engine.install.settings import chosen_file, load_settings
from language.diagnostics import warning
from state.files import reporting

if TYPE_CHECKING:
    from engine.install.web import Web


class Session:
    """A context manager. Leaving it removes whatever was fetched but not put in place."""

    def __init__(self, folder: str, data_dir: str, progress: Progress) -> None:
        self.folder = folder
        self.data_dir = data_dir
        self.progress = progress
        self.settings = load_settings()
        if (chosen := chosen_file()) and not os.path.exists(chosen):
            progress.warn(warning("No CLI configuration", f"{chosen} doesn't exist, so the defaults apply."))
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
