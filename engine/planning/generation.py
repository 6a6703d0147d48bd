"""`-generate-config-out`: blocks for the imports that have none, written from the objects themselves."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import cast

from msgspec.structs import replace

from engine.adoption.hcl import resource_text
from engine.config import loader
from engine.config.model import Import
from engine.graph.build import build
from engine.graph.model import Node, ProviderNode
from engine.importing import fetch
from engine.plan import Plan, PlanOptions
from engine.planning.imports import requested
from engine.planning.steps import make_plan
from engine.planning.survey import Surveyor
from engine.walk.frame import Frame
from engine.walk.instance import Instance
from engine.walk.run import Run
from engine.walk.scheduler import Steps, Task
from language.addresses import ConfigAddress, InstanceAddress, Resource
from language.diagnostics import error
from state import files
from state.snapshot import Snapshot

_HEADER = "# Generated from the imported objects. Review it before you apply.\n"


class _Generator(Surveyor):
    def __init__(self, run: Run, state: Snapshot, imports: Collection[Node]) -> None:
        super().__init__(run, imports, state.copy())
        self._imports = imports
        self._texts: dict[Resource, str] = {}

    def generate(self) -> dict[Resource, str]:
        self.survey()
        return dict(sorted(self._texts.items()))

    def visit_import(self, frame: Frame, node: Node, task: Task) -> Steps[None]:
        block = cast(Import, node.declaration)
        if node not in self._imports:
            return
        provider = cast(ProviderNode, node.needs[-1].node)
        schema = self.run.pool.schema(provider.address.source, "managed", block.resource.type)
        for address, importing in requested(block, frame, schema):
            if block.repetition or address.key is not None or None not in self.connections.get(provider, ()):
                detail = "A block can be generated only for a single instance, of a provider that is configured."
                raise error("Cannot generate configuration", detail, block.span)
            instance = Instance(self.scheduler, address, None, self.connections[provider][None], schema)
            instance.span = block.span
            prior = yield from fetch(instance, importing, None)
            name = str(block.provider.name) if block.provider else None
            self._texts[block.resource] = resource_text(block.resource, schema, prior.marked, name)


def plan_with_generated(run: Run, options: PlanOptions, state: Snapshot) -> Plan:
    """Write the blocks, and then plan as if they had been there all along."""
    path = os.path.join(run.folder, options.generate_config_out)
    if os.path.lexists(path):
        raise error(
            "File already exists",
            f"-generate-config-out writes a new file, and {options.generate_config_out} is there.",
        )
    graph, configuration = run.graph, run.graph.configuration
    imports = {
        node
        for node in graph.nodes
        if isinstance(block := node.declaration, Import)
        and ConfigAddress((), block.resource) not in graph.resources
        and not block.path
        and InstanceAddress((), block.resource) not in state.objects
    }
    texts = _Generator(run, state, imports).generate() if imports and options.mode == "normal" else {}
    if texts:
        text = "\n".join([_HEADER, *(each.rstrip("\n") + "\n" for each in texts.values())])
        files.write(path, text.encode())
        sources = {name: source.text for name, source in configuration.sources.items()}
        name = os.path.basename(path).removesuffix(".tf") + ".tf"
        sources[name if name not in sources else f"generated-{name}"] = text
        folders = {each: module.folder for each, module in configuration.modules.items()}
        run = replace(run, graph=build(loader.reload(sources, folders), graph.providers))
    plan = make_plan(run, options, state, {})
    for change in plan.changes:
        if change.importing and not change.address.module and change.address.resource in texts:
            change.importing = replace(change.importing, generated_config=texts[change.address.resource])
    return plan
