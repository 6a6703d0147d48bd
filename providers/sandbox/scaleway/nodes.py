"""The nodes of pools, and their private addresses."""

from __future__ import annotations

from ipaddress import IPv4Address, ip_network
from uuid import uuid4

from providers.sandbox.cloud import Request, Routes, World
from providers.sandbox.scaleway import api
from providers.sandbox.scaleway.api import CLUSTER, NETWORK, NODE, POOL
from providers.sandbox.store import Json, Record

ROUTES = Routes("")
_NAME_LENGTH = 46
_HEALTHY = dict.fromkeys(("DiskPressure", "MemoryPressure", "NetworkUnavailable", "PIDPressure"), "False")


@ROUTES.on("GET", "/k8s/v1/regions/{region}/clusters/{id}/nodes")
def _list(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch(world, CLUSTER, region, id)
    if "pool_id" in request.query:
        pools = [f"{region}/{request.query['pool_id']}"]
    else:
        pools = [pool.id for pool in world.store.find(POOL, parent=cluster.id)]
    nodes = [node for pool in pools for node in api.bodies(world, NODE, pool) if node["cluster_id"] == id]
    return api.page(request, "nodes", nodes, "status")


@ROUTES.on("GET", "/k8s/v1/regions/{region}/nodes/{id}")
def _get(world: World, request: Request, region: str, id: str) -> Json:
    return api.fetch(world, NODE, region, id).body


@ROUTES.on("GET", "/ipam/v1/regions/{region}/ips")
def _list_addresses(world: World, request: Request, region: str) -> Json:
    named = world.store.search(NODE, request.query.get("resource_name", ""))
    addresses = [each for node in named for each in node.notes["addresses"]]
    network = request.query.get("private_network_id")
    if network:
        subnets = [subnet["id"] for subnet in api.fetch(world, NETWORK, region, network).body["subnets"]]
        addresses = [each for each in addresses if each["source"]["subnet_id"] in subnets]
    return api.page(request, "ips", [each for each in addresses if each["region"] == region], "project_id")


def match_size(world: World, cluster: Record, pool: Record) -> None:
    """Start as many nodes as the pool lacks, or begin to delete those that it has too many."""
    nodes = [node for node in world.store.find(NODE, parent=pool.id) if node.body["status"] != "deleting"]
    size = 0 if pool.body["node_type"] == "external" else pool.body["size"]
    for node in nodes[size:]:
        node.body["status"] = "deleting"
        world.begin_change(node)
    for _ in range(size - len(nodes)):
        world.store.put(_new_node(world, cluster, pool))


def make_ready(world: World, pool: Record) -> None:
    for node in world.store.find(NODE, parent=pool.id):
        if node.body["status"] == "creating":
            node.body |= {"status": "ready", "conditions": _HEALTHY | {"Ready": "True"}}
            node.body["updated_at"] = world.timestamp()
            world.store.put(node)


def _new_node(world: World, cluster: Record, pool: Record) -> Record:
    number = world.store.next_number("scaleway nodes")
    body = api.stamps(world)
    name = f"scw-{cluster.name[:17]}-{pool.name[:17]}-{body['id'].replace('-', '')}"[:_NAME_LENGTH]
    # 198.18.0.0/15 is set aside for tests, so the address is nobody's.
    public_ip = "" if pool.body["public_ip_disabled"] else str(IPv4Address("198.18.0.1") + number % 131070)
    body |= {
        "region": pool.body["region"],
        "cluster_id": cluster.body["id"],
        "pool_id": pool.body["id"],
        "status": "creating",
        "conditions": {},
        "name": name,
        "public_ip_v4": public_ip,
        "public_ip_v6": None,
        "provider_id": f"scaleway://instance/{pool.body['zone']}/{uuid4()}",
        "error_message": "",
    }
    network = world.store.get(NETWORK, f"{body['region']}/{cluster.body['private_network_id']}")
    card = {"type": "instance_private_nic", "id": str(uuid4()), "name": name}
    card["mac_address"] = "02:00:" + number.to_bytes(4).hex(":").upper()
    subnets = reversed(network.body["subnets"]) if network else ()
    addresses = [_address(world, subnet, number, card, cluster.body["project_id"]) for subnet in subnets]
    return Record(NODE, f"{body['region']}/{body['id']}", name, pool.id, body, {"addresses": addresses})


def _address(world: World, subnet: Json, number: int, card: Json, project: str) -> Json:
    network = ip_network(subnet["subnet"], strict=False)
    return api.stamps(world) | {
        "address": f"{network[(2 + number) % network.num_addresses]}/{network.prefixlen}",
        "project_id": project,
        "is_ipv6": network.version == 6,
        "source": {"subnet_id": subnet["id"]},
        "resource": card,
        "tags": [],
        "reverses": [],
        "region": subnet["region"],
        "zone": None,
    }
