"""Ephemeral resources: opened when a walk needs them, renewed while it lasts, and closed at its end."""

from __future__ import annotations

import threading
import time
from functools import partial

from engine.walk.instance import Instance
from language.diagnostics import EngineError
from language.values.marks import strip
from language.values.model import Value
from providers.contract import Opened


class Lease:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._opened: Opened | None = None
        self._timer: threading.Timer | None = None
        self._renewing = threading.Lock()

    def open(self, config: Value) -> Value:
        instance = self._instance
        instance.provider.validate("ephemeral", instance.type, strip(config), instance)
        opened = instance.reported("open", partial(instance.provider.open, instance.type, strip(config), instance))
        self._hold(opened)
        return opened.value

    def close(self) -> None:
        instance = self._instance
        with self._renewing:
            opened, self._opened = self._opened, None
            if self._timer:
                self._timer.cancel()
        if opened:
            try:
                instance.reported("close", partial(instance.provider.release, instance.type, opened, instance))
            except EngineError as failure:
                self._report(failure)

    def _hold(self, opened: Opened) -> None:
        self._opened = opened
        if opened.renew_at is not None:
            self._timer = threading.Timer(opened.renew_at - time.time(), self._renew)
            self._timer.daemon = True
            self._timer.start()

    def _renew(self) -> None:
        instance = self._instance
        with self._renewing:
            try:
                if self._opened:
                    self._hold(instance.provider.renew(instance.type, self._opened, instance))
            except EngineError as failure:
                self._report(failure)

    def _report(self, failure: EngineError) -> None:
        scheduler = self._instance.scheduler
        scheduler.post(partial(scheduler.errors.extend, self._instance.failure(*failure.diagnostics).diagnostics))
