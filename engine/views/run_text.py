"""A run as people see it: plain lines in a pipe, and on a terminal also a live table of what is slow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from engine.events import Event, Finished, Provisioning, Started, Stopping, Warned
from engine.explain.secrets import Secrets
from engine.plan import Plan
from engine.views import progress
from engine.views.run import RunView
from engine.views.tally import Tally
from engine.views.terminal import Terminal
from language.diagnostics import Diagnostic
from state.snapshot import StoredOutput

if TYPE_CHECKING:
    from engine.views.live import LiveTable

# Anything quicker is over before a table could be read, and the table's library is slow to import.
_SLOW_SECONDS = 0.8


class TextView(RunView):
    """A `quiet` one shows no progress."""

    def __init__(self, terminal: Terminal, quiet: bool = False, secrets: Secrets | None = None) -> None:
        super().__init__(terminal, secrets)
        self._quiet = quiet
        self._warnings: list[Diagnostic] = []
        self._table: LiveTable | None = None

    def _show_events(self, events: Sequence[Event], reminders: Sequence[progress.Running]) -> None:
        lines = []
        for event in events:
            if type(event) is Started:
                lines.append(progress.started_line(event.address.label, event))
            elif type(event) is Finished:
                if event.operation not in ("refresh", "import"):
                    lines.append(progress.finished_line(event.address.label, event))
            elif isinstance(event, Warned):
                self._warnings.append(event.diagnostic)
            elif isinstance(event, Provisioning) and event.stage in ("start", "output"):
                lines.append(progress.provisioning_line(event))
            elif isinstance(event, Stopping):
                lines.append(f"\n{progress.STOPPING}\n")
        if self._quiet:
            return
        if not self.terminal.live:
            lines += map(progress.running_line, reminders)
        self._write("\n".join(lines) + "\n" if lines else "")

    def _write(self, text: str) -> None:
        oldest = next(iter(self._running.values()), None)
        if self.terminal.live and oldest and (self._table or oldest.seconds > _SLOW_SECONDS):
            from engine.views.live import LiveTable

            self._table = self._table or LiveTable(self.terminal.style.coloured)
            self._table.show(text, list(self._running.values()))
            return
        self._close_table()
        if text:
            self.terminal.write(text)

    def _close_table(self) -> None:
        if self._table:
            self._table.close()
            self._table = None

    def plan(self, plan: Plan) -> None:
        from engine.views.plan_text import render_plan

        self._close_table()
        self.terminal.write(render_plan(plan, self.terminal.style, self.secrets))
        self.close()

    def applied(self, tally: Tally, destroying: bool) -> None:
        self.close()
        self.terminal.line("\n" + self.terminal.style(tally.applied(destroying), "bold", "green"))

    def outputs(self, outputs: Mapping[str, StoredOutput], secrets: Secrets) -> None:
        if outputs:
            from engine.views.state_text import render_outputs

            title = self.terminal.style("Outputs:", "bold", "green")
            self.terminal.write(f"\n{title}\n\n{render_outputs(outputs, secrets)}")

    def note(self, text: str) -> None:
        self._close_table()
        self.terminal.line(f"\n{text}" if text else "")

    def close(self) -> None:
        self._close_table()
        self.terminal.report(self._warnings)
        self._warnings.clear()
