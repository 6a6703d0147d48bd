"""Node pools of GKE on VMware. Any cluster that a request names exists."""

from __future__ import annotations

import re
from uuid import uuid4

from providers.sandbox.autoscaling import grown_size
from providers.sandbox.cloud import BadField, Request, Routes, World, remove_alone
from providers.sandbox.google import api
from providers.sandbox.google.api import LOCATION, NODE_POOL, place
from providers.sandbox.protobuf import EMPTY, apply_mask, mask_paths, output_only, packed, token_page
from providers.sandbox.shapes import conform, int64, require
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import lacks_capacity

ROUTES = Routes("/v1" + LOCATION + "/vmwareClusters/{cluster}/vmwareNodePools")
_PATCHABLE = {
    "displayName": str,
    "onPremVersion": str,
    "annotations": {str: str},
    "nodePoolAutoscaling": {"minReplicas": int, "maxReplicas": int},
    "config": {
        **dict.fromkeys(("cpus", "memoryMb", "replicas", "bootDiskSizeGb"), int64),
        **dict.fromkeys(("imageType", "image"), str),
        "labels": {str: str},
        "enableLoadBalancer": bool,
        "taints": [{"key": str, "value": str, "effect": ("NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE")}],
        "vsphereConfig": {"datastore": str, "hostGroups": [str], "tags": [{"category": str, "tag": str}]},
    },
}
_SHAPE = {
    **_PATCHABLE,
    "etag": str,
    **dict.fromkeys(("name", "uid", "state", "status", "reconciling", "validationCheck"), output_only),
    **dict.fromkeys(("createTime", "updateTime", "deleteTime"), output_only),
}
_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_ANNOTATION_KEY = rf"((?=[^/]{{1,253}}/){_LABEL}(\.{_LABEL})*/)?[A-Za-z0-9]([-\w.]{{0,61}}[A-Za-z0-9])?"
_ANNOTATION_BYTES = 256 * 1024


@ROUTES.on("POST", "")
def _create(world: World, request: Request, *where: str) -> Json:
    name = request.query.get("vmwareNodePoolId", "")
    if not re.fullmatch(_LABEL, name) or len(name) > 40 or re.fullmatch(r"\w{8}(-\w{4}){3}-\w{12}", name):
        raise BadField("vmwareNodePoolId", "must be a DNS label of at most 40 characters, and not a UUID")
    given = conform(_SHAPE, request.body, protobuf=True) | {"uid": str(uuid4())}
    pool = api.new_record(world, NODE_POOL, _cluster(*where), "vmwareNodePools", name, given)
    pool.notes["no_capacity"] = lacks_capacity(world.store, NODE_POOL, where[1])
    return _begin(world, request, pool, "create", "PROVISIONING")


@ROUTES.on("GET", "")
def _list(world: World, request: Request, *where: str) -> Json:
    pools = world.store.find(NODE_POOL, parent=_cluster(*where))
    return token_page(request, "vmwareNodePools", [_view(request, pool) for pool in pools], 50)


@ROUTES.on("GET", "/{name}")
def _get(world: World, request: Request, *where: str) -> Json:
    return _view(request, api.fetch(world, NODE_POOL, _name(*where)))


@ROUTES.on("PATCH", "/{name}")
def _update(world: World, request: Request, *where: str) -> Json:
    pool = api.fetch(world, NODE_POOL, _name(*where))
    given = conform(_SHAPE, request.body, protobuf=True)
    _check_current(pool, given.pop("etag", ""))
    apply_mask(pool.body, given, mask_paths(request.query.get("updateMask", "")) or given, _PATCHABLE)
    return _begin(world, request, pool, "update", "RECONCILING")


@ROUTES.on("DELETE", "/{name}")
def _delete(world: World, request: Request, *where: str) -> Json:
    if api.flag(request, "allowMissing") and not world.store.get(NODE_POOL, _name(*where)):
        return _done_at_once(world, _name(*where), "delete")
    pool = api.fetch(world, NODE_POOL, _name(*where))
    _check_current(pool, request.query.get("etag", ""))
    return _begin(world, request, pool, "delete", "STOPPING")


