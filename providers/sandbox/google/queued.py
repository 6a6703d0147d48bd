"""Queued resources: requests for TPU nodes, which wait for capacity."""

from __future__ import annotations

import re
from copy import deepcopy
from datetime import datetime

from language.diagnostics import error
from providers.sandbox.cloud import BadField, Request, Routes, World, remove_alone
from providers.sandbox.google import accelerators, api, nodes
from providers.sandbox.google.api import LOCATION, NODE, QUEUED, place
from providers.sandbox.protobuf import EMPTY, duration, output_only, packed, timestamp, token_page
from providers.sandbox.shapes import at_most_one, conform, require
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import await_capacity, lacks_capacity

ROUTES = Routes("/v2alpha1" + LOCATION + "/queuedResources")
_MAX_NODES = 256
# A request is admitted, and one with no nodes is deleted, at once however slow the sandbox is.
_PAPERWORK_SECONDS = 0.05
# The share of the delay that a request spends in the queue. Provisioning takes the rest.
_QUEUE_SHARE = 0.75
_DELETABLE = ("ACCEPTED", "WAITING_FOR_RESOURCES", "SUSPENDED", "FAILED")
_POLICY = {
    **dict.fromkeys(("validUntilDuration", "validAfterDuration"), duration),
    **dict.fromkeys(("validUntilTime", "validAfterTime"), timestamp),
    "validInterval": {"startTime": timestamp, "endTime": timestamp},
}
_WORKLOADS = ("THROUGHPUT_OPTIMIZED", "AVAILABILITY_OPTIMIZED")
_MULTI_NODE = {"nodeCount": int, "nodeIdPrefix": str, "workloadType": _WORKLOADS}
_SHAPE = {
    "tpu": {"nodeSpec": [{"parent": str, "nodeId": str, "multiNodeParams": _MULTI_NODE, "node": nodes.SHAPE}]},
    "spot": {},
    "bestEffort": {},
    "guaranteed": {"minDuration": duration, "reserved": bool},
    "queueingPolicy": _POLICY,
    "reservationName": str,
    "provisioningModel": ("STANDARD", "SPOT", "RESERVATION_BOUND", "FLEX_START"),
    "runDuration": {"maxRunDuration": duration, "terminationTime": timestamp},
    **dict.fromkeys(("name", "state", "createTime"), output_only),
}


@ROUTES.on("POST", "")
@api.once_per_request_id
def _create(world: World, request: Request, project: str, zone: str) -> Json:
    given = conform(_SHAPE, request.body, protobuf=True)
    _check(given)
    name = nodes.checked_id(request.query, "queuedResourceId")
    queued = api.new_record(world, QUEUED, place(project, zone), "queuedResources", name, given)
    queued.notes = {"delay": world.delay, "nodes": {}, **_bounds(world, given.get("queueingPolicy", {}))}
    for index, spec in enumerate(given["tpu"]["nodeSpec"]):
        for node_id in _node_ids(spec, name):
            api.check_free(world, NODE, f"{queued.parent}/nodes/{node_id}")
            if queued.notes["nodes"].setdefault(node_id, index) != index:
                raise BadField("nodeId", f"{node_id} is asked for twice")
        spec["parent"] = api.numbered(spec["parent"])
        empty: Json = {name: {} for name in ("schedulingConfig", "serviceAccount", "shieldedInstanceConfig")}
        spec["node"] = empty | spec["node"] | {"queuedResource": api.numbered(queued.id)}
    operation = api.begin_operation(world, queued, "create")
    _enter(world, queued, "CREATING", min(world.delay, _PAPERWORK_SECONDS))
    return operation


@ROUTES.on("GET", "")
def _list(world: World, request: Request, project: str, zone: str) -> Json:
    found = world.store.find(QUEUED, parent=place(project, zone))
    return token_page(request, "queuedResources", [each.body for each in found], 100)


@ROUTES.on("GET", "/{name}")
def _get(world: World, request: Request, project: str, zone: str, name: str) -> Json:
    return api.fetch(world, QUEUED, f"{place(project, zone)}/queuedResources/{name}").body


@ROUTES.on("DELETE", "/{name}")
@api.once_per_request_id
def _delete(world: World, request: Request, project: str, zone: str, name: str) -> Json:
    queued = api.fetch(world, QUEUED, f"{place(project, zone)}/queuedResources/{name}")
    state = queued.body["state"]["state"]
    if state not in _DELETABLE and not (state == "ACTIVE" and api.flag(request, "force")):
        message = (
            f"DeleteQueuedResource is not supported when state is {state} (must be one of [{' '.join(_DELETABLE)}])"
        )
        raise api.refusal("FAILED_PRECONDITION", message)
    operation = api.begin_operation(world, queued, "delete")
    _enter(world, queued, "DELETING", world.delay if state == "ACTIVE" else min(world.delay, _PAPERWORK_SECONDS))
    return operation


def settle(world: World, queued: Record) -> None:
    match queued.body["state"]["state"]:
        case "CREATING":
            _admit(world, queued)
        case "WAITING_FOR_RESOURCES":
            _allocate(world, queued)
        case "PROVISIONING":
            for node in _nodes_of(world, queued):
                nodes.make_ready(world, node)
            _enter(world, queued, "ACTIVE")
        case "SUSPENDING":
            _suspend(world, queued, queued.body["state"]["stateInitiator"])
        case "DELETING":
            remove(world, queued)


def remove(world: World, queued: Record) -> None:
    _remove_nodes(world, queued)
    api.end_operation(world, queued, response=EMPTY)
    remove_alone(world, queued)


