"""What Scaleway's products share: errors, localities, projects and paging."""

from __future__ import annotations

import re
from typing import Any
from uuid import uuid4

from providers.sandbox.cloud import BadField, Refusal, Request, World, query_number
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import reached_quota

CLUSTER = "scaleway_k8s_cluster"
POOL = "scaleway_k8s_pool"
NODE = "scaleway_k8s_node"
ACL = "scaleway_k8s_acl"
VPC = "scaleway_vpc"
NETWORK = "scaleway_vpc_private_network"
PLACEMENT_GROUP = "scaleway_instance_placement_group"
_RESOURCE_NAMES = {
    CLUSTER: "cluster",
    POOL: "pool",
    NODE: "node",
    VPC: "vpc",
    NETWORK: "private_network",
    PLACEMENT_GROUP: "instance_placement_group",
}

ORGANIZATION = "5a4db0c5-0000-4000-8000-000000000000"
REGIONS = ("fr-par", "nl-ams", "pl-waw", "it-mil")
ZONES = (*(f"{region}-{number}" for region in REGIONS[:3] for number in (1, 2, 3)), "it-mil-1")
_ERROR_TYPES = {429: "too_many_requests", 501: "not_implemented", 503: "service_unavailable"}


def refuse(status: int, message: str) -> Refusal:
    if status == 401:
        body = {"type": "denied_authentication", "method": "api_key", "reason": "invalid_argument"}
        return Refusal(401, body | {"message": "authentication is denied"})
    return Refusal(status, {"type": _ERROR_TYPES.get(status, "internal_error"), "message": message})


def refuse_field(fault: BadField) -> Refusal:
    detail = {"argument_name": fault.name, "reason": fault.reason, "help_message": fault.problem}
    return Refusal(400, {"type": "invalid_arguments", "message": "invalid argument(s)", "details": [detail]})


def not_found(resource: str, id: str) -> Refusal:
    body = {"type": "not_found", "message": "resource is not found", "resource": resource, "resource_id": id}
    return Refusal(404, body)


def still_in_use(help_message: str) -> Refusal:
    body = {"type": "precondition_failed", "message": "precondition is not respected"}
    return Refusal(412, body | {"precondition": "resource_still_in_use", "help_message": help_message})


def uuid(value: Any, path: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", value):
        raise BadField(path, "must be a UUID", "format")
    return value


def check_locality(locality: str, known: tuple[str, ...]) -> None:
    if locality not in known:
        raise BadField("zone" if known is ZONES else "region", f"must be one of {', '.join(known)}")


def fetch(world: World, kind: str, locality: str, id: str) -> Record:
    name = _RESOURCE_NAMES[kind]
    record = world.store.get(kind, f"{locality}/{uuid(id, f'{name}_id')}")
    if record is None:
        raise not_found(name, id)
    return record


def fetch_to_change(world: World, kind: str, locality: str, id: str) -> Record:
    record = fetch(world, kind, locality, id)
    if record.body.get("status") == "deleting":
        body = {"type": "transient_state", "message": "resource is in a transient state", "current_state": "deleting"}
        raise Refusal(409, body | {"resource": _RESOURCE_NAMES[kind], "resource_id": id})
    record.body["updated_at"] = world.timestamp()
    return record


def stamps(world: World) -> Json:
    return {"id": str(uuid4()), "created_at": world.timestamp(), "updated_at": world.timestamp()}


def new_record(world: World, kind: str, locality: str, body: Json, parent: str = "") -> Record:
    """A listed object, not yet stored. Its parent is its locality unless another is given."""
    check_locality(locality, ZONES if kind == PLACEMENT_GROUP else REGIONS)
    if (quota := reached_quota(world.store, kind)) is not None:
        details = [{"resource": _RESOURCE_NAMES[kind], "quota": quota, "current": world.store.count(kind)}]
        message = "quota(s) exceeded for this resource"
        raise Refusal(403, {"type": "quotas_exceeded", "message": message, "details": details})
    body = stamps(world) | body
    return Record(kind, f"{locality}/{body['id']}", body["name"], parent or locality, body, listed=True)


def save(world: World, record: Record) -> Json:
    record.name = record.body["name"]
    world.store.put(record)
    return record.body


def page(request: Request, plural: str, items: list[Json], *exact: str) -> Json:
    """One page of `items`, which come oldest first. The query may filter on `name`, and on the fields in `exact`."""
    query = request.query
    wanted = {name: query[name] for name in exact if query.get(name, "unknown") != "unknown"}
    items = [
        item
        for item in items
        if query.get("name", "") in item.get("name", "") and all(item[name] == wanted[name] for name in wanted)
    ]
    order, _, direction = query.get("order_by", "").rpartition("_")
    items.sort(key=lambda item: str(item.get(order, "")), reverse=direction == "desc")
    size = query_number(request, "page_size", 20)
    if size > 100:
        raise BadField("page_size", "must be 100 at most")
    start = (query_number(request, "page", 1) - 1) * size
    return {"total_count": len(items), plural: items[start : start + size]}


def bodies(world: World, kind: str, parent: str) -> list[Json]:
    return [record.body for record in world.store.find(kind, parent=parent)]
