"""Placement groups, which two versions of the Instance API show differently."""

from __future__ import annotations

from providers.sandbox.cloud import Reply, Request, Routes, World, remove_alone
from providers.sandbox.scaleway import api
from providers.sandbox.scaleway.api import ORGANIZATION, PLACEMENT_GROUP
from providers.sandbox.shapes import conform, require
from providers.sandbox.store import Json, Record

ROUTES = Routes("/instance")
_V1 = "/v1/zones/{zone}/placement_groups"
_V2 = "/v2alpha1/zones/{zone}/placement-groups"
_CHANGES = {"name": str, "tags": [str], "policy_type": ("max_availability", "low_latency")}
_MODE = {"policy_mode": ("optional", "enforced")}


@ROUTES.on("POST", _V2)
def _create(world: World, request: Request, zone: str) -> Json:
    return _new_group(world, zone, conform(_CHANGES | {"project_id": api.uuid}, request.body)).body


@ROUTES.on("POST", _V1)
def _create_v1(world: World, request: Request, zone: str) -> Reply:
    given = conform(_CHANGES | _MODE | {"project": api.uuid}, request.body)
    given["project_id"] = given.pop("project", ORGANIZATION)
    return Reply(201, {"placement_group": _as_v1(_new_group(world, zone, given))})


@ROUTES.on("GET", _V2)
def _list(world: World, request: Request, zone: str) -> Json:
    return api.page(request, "placement_groups", api.bodies(world, PLACEMENT_GROUP, zone), "project_id")


@ROUTES.on("GET", _V1)
def _list_v1(world: World, request: Request, zone: str) -> Reply:
    request.query["page_size"] = request.query.get("per_page", "50")
    groups = [_as_v1(each) for each in world.store.find(PLACEMENT_GROUP, parent=zone)]
    found = api.page(request, "placement_groups", groups, "project", "organization")
    total = found.pop("total_count")
    return Reply(200, found, {"X-Total-Count": str(total)})


@ROUTES.on("GET", _V2 + "/{id}")
def _get(world: World, request: Request, zone: str, id: str) -> Json:
    return api.fetch(world, PLACEMENT_GROUP, zone, id).body


@ROUTES.on("GET", _V1 + "/{id}")
def _get_v1(world: World, request: Request, zone: str, id: str) -> Json:
    return {"placement_group": _as_v1(api.fetch(world, PLACEMENT_GROUP, zone, id))}


@ROUTES.on("PATCH", _V2 + "/{id}")
def _update(world: World, request: Request, zone: str, id: str) -> Json:
    group = api.fetch_to_change(world, PLACEMENT_GROUP, zone, id)
    return _write(world, group, conform(_CHANGES, request.body)).body


@ROUTES.on("PATCH", _V1 + "/{id}")
def _update_v1(world: World, request: Request, zone: str, id: str) -> Json:
    group = api.fetch_to_change(world, PLACEMENT_GROUP, zone, id)
    return {"placement_group": _as_v1(_write(world, group, conform(_CHANGES | _MODE, request.body)))}


@ROUTES.on("DELETE", _V1 + "/{id}")
@ROUTES.on("DELETE", _V2 + "/{id}")
def _delete(world: World, request: Request, zone: str, id: str) -> Reply:
    remove_alone(world, api.fetch(world, PLACEMENT_GROUP, zone, id))
    return Reply(204)


def _new_group(world: World, zone: str, given: Json) -> Record:
    require(given, "name")
    body = {"name": "", "project_id": ORGANIZATION, "policy_type": "max_availability", "tags": [], "zone": zone}
    return _write(world, api.new_record(world, PLACEMENT_GROUP, zone, body), given)


def _write(world: World, group: Record, given: Json) -> Record:
    group.notes["policy_mode"] = given.pop("policy_mode", group.notes.get("policy_mode", "optional"))
    group.body |= given
    api.save(world, group)
    return group


def _as_v1(group: Record) -> Json:
    return {name: group.body[name] for name in ("id", "name", "policy_type", "tags", "zone")} | {
        "organization": ORGANIZATION,
        "project": group.body["project_id"],
        "policy_mode": group.notes["policy_mode"],
        "policy_respected": True,
    }
