"""TF_LOG: a log of the run's operations and HTTP requests, on standard error or in TF_LOG_PATH."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Sequence

from engine.events import Event, Finished, Listener, Progress, Provisioning, Started, Warned
from engine.explain.secrets import Secrets
from engine.views import progress
from engine.views.json_values import dump
from engine.views.run import RunView
from language.diagnostics import error

_LEVELS = {"ERROR": logging.ERROR, "WARN": logging.WARNING, "INFO": logging.INFO, "OFF": logging.CRITICAL + 1}
# Other libraries' debug logs hold credentials and whole bodies, so they stay off.
_LOGGERS = ("engine", "providers", "state")


class _Formatter(logging.Formatter):
    def __init__(self, secrets: Secrets, as_json: bool) -> None:
        super().__init__()
        self._secrets = secrets
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        text = self._secrets.scrub(record.getMessage())
        # A URL may carry a password before its host, or a signature in its query.
        text = re.sub(r"(https?://)(?:[^/\s]*@)?([^\s?]*)(\?\S*)?", r"\1\2", text)
        level = record.levelname.removesuffix("ING")
        timestamp = f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S')}.{int(record.msecs):03}"
        if self._as_json:
            return dump({"@level": level.lower(), "@message": text, "@module": record.name, "@timestamp": timestamp})
        return f"{timestamp} [{level}] {record.name}: {text}"


def logged(view: RunView, command: str) -> Listener:
    """Starts the log. The result logs each event, and passes it on to `view`."""
    setting = (os.environ.get("TF_LOG_CORE") or os.environ["TF_LOG"]).upper()
    stream = sys.stderr
    if path := os.environ.get("TF_LOG_PATH"):
        try:
            stream = os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "a", encoding="utf-8")
        except OSError as failure:
            raise error("Invalid TF_LOG_PATH", f'Cannot write "{path}": {failure.strerror}.') from None
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_Formatter(view.secrets, setting == "JSON"))
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(_LEVELS.get(setting, logging.DEBUG))
        logging.getLogger(name).addHandler(handler)
    log = logging.getLogger("engine")
    # The arguments are left out, since -var may hold a secret.
    log.info("Running %s in %s", command, os.getcwd())

    def listen(events: Sequence[Event]) -> None:
        for event in events:
            log.log(*_entry(event))
        view(events)

    return listen


def _entry(event: Event) -> tuple[int, str]:
    if isinstance(event, Started):
        return logging.DEBUG, progress.started_line(event.address.label, event)
    if isinstance(event, Finished):
        level = logging.ERROR if event.failed else logging.INFO
        return level, progress.finished_line(event.address.label, event)
    if isinstance(event, Progress):
        return logging.DEBUG, f"{event.address.label}: {event.status}"
    if isinstance(event, Provisioning):
        return logging.DEBUG, progress.provisioning_line(event)
    return logging.WARNING, str(event.diagnostic) if isinstance(event, Warned) else progress.STOPPING
