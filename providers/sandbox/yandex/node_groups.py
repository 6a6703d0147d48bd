"""Node groups. Any cluster that a request names exists, and every cluster is in whichever folder is asked about."""

from __future__ import annotations

import re

from providers.sandbox.autoscaling import grown_size
from providers.sandbox.cloud import BadField, Request, Routes, World, remove_alone
from providers.sandbox.protobuf import CODES, EMPTY, apply_mask, mask_paths, packed, token_page
from providers.sandbox.shapes import conform, require
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import lacks_capacity, reached_quota
from providers.sandbox.yandex import api, rules

NODE_GROUP = "yandex_kubernetes_node_group"
ROUTES = Routes("/managed-kubernetes/v1")
_CLUSTER_VERSION = "1.33"
_NEW = rules.FIELDS | {"clusterId": str, "version": str}
_CHANGES = rules.FIELDS | {"version": {"version": str, "latestRevision": bool}}


@ROUTES.on("POST", "/nodeGroups")
@api.once_per_key
def _create(world: World, request: Request) -> Record:
    body = conform(_NEW, request.body, protobuf=True)
    require(body, "clusterId")
    if (quota := reached_quota(world.store, NODE_GROUP)) is not None:
        violation = {"metric": {"name": "managed-kubernetes.nodeGroups.count", "limit": str(quota)}}
        detail = packed("yandex.cloud.quota.QuotaFailure", {"violations": [violation]})
        raise api.refusal("RESOURCE_EXHAUSTED", "Quota limit managed-kubernetes.nodeGroups.count exceeded", detail)
    body |= {"id": api.new_id("cat"), "instanceGroupId": api.new_id("cl1"), "createdAt": world.timestamp()}
    _set_version(body, body.pop("version", _CLUSTER_VERSION))
    group = Record(NODE_GROUP, body["id"], parent=body["clusterId"], body=body, listed=True)
    _accept(world, group)
    zones = [location["zoneId"] for location in body["allocationPolicy"]["locations"]]
    group.notes["no_capacity"] = lacks_capacity(world.store, NODE_GROUP, body["nodeTemplate"]["platformId"], *zones)
    return _begin(world, group, "Create", "PROVISIONING")


@ROUTES.on("GET", "/nodeGroups")
def _list(world: World, request: Request) -> Json:
    require(request.query, "folderId")
    return _page(request, world.store.find(NODE_GROUP))


@ROUTES.on("GET", "/clusters/{id}/nodeGroups")
def _list_in_cluster(world: World, request: Request, id: str) -> Json:
    return _page(request, world.store.find(NODE_GROUP, parent=id))


@ROUTES.on("GET", "/nodeGroups/{id}")
def _get(world: World, request: Request, id: str) -> Json:
    return _fetch(world, id).body


@ROUTES.on("PATCH", "/nodeGroups/{id}")
@api.once_per_key
def _update(world: World, request: Request, id: str) -> Record:
    group = _fetch(world, id)
    given = conform(_CHANGES | {"updateMask": str}, request.body, protobuf=True)
    if group.body["status"] != "RUNNING":
        raise api.refusal("FAILED_PRECONDITION", f"The node group is {group.body['status']}.")
    scaling = set(group.body["scalePolicy"])
    # With no mask, whatever isn't sent is reset.
    apply_mask(group.body, given, mask_paths(given.get("updateMask", "")) or _CHANGES, _CHANGES)
    if version := group.body.pop("version", {}).get("version"):
        _set_version(group.body, version)
    _accept(world, group)
    if set(group.body["scalePolicy"]) != scaling:
        raise BadField("scalePolicy", "the type of scaling can't be changed")
    return _begin(world, group, "Update", "RECONCILING")


@ROUTES.on("DELETE", "/nodeGroups/{id}")
@api.once_per_key
def _delete(world: World, request: Request, id: str) -> Record:
    return _begin(world, _fetch(world, id), "Delete", "DELETING")


def settle(world: World, group: Record) -> None:
    if group.body["status"] == "DELETING":
        remove(world, group)
    elif group.notes["no_capacity"]:
        message = "Not enough resources in the zone to create the instances."
        api.end_operation(world, group, error={"code": CODES["RESOURCE_EXHAUSTED"][0], "message": message})
        remove_alone(world, group)
    else:
        group.body["status"] = "RUNNING"
        api.end_operation(world, group, response=packed("yandex.cloud.k8s.v1.NodeGroup", group.body))
        world.store.put(group)


def remove(world: World, group: Record) -> None:
    api.end_operation(world, group, response=EMPTY)
    remove_alone(world, group)


def grow(world: World, group: Record, size: int | None) -> int:
    """The API doesn't show how many nodes a group has, so only the next `grow` sees it."""
    scaling = group.body["scalePolicy"].get("autoScale")
    current = group.notes.get("size", int((scaling or {}).get("initialSize", 0)))
    maximum = None if scaling is None else int(scaling.get("maxSize", 0))
    size = group.notes["size"] = grown_size(group.name, current, maximum, size)
    world.store.put(group)
    return size


def _fetch(world: World, id: str) -> Record:
    group = world.store.get(NODE_GROUP, id)
    if group is None:
        raise api.refusal("NOT_FOUND", f"Node group {id} not found")
    return group


def _page(request: Request, groups: list[Record]) -> Json:
    wanted = re.fullmatch(r'|name *= *"([^"]*)"', request.query.get("filter", ""))
    if not wanted:
        raise BadField("filter", 'must be name = "NAME"')
    return token_page(request, "nodeGroups", [each.body for each in groups if wanted[1] in (None, each.name)], 100)


def _set_version(body: Json, version: str) -> None:
    if not re.fullmatch(r"1\.[0-9]+", version):
        raise BadField("version", "must be major.minor")
    body |= {"nodeVersion": version, "versionInfo": {"currentVersion": version}}


def _accept(world: World, group: Record) -> None:
    rules.fill_in(group.body)
    rules.check(group.body)
    group.name = group.body.get("name", "")
    if group.name and any(other.id != group.id for other in world.store.find(NODE_GROUP, name=group.name)):
        raise api.refusal("ALREADY_EXISTS", f"Node group with name {group.name} already exists")


def _begin(world: World, group: Record, verb: str, status: str) -> Record:
    group.body["status"] = status
    operation = api.begin_operation(world, group, verb)
    world.begin_change(group)
    return operation
