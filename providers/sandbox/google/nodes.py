"""TPU nodes, whether made directly or for a queued resource."""

from __future__ import annotations

import re
from ipaddress import IPv4Address

from providers.sandbox.cloud import BadField, Request, Routes, World, remove_alone
from providers.sandbox.google import accelerators, api
from providers.sandbox.google.api import LOCATION, NODE, QUEUED, place
from providers.sandbox.protobuf import EMPTY, apply_mask, mask_paths, output_only, packed, token_page
from providers.sandbox.shapes import at_most_one, conform, int64, require
from providers.sandbox.store import Json, Record
from providers.sandbox.trouble import lacks_capacity

ROUTES = Routes("/v2alpha1" + LOCATION + "/nodes")
_NETWORK = {"network": str, "subnetwork": str, "enableExternalIps": bool, "canIpForward": bool, "queueCount": int}
_PATCHABLE = {
    "description": str,
    "tags": [str],
    "labels": {str: str},
    "metadata": {str: str},
    "dataDisks": [{"sourceDisk": str, "mode": ("READ_WRITE", "READ_ONLY"), "workerIds": [str]}],
    "networkConfig": {"enableExternalIps": bool},
}
SHAPE = {
    **_PATCHABLE,
    **dict.fromkeys(("acceleratorType", "runtimeVersion", "cidrBlock"), str),
    "acceleratorConfig": {
        "type": ("", "V2", "", "V3", "", "", "V4", "", "V5LITE_POD", "V5P", "V6E"),
        "topology": str,
    },
    "networkConfig": _NETWORK,
    "networkConfigs": [_NETWORK],
    "serviceAccount": {"email": str, "scope": [str]},
    "schedulingConfig": {
        **dict.fromkeys(("preemptible", "reserved", "spot"), bool),
        "provisioningModel": ("STANDARD", "SPOT", "RESERVATION_BOUND"),
        "reservationName": str,
        "terminationTimestamp": output_only,
    },
    "shieldedInstanceConfig": {"enableSecureBoot": bool},
    "autocheckpointEnabled": bool,
    "bootDiskConfig": {
        **dict.fromkeys(("diskSizeGb", "provisionedIops", "provisionedThroughput"), int64),
        **dict.fromkeys(("sourceImage", "storagePool"), str),
        "customerEncryptionKey": {"kmsKeyName": str},
        "enableConfidentialCompute": bool,
    },
    **dict.fromkeys(("name", "id", "state", "health", "healthDescription", "apiVersion", "createTime"), output_only),
    **dict.fromkeys(("multisliceNode", "networkEndpoints", "queuedResource", "symptoms"), output_only),
    "upcomingMaintenance": output_only,
}
_SCOPES = ("devstorage.read_write", "logging.write", "service.management", "servicecontrol", "cloud-platform")


@ROUTES.on("POST", "")
@api.once_per_request_id
def _create(world: World, request: Request, project: str, zone: str) -> Json:
    given = conform(SHAPE, request.body, protobuf=True)
    check(given)
    node = api.new_record(world, NODE, place(project, zone), "nodes", checked_id(request.query, "nodeId"), given)
    fill_in(world, node)
    node.notes["no_capacity"] = lacks_capacity(world.store, NODE, zone, node.body["acceleratorType"])
    return _begin(world, node, "create")


@ROUTES.on("GET", "")
def _list(world: World, request: Request, project: str, zone: str) -> Json:
    return token_page(
        request, "nodes", [node.body for node in world.store.find(NODE, parent=place(project, zone))], 100
    )


@ROUTES.on("GET", "/{name}")
def _get(world: World, request: Request, project: str, zone: str, name: str) -> Json:
    return api.fetch(world, NODE, f"{place(project, zone)}/nodes/{name}").body


@ROUTES.on("PATCH", "/{name}")
def _update(world: World, request: Request, project: str, zone: str, name: str) -> Json:
    node = api.fetch(world, NODE, f"{place(project, zone)}/nodes/{name}")
    require(request.query, "updateMask")
    if node.body["state"] in ("CREATING", "DELETING"):
        raise api.refusal("FAILED_PRECONDITION", f"A node can't be updated while it is {node.body['state']}.")
    paths = mask_paths(request.query["updateMask"])
    if "networkConfig" in paths:
        raise BadField("updateMask", "of networkConfig, only enableExternalIps can be updated")
    apply_mask(node.body, conform(SHAPE, request.body, protobuf=True), paths, _PATCHABLE)
    _check_description(node.body)
    return _begin(world, node, "update")


