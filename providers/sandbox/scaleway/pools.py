"""Kubernetes pools."""

from __future__ import annotations

from uuid import NAMESPACE_URL, uuid5

from providers.sandbox.autoscaling import grown_size
from providers.sandbox.cloud import BadField, Refusal, Request, Routes, World, remove_alone
from providers.sandbox.scaleway import api, nodes
from providers.sandbox.scaleway.api import CLUSTER, NODE, PLACEMENT_GROUP, POOL, ZONES
from providers.sandbox.scaleway.offers import GB, KUBELET_ARGUMENTS, MACHINES, Machine
from providers.sandbox.shapes import conform, require
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import lacks_capacity

ROUTES = Routes("/k8s/v1/regions/{region}")
MAX_SIZE = 500
_PLACEMENT_GROUP_SIZE = 20
_TAINTS = [{"key": str, "value": str, "effect": ("NoSchedule", "PreferNoSchedule", "NoExecute")}]
_SETTABLE = {"labels": {str: str}, "taints": _TAINTS, "startup_taints": _TAINTS}
_CHANGES = {
    **dict.fromkeys(("autoscaling", "autohealing"), bool),
    **dict.fromkeys(("size", "min_size", "max_size"), int),
    "tags": [str],
    "kubelet_args": {str: str},
    "upgrade_policy": {"max_unavailable": int, "max_surge": int},
    "security_group_id": api.uuid,
}
NEW_POOL = {
    **_CHANGES,
    **_SETTABLE,
    "name": str,
    "node_type": str,
    "placement_group_id": api.uuid,
    "container_runtime": ("containerd",),
    "zone": ZONES,
    "root_volume_type": ("l_ssd", "sbs_5k", "sbs_15k"),
    "root_volume_size": int,
    "public_ip_disabled": bool,
}


@ROUTES.on("POST", "/clusters/{id}/pools")
def _create(world: World, request: Request, region: str, id: str) -> Json:
    return add_pool(world, api.fetch_to_change(world, CLUSTER, region, id), conform(NEW_POOL, request.body)).body


@ROUTES.on("GET", "/clusters/{id}/pools")
def _list(world: World, request: Request, region: str, id: str) -> Json:
    return api.page(request, "pools", api.bodies(world, POOL, api.fetch(world, CLUSTER, region, id).id), "status")


@ROUTES.on("GET", "/pools/{id}")
def _get(world: World, request: Request, region: str, id: str) -> Json:
    return api.fetch(world, POOL, region, id).body


@ROUTES.on("PATCH", "/pools/{id}")
def _update(world: World, request: Request, region: str, id: str) -> Json:
    pool = api.fetch_to_change(world, POOL, region, id)
    old_size = pool.body["size"]
    _write(pool.body, conform(_CHANGES, request.body))
    if pool.body["size"] > old_size:
        _check_room(world, pool)
    if pool.body["size"] != old_size:
        _scale(world, _cluster_of(world, pool), pool)
    return api.save(world, pool)


@ROUTES.on("PUT", "/pools/{id}/set-(labels|taints|startup-taints)")
def _set(world: World, request: Request, region: str, id: str, word: str) -> Json:
    pool = api.fetch_to_change(world, POOL, region, id)
    name = word.replace("-", "_")
    _write(pool.body, {name: {} if name == "labels" else []} | conform({name: _SETTABLE[name]}, request.body))
    return api.save(world, pool)


@ROUTES.on("POST", "/pools/{id}/upgrade")
def _upgrade(world: World, request: Request, region: str, id: str) -> Json:
    pool = api.fetch_to_change(world, POOL, region, id)
    version = _cluster_of(world, pool).body["version"]
    if request.body.get("version") != version:
        raise BadField("version", f"a pool can only be upgraded to its cluster's version, {version}")
    begin_upgrade(world, pool, version)
    return pool.body


@ROUTES.on("DELETE", "/pools/{id}")
def _delete(world: World, request: Request, region: str, id: str) -> Json:
    pool = api.fetch(world, POOL, region, id)
    if pool.body["status"] != "deleting":
        pool.body |= {"status": "deleting", "updated_at": world.timestamp()}
        world.begin_change(pool)
    return pool.body


def add_pool(world: World, cluster: Record, given: Json) -> Record:
    require(given, "name", "node_type")
    region, size = cluster.body["region"], given.get("size", 0)
    if world.store.count(POOL, name=given["name"], parent=cluster.id):
        raise BadField("name", "pool name must be unique across the cluster")
    body = {
        "region": region,
        "cluster_id": cluster.body["id"],
        "version": cluster.body["version"],
        **dict.fromkeys(("autoscaling", "autohealing", "public_ip_disabled"), False),
        **dict.fromkeys(("size", "min_size", "max_size"), size),
        "tags": [],
        "kubelet_args": {},
        "labels": {},
        "taints": [],
        "startup_taints": [],
        **dict.fromkeys(("placement_group_id", "error_message")),
        "container_runtime": "containerd",
        "upgrade_policy": {"max_unavailable": 1, "max_surge": 0},
        "zone": f"{region}-1",
        "security_group_id": str(uuid5(NAMESPACE_URL, f"{cluster.body['project_id']}/{given.get('zone')}")),
    }
    _write(body, given | {"node_type": given["node_type"].lower().replace("-", "_")})
    _fit_volume(body, _machine(cluster, body))
    pool = api.new_record(world, POOL, region, body, cluster.id)
    if size:
        _check_room(world, pool)
    _scale(world, cluster, pool)
    if cluster.body["status"] == "pool_required":
        cluster.body["status"] = "creating"
        world.begin_change(cluster)
    return pool


