"""What is running now, redrawn in place below the lines that scroll by."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from engine.views.progress import Running, duration
from engine.views.style import printable

_MOST_ROWS = 12


class LiveTable:
    def __init__(self, coloured: bool) -> None:
        self._console = Console(color_system="standard" if coloured else None, highlight=False)
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._live.start()

    def show(self, lines: str, running: Sequence[Running]) -> None:
        if lines:
            self._console.print(Text.from_ansi(lines.removesuffix("\n")), soft_wrap=True)
        table = Table.grid(padding=(0, 2))
        for style in "bold", "cyan", "", "dim":
            table.add_column(style=style, no_wrap=True)
        rows = max(min(_MOST_ROWS, self._console.height - 3), 1)
        for each in running[:rows]:
            cells = f"  {each.started.address.label}", each.doing, duration(each.seconds), printable(each.status)
            table.add_row(*map(Text, cells))
        if len(running) > rows:
            table.add_row(f"  and {len(running) - rows} more")
        self._live.update(table, refresh=True)

    def close(self) -> None:
        self._live.stop()