@ROUTES.on("DELETE", "/{name}")
@api.once_per_request_id
def _delete(world: World, request: Request, project: str, zone: str, name: str) -> Json:
    node = api.fetch(world, NODE, f"{place(project, zone)}/nodes/{name}")
    node.body["state"] = "DELETING"
    return _begin(world, node, "delete")


def checked_id(given: Json, key: str) -> str:
    require(given, key)
    if not re.fullmatch(r"[A-Za-z0-9_.~+%-]+", given[key]):
        raise BadField(key, "may hold only letters, digits and _.~+%-")
    return str(given[key])


def check(given: Json) -> None:
    require(given, "runtimeVersion")
    at_most_one(given, "acceleratorType", "acceleratorConfig")
    at_most_one(given, "networkConfig", "networkConfigs")
    accelerators.describe(given)
    _check_description(given)
    if not re.fullmatch(r"([0-9]{1,3}\.){3}[0-9]{1,3}/29", given.get("cidrBlock", "0.0.0.0/29")):
        raise BadField("cidrBlock", "must be a /29")


def fill_in(world: World, node: Record) -> None:
    """Add to a new node what the server chooses."""
    body, number = node.body, world.store.next_number("google nodes")
    _, project, _, zone = node.parent.split("/")
    body |= accelerators.describe(body) | {"state": "CREATING", "apiVersion": "V2_ALPHA1", "id": str(10**18 + number)}
    body.setdefault("cidrBlock", f"{IPv4Address('10.128.0.0') + 8 * number}/29")
    for name in ("schedulingConfig", "shieldedInstanceConfig"):
        body.setdefault(name, {})
    for network in body.get("networkConfigs") or [body.setdefault("networkConfig", {})]:
        for key, scope in (("network", "global"), ("subnetwork", f"regions/{zone.rpartition('-')[0]}")):
            if "/" not in network.setdefault(key, "default"):
                network[key] = f"projects/{project}/{scope}/{key}s/{network[key]}"
    account = body.setdefault("serviceAccount", {})
    account.setdefault("email", f"{api.project_number(node.id)}-compute@developer.gserviceaccount.com")
    scopes = account.get("scope") or [f"https://www.googleapis.com/auth/{each}" for each in _SCOPES]
    account["scope"] = list(dict.fromkeys([*scopes, "https://www.googleapis.com/auth/pubsub"]))


def make_ready(world: World, node: Record) -> None:
    body = node.body
    external = (body.get("networkConfigs") or [body["networkConfig"]])[0].get("enableExternalIps")
    first = int(body["id"]) % 1000 * 64
    body |= {"state": "READY", "health": "HEALTHY"}
    body["networkEndpoints"] = [
        {
            "ipAddress": str(IPv4Address("10.130.0.2") + number),
            "port": 8470,
            "accessConfig": {"externalIp": str(IPv4Address("198.18.0.2") + number)} if external else {},
        }
        for number in range(first, first + accelerators.workers(body))
    ]
    world.store.put(node)


def settle(world: World, node: Record) -> None:
    if node.body["state"] == "DELETING":
        remove(world, node)
    elif node.notes.get("no_capacity"):
        message = f'There is no more capacity in the zone "{node.parent.rpartition("/")[2]}".'
        api.end_operation(world, node, error=api.failure("RESOURCE_EXHAUSTED", message))
        remove_alone(world, node)
    else:
        if node.body["state"] == "CREATING":
            make_ready(world, node)
        api.end_operation(world, node, response=packed("google.cloud.tpu.v2alpha1.Node", node.body))
        world.store.put(node)


def remove(world: World, node: Record, initiator: str = "USER") -> None:
    """A queued resource that loses a node is suspended."""
    api.end_operation(world, node, response=EMPTY)
    remove_alone(world, node)
    owner = world.store.get(QUEUED, node.notes.get("owner", ""))
    if owner and owner.body["state"]["state"] in ("PROVISIONING", "ACTIVE"):
        owner.body["state"] = {"state": "SUSPENDING", "stateInitiator": initiator, "suspendingData": {}}
        world.begin_change(owner)


def preempt(world: World, node: Record) -> None:
    if "owner" in node.notes:
        remove(world, node, "SERVICE")
    else:
        node.body["state"] = "PREEMPTED"
        world.store.put(node)


def _check_description(node: Json) -> None:
    if len(node.get("description", "")) > 512:
        raise BadField("description", "must have 512 characters at most")


def _begin(world: World, node: Record, verb: str) -> Json:
    operation = api.begin_operation(world, node, verb)
    world.begin_change(node)
    return operation
