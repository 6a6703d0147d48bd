"""What an emulated cloud is made of: routes that answer requests, and kinds of object that change with time."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeAlias
from urllib.parse import unquote

from msgspec import Struct, field

from providers.sandbox.store import Json, Record, Store


class World(Struct):
    """The clouds at one moment."""

    store: Store
    now: float
    # The seconds that a slow object takes over each change.
    delay: float
    # The text that every cluster serves as its kubeconfig, in place of its own.
    kubeconfig: str = ""

    def timestamp(self, later: float = 0) -> str:
        return datetime.fromtimestamp(self.now + later, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def begin_change(self, record: Record, seconds: float | None = None) -> None:
        """Store a record, and have its kind settle it after `seconds`, or else the delay."""
        record.due = self.now + (self.delay if seconds is None else seconds)
        self.store.put(record)


class Request(Struct):
    method: str
    path: str
    query: dict[str, str]
    # The names are in lower case.
    headers: Mapping[str, str]
    body: Json


class Reply(Struct):
    status: int
    body: Json | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """An error reply. What the request has changed so far is undone."""

    def __init__(self, status: int, body: Json) -> None:
        self.reply = Reply(status, body)


class BadField(Exception):
    """A fault in a request, which each cloud reports in its own format."""

    def __init__(self, name: str, problem: str, reason: str = "constraint") -> None:
        self.name = name
        self.problem = problem
        self.reason = reason


# It takes the world, the request, and the text of each {placeholder} in its path.
Handler: TypeAlias = Callable[..., Json | Reply]


class Routes:
    """Handlers by method and path. A placeholder in the prefix comes first among a handler's arguments."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._table: dict[str, list[tuple[re.Pattern[str], Handler]]] = {}

    def on(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", self._prefix + path))
            self._table.setdefault(method, []).append((pattern, handler))
            return handler

        return add

    def match(self, method: str, path: str) -> tuple[Handler, list[str]] | None:
        for pattern, handler in self._table.get(method, ()):
            if found := pattern.fullmatch(path):
                return handler, [unquote(each) for each in found.groups()]
        return None


class Kind(Struct, kw_only=True):
    """How the objects of one kind behave when no request is about them."""

    # Called when a record's `due` time has come.
    settle: Callable[[World, Record], None] | None = None
    # Takes an object away at once, with all that belongs to it.
    remove: Callable[[World, Record], None] | None = None
    # Does what an autoscaler would, up to a size or else by one node, and returns the new size.
    grow: Callable[[World, Record, int | None], int] | None = None
    preempt: Callable[[World, Record], None] | None = None


class Cloud(Struct, kw_only=True):
    routes: Sequence[Routes]
    kinds: Mapping[str, Kind]
    # Whether a request needs no credentials, or has some. Their value is never checked.
    admits: Callable[[Request], bool]
    # An error with an HTTP status and a message.
    refuse: Callable[[int, str], Refusal]
    refuse_field: Callable[[BadField], Refusal]
    # The standard spelling of a query parameter's name.
    parameter_name: Callable[[str], str] = str


def remove_alone(world: World, record: Record) -> None:
    world.store.remove(record.kind, id=record.id)


def query_number(request: Request, name: str, default: int) -> int:
    text = request.query.get(name) or "0"
    if not re.fullmatch("[0-9]{1,9}", text):
        raise BadField(name, "must be a whole number", "format")
    return int(text) or default


def has_bearer_token(request: Request) -> bool:
    return bool(re.match(r"Bearer \S", request.headers.get("authorization", "")))
