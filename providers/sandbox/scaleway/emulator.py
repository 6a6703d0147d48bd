"""Scaleway's products, put together."""

from providers.sandbox.cloud import Cloud, Kind, remove_alone
from providers.sandbox.scaleway import access, api, clusters, networks, nodes, offers, placement, pools

CLOUD = Cloud(
    routes=[module.ROUTES for module in (pools, clusters, nodes, access, networks, placement, offers)],
    kinds={
        api.CLUSTER: Kind(settle=clusters.settle, remove=clusters.remove),
        api.POOL: Kind(settle=pools.settle, remove=pools.remove, grow=pools.grow),
        api.NODE: Kind(settle=remove_alone),
        api.VPC: Kind(remove=networks.remove_vpc),
        api.NETWORK: Kind(remove=remove_alone),
        api.PLACEMENT_GROUP: Kind(remove=remove_alone),
    },
    admits=lambda request: request.path == "/metadata" or bool(request.headers.get("x-auth-token")),
    refuse=api.refuse,
    refuse_field=api.refuse_field,
)
