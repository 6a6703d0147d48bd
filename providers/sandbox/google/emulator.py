"""Google's APIs, put together."""

from providers.sandbox.cloud import Cloud, Kind, has_bearer_token
from providers.sandbox.google import accelerators, api, node_pools, nodes, queued, stable
from providers.sandbox.shapes import camel_case

CLOUD = Cloud(
    routes=[module.ROUTES for module in (api, queued, nodes, node_pools, accelerators, stable)],
    kinds={
        api.NODE: Kind(settle=nodes.settle, remove=nodes.remove, preempt=nodes.preempt),
        api.QUEUED: Kind(settle=queued.settle, remove=queued.remove, preempt=queued.preempt),
        api.NODE_POOL: Kind(settle=node_pools.settle, remove=node_pools.remove, grow=node_pools.grow),
    },
    admits=lambda request: request.path == "/token" or has_bearer_token(request),
    refuse=api.refuse,
    refuse_field=api.refuse_field,
    parameter_name=camel_case,
)
