"""VPCs and their private networks."""

from __future__ import annotations

from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import Any

from providers.sandbox.cloud import BadField, Reply, Request, Routes, World, remove_alone
from providers.sandbox.scaleway import api
from providers.sandbox.scaleway.api import NETWORK, ORGANIZATION, VPC
from providers.sandbox.shapes import conform, require
from providers.sandbox.store import Json, Record

# Ties a cluster to its private network, which is the record's parent.
ATTACHMENT = "scaleway_attachment"
ROUTES = Routes("/vpc/v2/regions/{region}")


def cidr(value: Any, path: str) -> str:
    try:
        if isinstance(value, str) and "/" in value:
            ip_network(value, strict=False)
            return value
    except ValueError:
        pass
    raise BadField(path, "must be a network in CIDR notation", "format")


_VPC_CHANGES = {"name": str, "tags": [str]}
_NEW_VPC = _VPC_CHANGES | {"project_id": api.uuid, "enable_routing": bool, "enable_transitivity": bool}
_NETWORK_CHANGES = _VPC_CHANGES | {"default_route_propagation_enabled": bool}
_NEW_NETWORK = _NETWORK_CHANGES | {"project_id": api.uuid, "vpc_id": api.uuid, "subnets": [cidr]}


@ROUTES.on("POST", "/vpcs")
def _create_vpc(world: World, request: Request, region: str) -> Json:
    given = conform(_NEW_VPC, request.body)
    require(given, "name")
    return _show_vpc(world, api.save(world, api.new_record(world, VPC, region, _vpc_body(region, given))))


@ROUTES.on("GET", "/vpcs")
def _list_vpcs(world: World, request: Request, region: str) -> Json:
    found = api.page(request, "vpcs", api.bodies(world, VPC, region), "project_id", "organization_id")
    return found | {"vpcs": [_show_vpc(world, each) for each in found["vpcs"]]}


@ROUTES.on("GET", "/vpcs/{id}")
@ROUTES.on("POST", "/vpcs/{id}/enable-routing")
@ROUTES.on("POST", "/vpcs/{id}/enable-custom-routes-propagation")
def _get_vpc(world: World, request: Request, region: str, id: str) -> Json:
    """Routing and propagation are on from the start, so there is nothing to enable."""
    return _show_vpc(world, api.fetch(world, VPC, region, id).body)


@ROUTES.on("PATCH", "/vpcs/{id}")
def _update_vpc(world: World, request: Request, region: str, id: str) -> Json:
    vpc = api.fetch_to_change(world, VPC, region, id)
    vpc.body |= conform(_VPC_CHANGES, request.body)
    return _show_vpc(world, api.save(world, vpc))


@ROUTES.on("DELETE", "/vpcs/{id}")
def _delete_vpc(world: World, request: Request, region: str, id: str) -> Reply:
    vpc = api.fetch(world, VPC, region, id)
    if world.store.count(NETWORK, parent=vpc.id):
        raise api.still_in_use("VPC must be empty to be deleted")
    remove_alone(world, vpc)
    return Reply(204)


@ROUTES.on("POST", "/private-networks")
def _create_network(world: World, request: Request, region: str) -> Json:
    given = conform(_NEW_NETWORK, request.body)
    require(given, "name")
    project = given.get("project_id", ORGANIZATION)
    vpc = api.fetch(world, VPC, region, given["vpc_id"]) if "vpc_id" in given else _default_vpc(world, region, project)
    place = {"project_id": project, "vpc_id": vpc.body["id"], "region": region}
    defaults = {"tags": [], "default_route_propagation_enabled": False}
    fixed = {"organization_id": ORGANIZATION, "dhcp_enabled": True, "has_s3_integration": False}
    network = api.new_record(world, NETWORK, region, defaults | given | place | fixed, vpc.id)
    network.body["subnets"] = [
        api.stamps(world) | place | {"subnet": subnet, "private_network_id": network.body["id"]}
        for subnet in _subnets(world, given.get("subnets", []))
    ]
    return api.save(world, network)


@ROUTES.on("GET", "/private-networks")
def _list_networks(world: World, request: Request, region: str) -> Json:
    networks = [each.body for each in world.store.find(NETWORK) if each.body["region"] == region]
    return api.page(request, "private_networks", networks, "project_id", "organization_id", "vpc_id")


@ROUTES.on("GET", "/private-networks/{id}")
def _get_network(world: World, request: Request, region: str, id: str) -> Json:
    return api.fetch(world, NETWORK, region, id).body


@ROUTES.on("PATCH", "/private-networks/{id}")
def _update_network(world: World, request: Request, region: str, id: str) -> Json:
    network = api.fetch_to_change(world, NETWORK, region, id)
    network.body |= conform(_NETWORK_CHANGES, request.body)
    return api.save(world, network)


@ROUTES.on("DELETE", "/private-networks/{id}")
def _delete_network(world: World, request: Request, region: str, id: str) -> Reply:
    network = api.fetch(world, NETWORK, region, id)
    if world.store.count(ATTACHMENT, parent=network.id):
        raise api.still_in_use("Private Network must be empty to be deleted")
    remove_alone(world, network)
    return Reply(204)


def remove_vpc(world: World, vpc: Record) -> None:
    world.store.remove(NETWORK, parent=vpc.id)
    remove_alone(world, vpc)


def _vpc_body(region: str, given: Json) -> Json:
    return {
        "name": given["name"],
        "tags": given.get("tags", []),
        "organization_id": ORGANIZATION,
        "project_id": given.get("project_id", ORGANIZATION),
        "is_default": False,
        "routing_enabled": True,
        "custom_routes_propagation_enabled": True,
        "transitivity_enabled": given.get("enable_transitivity", False),
        "s3_integration_enabled": False,
        "region": region,
    }


def _show_vpc(world: World, body: Json) -> Json:
    return body | {"private_network_count": world.store.count(NETWORK, parent=f"{body['region']}/{body['id']}")}


def _default_vpc(world: World, region: str, project: str) -> Record:
    """Every project has one that nobody made, so it isn't listed."""
    for vpc in world.store.find(VPC, name="default", parent=region):
        if vpc.body["is_default"] and vpc.body["project_id"] == project:
            return vpc
    body = api.stamps(world) | _vpc_body(region, {"name": "default", "project_id": project}) | {"is_default": True}
    vpc = Record(VPC, f"{region}/{body['id']}", "default", region, body)
    world.store.put(vpc)
    return vpc


def _subnets(world: World, asked: list[str]) -> list[str]:
    """The subnets asked for, IPv4 first, with one of each family that is missing."""
    number = world.store.next_number("scaleway subnets")
    ipv4 = [each for each in asked if ":" not in each]
    ipv6 = [each for each in asked if ":" in each]
    if len(ipv4) > 1:
        raise BadField("subnets", "only one IPv4 subnet is allowed")
    if ipv4 and not 20 <= ip_network(ipv4[0], strict=False).prefixlen <= 28:
        raise BadField("subnets", "an IPv4 subnet must be between /20 and /28")
    return [
        *(ipv4 or [f"{IPv4Address('172.16.0.0') + number % 1024 * 1024}/22"]),
        *(ipv6 or [f"{IPv6Address('fd5a:4db0:c500::') + (number + 1 << 64)}/64"]),
    ]
