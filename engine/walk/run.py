"""What the walks of one command share."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct, field

from engine.events import Listener
from engine.graph.model import Graph, ResourceNode
from engine.walk.hooks import Hooks
from engine.walk.pool import Pool
from language.values.model import Value
from providers.schema import Schema


class Run(Struct, eq=False, kw_only=True):
    graph: Graph
    pool: Pool
    folder: str
    # The values of `path.cwd` and `terraform.workspace`.
    original_folder: str
    workspace: str
    sandbox: bool
    listener: Listener
    parallelism: int | None
    variables: Mapping[str, Value] = field(default_factory=dict)
    hooks: Hooks = field(default_factory=Hooks)

    def schema_of(self, node: ResourceNode) -> Schema:
        resource = node.address.resource
        return self.pool.schema(node.provider.node.address.source, resource.mode, resource.type)
