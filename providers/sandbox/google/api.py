"""What Google's APIs share: errors, resource names, long-running operations and tokens."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import wraps
from uuid import uuid4
from zlib import crc32

from providers.sandbox.cloud import BadField, Handler, Refusal, Reply, Request, Routes, World
from providers.sandbox.protobuf import CODES, packed, status_for
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import reached_quota

NODE = "google_tpu_v2_vm"
QUEUED = "google_tpu_v2_queued_resource"
NODE_POOL = "google_gkeonprem_vmware_node_pool"
_OPERATION = "google_operation"
LOCATION = "/projects/{project}/locations/{location}"

ROUTES = Routes("")


def refusal(status: str, message: str, *details: Json) -> Refusal:
    code = CODES[status][1]
    body = {"code": code, "message": message, "status": status} | ({"details": list(details)} if details else {})
    return Refusal(code, {"error": body})


def refuse(http_status: int, message: str) -> Refusal:
    return Refusal(http_status, {"error": {"code": http_status, "message": message, "status": status_for(http_status)}})


def refuse_field(fault: BadField) -> Refusal:
    violation = {"field": fault.name, "description": fault.problem}
    detail = packed("google.rpc.BadRequest", {"fieldViolations": [violation]})
    return refusal("INVALID_ARGUMENT", f"Invalid value at '{fault.name}': {fault.problem}", detail)


def _about(status: str, name: str, words: str) -> Refusal:
    return refusal(status, f"Resource '{name}' {words}", packed("google.rpc.ResourceInfo", {"resourceName": name}))


def place(project: str, location: str) -> str:
    return f"projects/{project}/locations/{location}"


def project_number(name: str) -> str:
    """The number of the project in a resource name."""
    project = name.split("/")[1]
    return project if project.isdecimal() else str(10**11 + crc32(project.encode()))


def numbered(name: str) -> str:
    """A resource name with its project's number in place of its id."""
    return f"projects/{project_number(name)}/{name.split('/', 2)[2]}"


def fetch(world: World, kind: str, name: str) -> Record:
    record = world.store.get(kind, name)
    if record is None:
        raise _about("NOT_FOUND", name, "was not found")
    return record


def check_free(world: World, kind: str, name: str) -> None:
    if world.store.get(kind, name):
        raise _about("ALREADY_EXISTS", name, "already exists")


def new_record(world: World, kind: str, parent: str, collection: str, short_name: str, body: Json) -> Record:
    """A listed object, not yet stored."""
    name = f"{parent}/{collection}/{short_name}"
    check_free(world, kind, name)
    if (quota := reached_quota(world.store, kind)) is not None:
        violation = {"subject": f"project:{project_number(name)}", "description": f"Limit: {quota} {collection}"}
        detail = packed("google.rpc.QuotaFailure", {"violations": [violation]})
        raise refusal("RESOURCE_EXHAUSTED", f"Quota limit for {collection} has been exceeded. Limit: {quota}.", detail)
    return Record(kind, name, short_name, parent, body | {"name": name, "createTime": world.timestamp()}, listed=True)


def flag(request: Request, name: str) -> bool:
    return request.query.get(name, "").lower() == "true"


def once_per_request_id(handler: Callable[..., Json]) -> Handler:
    """A repeat of a request with a `requestId` gets the first one's operation, and has no effect."""

    @wraps(handler)
    def answer(world: World, request: Request, *arguments: str) -> Json:
        if "requestId" not in request.query:
            return handler(world, request, *arguments)
        if not re.fullmatch(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", request.query["requestId"]):
            raise BadField("requestId", "must be a UUID")
        key = f"{request.method} {request.path} {request.query['requestId']}"
        if earlier := world.store.find(_OPERATION, name=key):
            return earlier[0].body
        operation = fetch(world, _OPERATION, handler(world, request, *arguments)["name"])
        operation.name = key
        world.store.put(operation)
        return operation.body

    return answer


def begin_operation(world: World, target: Record, verb: str) -> Json:
    """An operation that `end_operation` ends. One that was still running on `target` is aborted."""
    end_operation(world, target, error=failure("ABORTED", f"A later {verb} took over."))
    on_prem = target.kind == NODE_POOL
    metadata = packed(
        f"google.cloud.{'gkeonprem.v1' if on_prem else 'common'}.OperationMetadata",
        {"createTime": world.timestamp(), "target": target.id, "verb": verb},
    )
    metadata["apiVersion"] = "v1" if on_prem else "v2alpha1"
    name = target.notes["operation"] = f"{'/'.join(target.id.split('/')[:4])}/operations/operation-{uuid4()}"
    operation = Record(_OPERATION, name, body={"name": name, "metadata": metadata})
    world.store.put(operation)
    return operation.body


def end_operation(world: World, target: Record, **outcome: Json) -> Json:
    """Give the operation that is running on `target`, if one is, its `response` or `error`."""
    if "operation" not in target.notes:
        return {}
    operation = fetch(world, _OPERATION, target.notes.pop("operation"))
    operation.body |= {"done": True, **outcome}
    operation.body["metadata"]["endTime"] = world.timestamp()
    world.store.put(operation)
    return operation.body


def failure(status: str, message: str) -> Json:
    return {"code": CODES[status][0], "message": message}


@ROUTES.on("GET", "/(?:v2alpha1|v1)" + LOCATION + "/operations/{id}")
def _get_operation(world: World, request: Request, project: str, location: str, id: str) -> Json:
    return fetch(world, _OPERATION, f"{place(project, location)}/operations/{id}").body


@ROUTES.on("POST", "/token")
def _exchange(world: World, request: Request) -> Json | Reply:
    if not (request.body.get("assertion") or request.body.get("refresh_token")):
        return Reply(400, {"error": "invalid_request", "error_description": "The request holds no grant."})
    return {"access_token": "ya29.sandbox", "expires_in": 3600, "token_type": "Bearer"}
