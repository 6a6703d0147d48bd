"""Kubernetes clusters."""

from __future__ import annotations

from ipaddress import ip_network

from providers.sandbox.cloud import BadField, Request, Routes, World, remove_alone
from providers.sandbox.scaleway import access, api, offers, pools
from providers.sandbox.scaleway.api import ACL, CLUSTER, NETWORK, NODE, ORGANIZATION, POOL
from providers.sandbox.scaleway.networks import ATTACHMENT, cidr
from providers.sandbox.scaleway.offers import CLUSTER_TYPES, VERSIONS, dedicated_gb
from providers.sandbox.shapes import conform, merge, require
from providers.sandbox.store import Json, Record

ROUTES = Routes("/k8s/v1/regions/{region}/clusters")
_COMMITMENT_SECONDS = 30 * 86400
_AUTOSCALER = {
    "scale_down_disabled": False,
    "scale_down_delay_after_add": "10m",
    "estimator": "binpacking",
    "expander": "random",
    "ignore_daemonsets_utilization": False,
    "balance_similar_node_groups": False,
    "expendable_pods_priority_cutoff": -10,
    "scale_down_unneeded_time": "10m",
    "scale_down_utilization_threshold": 0.5,
    "max_graceful_termination_sec": 600,
    "skip_nodes_with_local_storage": True,
    "log_level": 2,
}
_OIDC_TEXTS = ("issuer_url", "client_id", "username_claim", "username_prefix", "groups_prefix")
_OIDC_LISTS = ("groups_claim", "required_claim")
_LISTS = ("tags", "feature_gates", "admission_plugins", "apiserver_cert_sans")
_DAYS = ("any", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CHANGES = {
    "name": str,
    "description": str,
    **{name: [str] for name in _LISTS},
    "autoscaler_config": {
        **{name: type(default) for name, default in _AUTOSCALER.items()},
        "estimator": ("binpacking",),
        "expander": ("random", "most_pods", "least_waste", "priority", "price"),
    },
    "auto_upgrade": {"enable": bool, "maintenance_window": {"start_hour": int, "day": _DAYS}},
    "open_id_connect_config": {**dict.fromkeys(_OIDC_TEXTS, str), **{name: [str] for name in _OIDC_LISTS}},
}
_NEW_CLUSTER = {
    **_CHANGES,
    **dict.fromkeys(("project_id", "organization_id", "private_network_id"), api.uuid),
    **dict.fromkeys(("version", "cni", "service_dns_ip"), str),
    **dict.fromkeys(("pod_cidr", "service_cidr"), cidr),
    "type": CLUSTER_TYPES,
    "pools": [pools.NEW_POOL],
}


@ROUTES.on("POST", "")
def _create(world: World, request: Request, region: str) -> Json:
    given = conform(_NEW_CLUSTER, request.body)
    require(given, "name", "version", "cni")
    first_pools = given.pop("pools", [])
    if given["version"] not in VERSIONS:
        raise BadField("version", f"this version is not available; choose one of {', '.join(VERSIONS)}")
    if given["cni"] not in VERSIONS[given["version"]].cnis:
        raise BadField("cni", "this CNI is not available for this version")
    cluster = api.new_record(world, CLUSTER, region, _defaults(region))
    body = cluster.body
    _write(cluster, given)
    services = ip_network(body["service_cidr"], strict=False)
    body["service_dns_ip"] = body["service_dns_ip"] or str(services.network_address + 10)
    body["cluster_url"] = f"https://{body['id']}.api.k8s.{region}.scw.cloud:6443"
    body["dns_wildcard"] = f"*.{body['id']}.nodes.k8s.{region}.scw.cloud"
    _commit(world, body)
    _attach(world, cluster)
    access.open_up(world, cluster)
    _begin(world, cluster, "creating")
    for pool in first_pools:
        pools.add_pool(world, cluster, pool)
    return body


@ROUTES.on("GET", "")
def _list(world: World, request: Request, region: str) -> Json:
    filters = ("project_id", "organization_id", "status", "type", "private_network_id")
    return api.page(request, "clusters", api.bodies(world, CLUSTER, region), *filters)


@ROUTES.on("GET", "/{id}")
def _get(world: World, request: Request, region: str, id: str) -> Json:
    return api.fetch(world, CLUSTER, region, id).body


@ROUTES.on("PATCH", "/{id}")
def _update(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch_to_change(world, CLUSTER, region, id)
    _write(cluster, conform(_CHANGES, request.body))
    return _begin(world, cluster, "updating")


@ROUTES.on("GET", "/{id}/available-types")
def _available_types(world: World, request: Request, region: str, id: str) -> Json:
    return offers.describe_cluster_types(_next_types(api.fetch(world, CLUSTER, region, id).body["type"]))


@ROUTES.on("POST", "/{id}/set-type")
def _set_type(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch_to_change(world, CLUSTER, region, id)
    if request.body.get("type") not in _next_types(cluster.body["type"]):
        raise BadField("type", "this type is not available for this cluster")
    cluster.body["type"] = request.body["type"]
    _commit(world, cluster.body)
    return _begin(world, cluster, "updating")


@ROUTES.on("GET", "/{id}/available-versions")
def _available_versions(world: World, request: Request, region: str, id: str) -> Json:
    names = offers.upgrades_of(api.fetch(world, CLUSTER, region, id).body["version"])
    return {"versions": [offers.describe_version(region, name) for name in names]}


@ROUTES.on("POST", "/{id}/upgrade")
def _upgrade(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch_to_change(world, CLUSTER, region, id)
    given = conform({"version": str, "upgrade_pools": bool}, request.body)
    if given.get("version") not in offers.upgrades_of(cluster.body["version"]):
        raise BadField("version", "a cluster can only be upgraded to a later patch or to the next minor version")
    _write(cluster, {"version": given["version"]})
    for pool in world.store.find(POOL, parent=cluster.id):
        if given.get("upgrade_pools") and pool.body["status"] != "deleting":
            pools.begin_upgrade(world, pool, given["version"])
    return _begin(world, cluster, "updating")


@ROUTES.on("DELETE", "/{id}")
def _delete(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch(world, CLUSTER, region, id)
    if cluster.body["status"] == "deleting":
        return cluster.body
    cluster.notes["takes_network"] = request.query.get("with_additional_resources", "").lower() == "true"
    cluster.body["updated_at"] = world.timestamp()
    return _begin(world, cluster, "deleting")


def settle(world: World, cluster: Record) -> None:
    if cluster.body["status"] == "deleting":
        remove(world, cluster)
    else:
        cluster.body |= {"status": pools.resting_status(world, cluster), "updated_at": world.timestamp()}
        world.store.put(cluster)


def remove(world: World, cluster: Record) -> None:
    for pool in world.store.find(POOL, parent=cluster.id):
        world.store.remove(NODE, parent=pool.id)
        remove_alone(world, pool)
    for kind in (ACL, ATTACHMENT, CLUSTER):
        world.store.remove(kind, id=cluster.id)
    network = f"{cluster.parent}/{cluster.body['private_network_id']}"
    if cluster.notes.get("takes_network") and not world.store.count(ATTACHMENT, parent=network):
        world.store.remove(NETWORK, id=network)


def _defaults(region: str) -> Json:
    return {
        "region": region,
        **dict.fromkeys(("organization_id", "project_id"), ORGANIZATION),
        **dict.fromkeys(("name", "description", "iam_nodes_group_id", "service_dns_ip"), ""),
        **{name: [] for name in _LISTS},
        "type": "kapsule",
        "autoscaler_config": dict(_AUTOSCALER),
        "auto_upgrade": {"enabled": False, "maintenance_window": {"start_hour": 0, "day": "any"}},
        "open_id_connect_config": {**dict.fromkeys(_OIDC_TEXTS, ""), **{name: [] for name in _OIDC_LISTS}},
        "private_network_id": None,
        "acl_available": True,
        "pod_cidr": "100.64.0.0/15",
        "service_cidr": "10.32.0.0/20",
    }


def _write(cluster: Record, given: Json) -> None:
    body = cluster.body
    if "enable" in given.get("auto_upgrade", {}):
        given["auto_upgrade"]["enabled"] = given["auto_upgrade"].pop("enable")
    merge(body, given)
    require(body, "name")
    if not 0 <= body["auto_upgrade"]["maintenance_window"]["start_hour"] <= 23:
        raise BadField("auto_upgrade.maintenance_window.start_hour", "must be between 0 and 23")
    offered = {"feature_gates": VERSIONS[body["version"]].feature_gates, "admission_plugins": offers.ADMISSION_PLUGINS}
    for name, known in offered.items():
        if unknown := [each for each in given.get(name, ()) if each not in known]:
            raise BadField(name, f"{unknown[0]} is not available for this version")
    body["upgrade_available"] = bool(offers.upgrades_of(body["version"]))
    cluster.name = body["name"]


def _attach(world: World, cluster: Record) -> None:
    network_id = cluster.body["private_network_id"]
    if cluster.body["type"].startswith("multicloud"):
        if network_id:
            raise BadField("private_network_id", "this cluster type can't have a Private Network")
    elif not network_id:
        raise BadField("private_network_id", "a Private Network is mandatory for this cluster type")
    else:
        network = api.fetch(world, NETWORK, cluster.parent, network_id)
        world.store.put(Record(ATTACHMENT, cluster.id, parent=network.id))


def _commit(world: World, body: Json) -> None:
    body["commitment_ends_at"] = world.timestamp(_COMMITMENT_SECONDS if dedicated_gb(body["type"]) else 0)


def _begin(world: World, cluster: Record, status: str) -> Json:
    cluster.body["status"] = status
    world.begin_change(cluster)
    return cluster.body


def _next_types(current: str) -> list[str]:
    """A shared cluster lists its whole family, and a dedicated one only the larger sizes."""
    family = [name for name in CLUSTER_TYPES if name.startswith(current.partition("-")[0])]
    return [name for name in family if not dedicated_gb(current) or dedicated_gb(name) > dedicated_gb(current)]
