"""All the emulated clouds behind one door. Requests are told apart by their paths alone."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qsl

import msgspec

from language.diagnostics import error
from providers.sandbox.cloud import BadField, Cloud, Kind, Refusal, Reply, Request, World
from providers.sandbox.store import Json, Store
from providers.sandbox.trouble import draw_fault

if TYPE_CHECKING:
    import httpx

DEFAULT_DELAY = 1.0
# The first segments of each cloud's paths. A cloud's name also begins the names of its kinds.
_SEGMENTS = {
    "scaleway": ("k8s", "vpc", "instance", "ipam", "metadata"),
    "google": ("v2alpha1", "v2", "v1", "token"),
    "yandex": ("managed-kubernetes", "operations", "iam", "endpoints"),
    "portainer": ("api",),
}
_CLOUD_OF_SEGMENT = {segment: name for name, segments in _SEGMENTS.items() for segment in segments}


def cloud_named(name: str) -> Cloud:
    cloud: Cloud = import_module(f"providers.sandbox.{name}.emulator").CLOUD
    return cloud


def kind_named(name: str) -> Kind:
    return cloud_named(name.partition("_")[0]).kinds[name]


def all_kinds() -> dict[str, Kind]:
    return {name: kind for cloud in _SEGMENTS for name, kind in cloud_named(cloud).kinds.items()}


class Sandbox:
    """The clouds that are kept in `folder`. Threads may share one, and processes may share the folder."""

    def __init__(self, folder: str | os.PathLike[str], delay: float | None = None, kubeconfig: str = "") -> None:
        self.delay = _delay_from_environment() if delay is None else delay
        self._kubeconfig = kubeconfig
        self._store = Store(os.path.abspath(folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def transport(self) -> httpx.BaseTransport:
        from providers.sandbox.transport import SandboxTransport

        return SandboxTransport(self)

    def objects(self) -> list[dict[str, str]]:
        """What exists, each with the type and id that it has in HCL."""
        if not os.path.exists(self._store.path):
            return []
        with self.world() as world:
            return [{"type": kind, "id": id, "name": name} for kind, id, name in world.store.listed()]

    @contextmanager
    def world(self) -> Iterator[World]:
        """The clouds, in one transaction, once every change that has come due is made."""
        with self._store.transaction():
            now = time.time()
            world = World(self._store, now, self.delay, self._kubeconfig)
            while record := self._store.next_due(now):
                settle = kind_named(record.kind).settle
                assert settle and record.due is not None
                world.now, record.due = record.due, None
                self._store.put(record)
                settle(world, record)
            world.now = now
            yield world

    def answer(self, method: str, target: str, headers: Mapping[str, str], content: bytes) -> Reply | None:
        """The reply to an HTTP request, or None where the connection is to be dropped."""
        path, _, query = target.partition("?")
        name = _CLOUD_OF_SEGMENT.get(path.removeprefix("/").partition("/")[0])
        if name is None:
            return Reply(404, {"message": f"The sandbox has no API at {path}."})
        cloud = cloud_named(name)
        request = Request(
            method, path, {cloud.parameter_name(key): text for key, text in parse_qsl(query)}, headers, {}
        )
        with self.world() as world:
            fault = draw_fault(world.store, method, path)
            if fault is None:
                return _dispatch(cloud, world, request, content)
            if fault.after_effect:
                _dispatch(cloud, world, request, content)
        if fault.kind == "drop":
            return None
        reply = cloud.refuse(int(fault.kind), "The sandbox was told to fail this request.").reply
        if fault.kind in ("429", "503"):
            reply.headers["Retry-After"] = "1" if self.delay else "0"
        return reply


def _dispatch(cloud: Cloud, world: World, request: Request, content: bytes) -> Reply:
    try:
        if not cloud.admits(request):
            raise cloud.refuse(401, "The request has no credentials.")
        for routes in cloud.routes:
            if found := routes.match(request.method, request.path):
                handler, arguments = found
                request.body = _body(request, content)
                with world.store.attempt():
                    result = handler(world, request, *arguments)
                return result if isinstance(result, Reply) else Reply(200, result)
        # Not 404, which a client would take to mean that its object is gone.
        raise cloud.refuse(501, f"The sandbox doesn't emulate {request.method} {request.path}.")
    except BadField as fault:
        return cloud.refuse_field(fault).reply
    except Refusal as refusal:
        return refusal.reply


def _body(request: Request, content: bytes) -> Json:
    if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return dict(parse_qsl(content.decode(errors="replace")))
    try:
        return msgspec.json.decode(content or b"{}", type=dict)
    except (ValueError, RecursionError):
        raise BadField("body", "must be a JSON object", "format") from None


def _delay_from_environment() -> float:
    text = os.environ.get("ENGINE_SANDBOX_DELAY", "").strip()
    if text and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", text):
        raise error("Invalid ENGINE_SANDBOX_DELAY", f'It is a number of seconds, such as 0 or 2.5, not "{text}".')
    return float(text) if text else DEFAULT_DELAY
