"""The schemas that views need to show a plan."""

from __future__ import annotations

from engine.plan import schema_key
from engine.walk.run import Run
from providers.schema import Schema
from state.snapshot import Snapshot


def schemas_of(run: Run, state: Snapshot) -> dict[tuple[str, str, str], Schema]:
    uses = {(node.provider.node.address, node.address.resource) for node in run.graph.resources.values()}
    uses |= {(stored.provider, address.resource) for address, stored in state.objects.items()}
    return {
        schema_key(provider, resource): run.pool.schema(provider.source, resource.mode, resource.type)
        for provider, resource in uses
    }
