"""What a driver is given while it plans a change, and while it makes one."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from language.diagnostics import Diagnostic, warning
from language.values.model import Path
from providers.contract import Call
from providers.driver.api import ATTEMPTS
from providers.driver.errors import ApiError, TimedOut, Uncertain
from providers.driver.fields import Data
from providers.driver.link import Link

T = TypeVar("T")

# The pause between polls is a share of the time waited so far, so being late never adds more than that share.
_POLL_SHARE = 0.08
_SHORTEST_POLL = 0.15
_LONGEST_POLL = 5.0


class Operation:
    """One create, read, update or delete.

    `state` is the object: as planned for a create or update, as stored for a read or delete, and as configured for a
    data source. What only the cloud can tell is None. `prior` is the stored object, and is empty for a create.
    """

    def __init__(self, action: str, state: Data, prior: Data, timeout: float, link: Link, call: Call) -> None:
        self.action = action
        self.state = state
        self.prior = prior
        self.timeout = timeout
        self.link = link
        # The arguments that an update changes in the cloud.
        self.changed: list[str] = []
        # For a delete that makes room for a replacement: the object planned to take its place.
        self.successor: Data = {}
        # For one step to leave something for the next, such as the cloud's own operation.
        self.notes: Data = {}
        # A Unix time, and a UUID that stays the same across retries. For a create, both outlive a crash.
        self.started_at = call.started_at or time.time()
        self._request_id = call.request_id
        self._call = call
        self._deadline = time.monotonic() + timeout
        self._status = ""

    @property
    def request_id(self) -> str:
        if not self._request_id:
            from uuid import uuid4

            self._request_id = str(uuid4())
        return self._request_id

    @property
    def id(self) -> str:
        identifier: str = self.state["id"]
        return identifier

    def warn(self, summary: str, detail: str = "") -> None:
        self._call.warn(warning(summary, detail))

    def status(self, text: str) -> None:
        """Show the cloud's own word for how it is going."""
        if text != self._status:
            self._status = text
            self._call.status(text)

    def polls(self, what: str) -> Iterator[float]:
        """Yields at once, then after each pause, until the timeout or a stop. `what` follows "waiting for".

        Each turn gives a monotonic time. An answer that another waiter asked for since then is fresh enough.
        """
        began = fresh = time.monotonic()
        while True:
            yield fresh
            looked = time.monotonic()
            if looked >= self._deadline:
                last = f' Its last status was "{self._status}".' if self._status else ""
                detail = f"Gave up waiting for {what} after {self.timeout:g} seconds.{last}"
                raise TimedOut(Diagnostic(f"The {self.action} timed out", detail))
            pause = min(max((looked - began) * _POLL_SHARE, _SHORTEST_POLL), _LONGEST_POLL)
            pause = min(pause, self._deadline - looked)
            self.link.sleep(pause)
            fresh = looked + pause / 2

    def wait(
        self, what: str, look: Callable[[], T], done: Callable[[T], Any], status: Callable[[T], str] | None = None
    ) -> T:
        """Poll `look` until its answer is `done`, showing the `status` of each one that isn't."""
        polls = self.polls(what)
        while True:
            next(polls)
            if done(answer := look()):
                return answer
            if status:
                self.status(status(answer))

    def insist(self, send: Callable[[], T], busy: Callable[[ApiError], bool], patience: float = float("inf")) -> T:
        """Send a request again while it is refused as `busy`, for at most `patience` seconds and the timeout."""
        give_up = min(time.monotonic() + patience, self._deadline)
        polls = self.polls("the cloud to accept the request")
        while True:
            next(polls)
            try:
                return send()
            except ApiError as refusal:
                if not busy(refusal) or time.monotonic() + _LONGEST_POLL >= give_up:
                    raise

    def once(self, send: Callable[[], T], effect: Callable[[], T | None]) -> T:
        """Send a POST. If there's no telling whether it arrived, look for its `effect` before sending it again."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return send()
            except Uncertain:
                # A request that timed out may still be at work, so give it some time to show.
                self.link.sleep(self.link.pause_after(attempt + 3))
                if (found := effect()) is not None:
                    return found
                if attempt == ATTEMPTS:
                    raise


class Change:
    """A change that is being planned. `prior` is empty for a create; `planned` and `config` are empty for a delete.

    A driver may edit `planned`. A replacement is planned twice: as an update, and then as a create with `replaces`.
    """

    def __init__(self, prior: Data, planned: Data, config: Data, replaces: Data, online: bool, call: Call) -> None:
        self.prior = prior
        self.planned = planned
        self.config = config
        self.replaces = replaces
        self.create_before_destroy = call.create_before_destroy
        # False while the provider's own configuration is unknown. Then there is no session.
        self.online = online
        self.replaced_paths: list[Path] = []
        # Set it to replace an object whose configuration has not changed.
        self.replace_because = ""
        # Sentences for the plan about what the change will cost.
        self.consequences: list[str] = []
        self._call = call

    @property
    def creating(self) -> bool:
        return not self.prior

    @property
    def deleting(self) -> bool:
        return not self.planned

    @property
    def doomed(self) -> Data:
        """The object that this change destroys, by a delete or a replacement. Empty if there is none."""
        return self.prior if self.deleting else self.replaces

    def changes(self, *names: str) -> bool:
        """Whether an existing object gets another value for one of `names`."""
        return bool(self.prior and self.planned) and any(self.prior[name] != self.planned[name] for name in names)

    def replace(self, *path: str | int) -> None:
        """Say that the change at `path` can't be made in place."""
        self.replaced_paths.append(path)

    def warn(self, summary: str, detail: str = "", path: Path = ()) -> None:
        self._call.warn(warning(summary, detail, path=path))
