"""Cloud TPU's stable version, v2: the same objects as v2alpha1, under a few other names.

It is the only version that Google's own client can reach over HTTP.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from providers.sandbox.cloud import BadField, Reply, Request, Routes, World
from providers.sandbox.google import accelerators, api, nodes, queued
from providers.sandbox.shapes import camel_case
from providers.sandbox.store import Json

ROUTES = Routes("/v2")
_ALPHA_ONLY = ("bestEffort", "autocheckpointEnabled", "runDuration", "workloadType", "multiNodeParams")
_USERS_OWN = ("labels", "metadata")


def _answer(world: World, request: Request, rest: str) -> Json | Reply:
    for module in (api, queued, nodes, accelerators):
        if found := module.ROUTES.match(request.method, "/v2alpha1" + request.path.removeprefix("/v2")):
            handler, arguments = found
            request.body = _translated(request.body, _to_alpha)
            reply: Json = _translated(handler(world, request, *arguments), _to_stable)
            return reply
    raise api.refuse(501, f"The sandbox doesn't emulate {request.method} {request.path}.")


for _method in ("GET", "POST", "PATCH", "DELETE"):
    ROUTES.on(_method, "/projects/(.+)")(_answer)


def _translated(value: Any, member: Callable[[str, Any], Json]) -> Any:
    translate = partial(_translated, member=member)
    if isinstance(value, list):
        return list(map(translate, value))
    if not isinstance(value, dict):
        return value
    result: Json = {}
    for name, item in value.items():
        # An operation's metadata is a message, and a node's is a map.
        is_map = name in _USERS_OWN and "operations/" not in str(value.get("name"))
        result |= member(name, item if is_map else translate(item))
    return result


def _to_alpha(name: str, value: Any) -> Json:
    if camel_case(name) in _ALPHA_ONLY:
        raise BadField(name, "is not a known field", "unknown")
    return {"multiNodeParams" if camel_case(name) == "multisliceParams" else name: value}


def _to_stable(name: str, value: Any) -> Json:
    if name == "multiNodeParams":
        return {"multisliceParams": value}
    if name == "@type":
        return {name: value.replace("tpu.v2alpha1", "tpu.v2").replace("cloud.common", "cloud.tpu.v2")}
    return {} if name in _ALPHA_ONLY else {name: value}