def begin_upgrade(world: World, pool: Record, version: str) -> None:
    pool.body |= {"version": version, "status": "upgrading"}
    world.begin_change(pool)


def settle(world: World, pool: Record) -> None:
    if pool.body["status"] == "deleting":
        remove(world, pool)
    else:
        nodes.make_ready(world, pool)
        pool.body |= {"status": "ready", "updated_at": world.timestamp()}
        world.store.put(pool)


def remove(world: World, pool: Record) -> None:
    world.store.remove(NODE, parent=pool.id)
    remove_alone(world, pool)
    cluster = _cluster_of(world, pool)
    if cluster.body["status"] == "ready":
        cluster.body["status"] = resting_status(world, cluster)
        world.store.put(cluster)


def grow(world: World, pool: Record, size: int | None) -> int:
    body = pool.body
    scales = body["autoscaling"] and body["status"] != "deleting"
    size = body["size"] = grown_size(pool.name, body["size"], body["max_size"] if scales else None, size)
    nodes.match_size(world, _cluster_of(world, pool), pool)
    settle(world, pool)
    return size


def resting_status(world: World, cluster: Record) -> str:
    """A shared Kapsule control plane only starts once it has a pool."""
    idle = cluster.body["type"] == "kapsule" and not world.store.count(POOL, parent=cluster.id)
    return "pool_required" if idle else "ready"


def _cluster_of(world: World, pool: Record) -> Record:
    return api.fetch(world, CLUSTER, pool.body["region"], pool.body["cluster_id"])


def _scale(world: World, cluster: Record, pool: Record) -> None:
    pool.body["status"] = "scaling"
    nodes.match_size(world, cluster, pool)
    world.begin_change(pool)


def _write(body: Json, given: Json) -> None:
    body |= given | {"upgrade_policy": body["upgrade_policy"] | given.get("upgrade_policy", {})}
    for name in ("size", "min_size", "max_size"):
        if not 0 <= body[name] <= MAX_SIZE:
            raise BadField(name, f"must be between 0 and {MAX_SIZE}")
    if body["autoscaling"] and body["min_size"] > body["max_size"]:
        raise BadField("min_size", "must not be above max_size")
    for name in body["kubelet_args"]:
        if name not in KUBELET_ARGUMENTS:
            raise BadField("kubelet_args", f"kubelet argument {name} is not available for this version")
    for name in ("taints", "startup_taints"):
        body[name] = [{"key": "", "value": "", "effect": "NoSchedule"} | taint for taint in body[name]]


def _machine(cluster: Record, body: Json) -> Machine:
    multicloud = cluster.body["type"].startswith("multicloud")
    if not multicloud and not body["zone"].startswith(body["region"]):
        raise BadField("zone", "the zone must be in the cluster's region")
    if multicloud and body["public_ip_disabled"]:
        raise BadField("public_ip_disabled", "needs a Private Network with a Public Gateway")
    if multicloud and body["node_type"] == "external":
        return Machine(0, 0)
    machine = MACHINES.get(body["node_type"].upper().replace("_", "-"))
    if machine is None or machine.memory_gib < 4 or body["zone"] not in machine.zones:
        raise BadField("node_type", "this node type is not available in this zone")
    return machine


def _fit_volume(body: Json, machine: Machine) -> None:
    local = body.setdefault("root_volume_type", "l_ssd" if machine.local_gb else "sbs_5k") == "l_ssd"
    if local and not machine.local_gb:
        raise BadField("root_volume_type", "this node type has no local storage")
    largest = machine.local_gb if local else 10_000
    body["root_volume_size"] = body.get("root_volume_size") or (machine.local_gb if local else 20) * GB
    if not 20 * GB <= body["root_volume_size"] <= largest * GB:
        raise BadField("root_volume_size", f"must be between 20 and {largest} GB")


def _check_room(world: World, pool: Record) -> None:
    body = pool.body
    if body["placement_group_id"]:
        api.fetch(world, PLACEMENT_GROUP, body["zone"], body["placement_group_id"])
        if body["size"] > _PLACEMENT_GROUP_SIZE:
            raise BadField("size", f"a placement group holds {_PLACEMENT_GROUP_SIZE} nodes at most")
    if lacks_capacity(world.store, POOL, body["zone"], body["node_type"]):
        raise Refusal(400, {"type": "out_of_stock", "message": "out of stock", "resource": body["node_type"]})