def settle(world: World, pool: Record) -> None:
    if pool.body["state"] == "STOPPING":
        remove(world, pool)
    elif pool.notes.get("no_capacity"):
        result = {"category": "vSphere", "description": "Resource pool capacity", "state": "STATE_FAILURE"}
        result |= {"reason": "InsufficientResources", "details": "The resource pool has no room for the nodes."}
        detail = packed(
            "google.cloud.gkeonprem.v1.VmwareNodePool", {"validationCheck": {"status": {"result": [result]}}}
        )
        failure = api.failure("RESOURCE_EXHAUSTED", "The preflight checks failed.") | {"details": [detail]}
        api.end_operation(world, pool, error=failure)
        remove_alone(world, pool)
    else:
        del pool.body["reconciling"]
        condition = {"type": "Ready", "state": "STATE_TRUE", "lastTransitionTime": world.timestamp()}
        _touch(world, pool, state="RUNNING", status={"conditions": [condition]})
        api.end_operation(world, pool, response=packed("google.cloud.gkeonprem.v1.VmwareNodePool", pool.body))
        world.store.put(pool)


def remove(world: World, pool: Record) -> None:
    api.end_operation(world, pool, response=EMPTY)
    remove_alone(world, pool)


def grow(world: World, pool: Record, size: int | None) -> int:
    config, maximum = pool.body["config"], pool.body.get("nodePoolAutoscaling", {}).get("maxReplicas")
    size = grown_size(pool.name, int(config.get("replicas", 0)), maximum, size)
    _touch(world, pool, config=config | {"replicas": str(size)})
    world.store.put(pool)
    return size


def _cluster(project: str, location: str, cluster: str) -> str:
    return f"{place(project, location)}/vmwareClusters/{cluster}"


def _name(project: str, location: str, cluster: str, name: str) -> str:
    return f"{_cluster(project, location, cluster)}/vmwareNodePools/{name}"


def _view(request: Request, pool: Record) -> Json:
    return {"name": pool.id} if request.query.get("view") == "BASIC" else pool.body


def _check_current(pool: Record, etag: str) -> None:
    if etag not in ("", pool.body["etag"]):
        raise api.refusal("ABORTED", f"The etag doesn't match that of '{pool.id}'.")
    if pool.body.get("reconciling"):
        raise api.refusal("ABORTED", f"Another operation is in progress on '{pool.id}'.")


def _check(body: Json) -> None:
    require(body.get("config", {}), "imageType")
    scaling = body.get("nodePoolAutoscaling", {})
    if scaling.get("minReplicas", 0) > scaling.get("maxReplicas", 0):
        raise BadField("nodePoolAutoscaling", "minReplicas must not be above maxReplicas")
    annotations = body.get("annotations", {})
    if sum(len(f"{key}{value}".encode()) for key, value in annotations.items()) > _ANNOTATION_BYTES:
        raise BadField("annotations", "must have 256k at most")
    for key in annotations:
        if not re.fullmatch(_ANNOTATION_KEY, key, re.ASCII):
            raise BadField("annotations", f"{key} is not a valid key")


def _touch(world: World, pool: Record, **changes: object) -> None:
    pool.body |= {**changes, "etag": uuid4().hex, "updateTime": world.timestamp()}


def _begin(world: World, request: Request, pool: Record, verb: str, state: str) -> Json:
    _check(pool.body)
    if api.flag(request, "validateOnly"):
        return _done_at_once(world, pool.id, verb)
    _touch(world, pool, state=state, reconciling=True)
    operation = api.begin_operation(world, pool, verb)
    world.begin_change(pool)
    return operation


def _done_at_once(world: World, name: str, verb: str) -> Json:
    target = Record(NODE_POOL, name)
    api.begin_operation(world, target, verb)
    return api.end_operation(world, target, response=EMPTY)