def preempt(world: World, queued: Record) -> None:
    state = queued.body["state"]["state"]
    if state in ("CREATING", "SUSPENDED", "FAILED", "DELETING"):
        raise error("Nothing to preempt", f'"{queued.name}" is {state}.')
    _suspend(world, queued, "SERVICE")


def _check(given: Json) -> None:
    at_most_one(given, "spot", "bestEffort", "guaranteed")
    at_most_one(given.get("queueingPolicy", {}), *_POLICY)
    at_most_one(given.get("runDuration", {}), "maxRunDuration", "terminationTime")
    if "spot" in given and given.get("provisioningModel") == "STANDARD":
        raise BadField("provisioningModel", "STANDARD can't be used with spot")
    require(given.get("tpu", {}), "nodeSpec")
    for spec in given["tpu"]["nodeSpec"]:
        require(spec, "parent", "node")
        if not re.fullmatch("projects/[^/]+/locations/[^/]+", spec["parent"]):
            raise BadField("parent", "must be projects/PROJECT/locations/ZONE")
        at_most_one(spec, "nodeId", "multiNodeParams")
        nodes.check(spec["node"])


def _node_ids(spec: Json, request_name: str) -> list[str]:
    if "multiNodeParams" not in spec:
        return [nodes.checked_id({"nodeId": request_name} | spec, "nodeId")]
    params = {"nodeIdPrefix": request_name, "nodeCount": 0} | spec["multiNodeParams"]
    if not 1 < params["nodeCount"] <= _MAX_NODES:
        raise BadField("multiNodeParams.nodeCount", f"must be from 2 to {_MAX_NODES}")
    return [f"{nodes.checked_id(params, 'nodeIdPrefix')}-{index}" for index in range(params["nodeCount"])]


def _bounds(world: World, policy: Json) -> Json:
    """The Unix times `after` and `until` which the request may be given its nodes, where it has them."""
    bounds = {}
    for bound, end in (("after", "startTime"), ("until", "endTime")):
        if length := policy.get(f"valid{bound.title()}Duration"):
            bounds[bound] = world.now + float(length.removesuffix("s"))
        elif moment := policy.get(f"valid{bound.title()}Time") or policy.get("validInterval", {}).get(end):
            bounds[bound] = datetime.fromisoformat(moment).timestamp()
    return bounds


def _enter(world: World, queued: Record, state: str, seconds: float | None = None, **details: object) -> None:
    marker = "accepted" if state == "WAITING_FOR_RESOURCES" else state.lower()
    queued.body["state"] = {"state": state, f"{marker}Data": {}, **details}
    queued.due = None if seconds is None else world.now + seconds
    world.store.put(queued)


def _admit(world: World, queued: Record) -> None:
    wait = max(queued.notes["delay"] * _QUEUE_SHARE, queued.notes.get("after", 0) - world.now)
    _enter(world, queued, "WAITING_FOR_RESOURCES", max(0, min(wait, queued.notes.get("until", 1e12) - world.now)))
    api.end_operation(world, queued, response=packed("google.cloud.tpu.v2alpha1.QueuedResource", queued.body))
    world.store.put(queued)


def _allocate(world: World, queued: Record) -> None:
    specs, zone = queued.body["tpu"]["nodeSpec"], queued.parent.rpartition("/")[2]
    types = [accelerators.describe(spec["node"])["acceleratorType"] for spec in specs]
    taken = [name for name in queued.notes["nodes"] if world.store.get(NODE, f"{queued.parent}/nodes/{name}")]
    until = queued.notes.get("until")
    if until is not None and world.now >= until:
        _fail(world, queued, "RESOURCE_EXHAUSTED", f'No capacity was found in the zone "{zone}" while it was valid.')
    elif taken:
        _fail(world, queued, "ALREADY_EXISTS", f"The node {taken[0]} already exists.")
    elif lacks_capacity(world.store, QUEUED, zone, *types):
        queued.due = until
        await_capacity(world.store, queued)
    else:
        for name, index in queued.notes["nodes"].items():
            _start_node(world, queued, name, specs[index])
        _enter(world, queued, "PROVISIONING", queued.notes["delay"] * (1 - _QUEUE_SHARE))


def _start_node(world: World, queued: Record, name: str, spec: Json) -> None:
    body = deepcopy(spec["node"]) | {"name": f"{queued.parent}/nodes/{name}", "createTime": world.timestamp()}
    if "multiNodeParams" in spec:
        body["multisliceNode"] = True
    for tier, field in (("spot", "spot"), ("bestEffort", "preemptible")):
        if tier in queued.body:
            body["schedulingConfig"][field] = True
    node = Record(NODE, body["name"], name, queued.parent, body, {"owner": queued.id})
    nodes.fill_in(world, node)
    world.store.put(node)


def _fail(world: World, queued: Record, status: str, message: str) -> None:
    _enter(world, queued, "FAILED", failedData={"error": api.failure(status, message)})


def _suspend(world: World, queued: Record, initiator: str) -> None:
    _remove_nodes(world, queued)
    _enter(world, queued, "SUSPENDED", stateInitiator=initiator)


def _nodes_of(world: World, queued: Record) -> list[Record]:
    found = (world.store.get(NODE, f"{queued.parent}/nodes/{name}") for name in queued.notes["nodes"])
    return [node for node in found if node and node.notes.get("owner") == queued.id]


def _remove_nodes(world: World, queued: Record) -> None:
    for node in _nodes_of(world, queued):
        api.end_operation(world, node, response=EMPTY)
        remove_alone(world, node)
