"""Counting Ctrl-C across the walks of a suite."""

from __future__ import annotations

from engine.testing.results import Observer
from engine.testing.trial import Trial


class Interrupts:
    """After one, no more runs start. After two, nothing is cleaned up either."""

    def __init__(self, observer: Observer) -> None:
        self.count = 0
        self._observer = observer
        self._announced = False

    def note(self) -> None:
        """Runs in a signal handler."""
        self.count += 1

    def collect(self, trial: Trial | None = None) -> None:
        """A walk takes the signals for itself while it runs."""
        while trial and trial.substitutes.walks:
            self.count += trial.substitutes.walks.pop().scheduler.interrupts
        if self.count and not self._announced:
            self._announced = True
            self._observer.interrupted()
