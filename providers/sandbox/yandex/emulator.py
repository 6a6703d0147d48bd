"""Yandex's services, put together."""

from providers.sandbox.cloud import Cloud, Kind, has_bearer_token
from providers.sandbox.shapes import camel_case
from providers.sandbox.yandex import api, node_groups
from providers.sandbox.yandex.node_groups import NODE_GROUP

CLOUD = Cloud(
    routes=[api.ROUTES, node_groups.ROUTES],
    kinds={NODE_GROUP: Kind(settle=node_groups.settle, remove=node_groups.remove, grow=node_groups.grow)},
    admits=lambda request: request.path in api.PUBLIC_PATHS or has_bearer_token(request),
    refuse=api.refuse,
    refuse_field=api.refuse_field,
    parameter_name=camel_case,
)
