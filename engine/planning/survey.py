"""The walk that import and -generate-config-out start from."""

from __future__ import annotations

from collections.abc import Iterable

from engine.graph.model import Node, ancestors
from engine.graph.selection import Selection
from engine.plan import PlanOptions
from engine.planning.planner import Planner
from engine.walk.run import Run
from language.stamps import utc_time
from state.snapshot import Snapshot


class Surveyor(Planner):
    """Takes resources from the state as they are, but reads data sources, which providers may be configured from."""

    def __init__(self, run: Run, wanted: Iterable[Node], state: Snapshot) -> None:
        options = PlanOptions(mode="refresh-only", refresh=False)
        super().__init__(run, options, Selection(run.graph), ancestors(wanted), state, {}, {}, utc_time())
        self.checks.relax("skip")
        self.omits_absent = False

    def survey(self) -> None:
        with self.leasing():
            self.start()
            self.finish()
