"""The steps of installing, with a bar for each download on a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING

from engine.install.progress import Advance, Progress
from engine.views.terminal import Terminal
from language.diagnostics import Diagnostic

if TYPE_CHECKING:
    from rich.progress import Progress as Bars


class InstallView(Progress):
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._bars: Bars | None = None
        self._drawing = RLock()

    def say(self, line: str) -> None:
        with self._drawing:
            if self._bars:
                self._bars.console.out(line, highlight=False)
            else:
                self._terminal.line(line)

    def warn(self, diagnostic: Diagnostic) -> None:
        self._terminal.report([diagnostic])

    @contextmanager
    def downloading(self, name: str) -> Iterator[Advance]:
        if not self._terminal.live:
            self.say(f"- Downloading {name}")
            yield lambda done, size: None
            return
        with self._drawing:
            bars = self._bars = self._bars or _new_bars()
            task = bars.add_task(name, total=None)
        try:
            yield lambda done, size: bars.update(task, completed=done, total=size)
        finally:
            with self._drawing:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


class InstallStream(Progress):
    """The same steps as JSON lines."""

    def __init__(self, terminal: Terminal) -> None:
        from engine.views.stream import StreamView

        # It opens the stream, and turns the terminal's diagnostics into messages.
        StreamView(terminal)
        self._terminal = terminal

    def say(self, line: str) -> None:
        from engine.views.stream import message

        self._terminal.write(message("init_output", line.removeprefix("- ")))

    def warn(self, diagnostic: Diagnostic) -> None:
        self._terminal.report([diagnostic])


def _new_bars() -> Bars:
    from rich import progress

    name = progress.TextColumn("- {task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn()
    bars = progress.Progress(*columns, transient=True, redirect_stdout=False, redirect_stderr=False)
    bars.start()
    return bars
