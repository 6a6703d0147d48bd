"""The values of provider and resource blocks."""

from __future__ import annotations

from msgspec.structs import replace

from engine.config.bodies import span_of_path
from engine.config.decode import decode
from engine.config.model import ProviderBlock
from engine.graph.model import ProviderNode, ResourceNode
from engine.walk.frame import Frame
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols
from engine.walk.run import Run
from language.diagnostics import EngineError, error
from language.values.marks import marked_paths
from language.values.model import EPHEMERAL, Value, traits
from providers.changes import empty_object, null_write_only


def provider_config(run: Run, node: ProviderNode, frame: Frame, symbols: Symbols) -> Value:
    provider = run.pool.any_of(node.address.source)
    schema = provider.schema().provider
    if (supplied := run.hooks.provider_config(node.address, schema)) is not None:
        return supplied
    if isinstance(node.declaration, ProviderBlock):
        try:
            return decode(node.declaration.body, schema, frame, symbols)
        except EngineError as failure:
            raise _with_hint(failure, provider.explain_unsupported("managed", "")) from None
    if required := [name for name, attribute in schema.attributes.items() if attribute.required]:
        detail = f"{node.address.source} needs a provider block that sets {', '.join(required)}."
        raise error("Missing provider configuration", detail)
    return empty_object(schema)


def resource_config(instance: Instance, node: ResourceNode, frame: Frame, symbols: Symbols) -> Value:
    block, body, mode = instance.schema.block, node.block.body, node.address.resource.mode
    try:
        config = decode(body, block, frame, symbols)
    except EngineError as failure:
        raise _with_hint(failure, instance.provider.explain_unsupported(mode, instance.type)) from None
    if traits(config) & EPHEMERAL and mode != "ephemeral":
        detail = "This argument is stored in the state. Only a write-only argument may take an ephemeral value."
        for path in marked_paths(null_write_only(block, config), EPHEMERAL):
            raise error("Ephemeral value not allowed", detail, span_of_path(body, path) or node.span)
    instance.given = (config,)
    return config


def _with_hint(failure: EngineError, hint: str) -> EngineError:
    unsupported = ("Unsupported argument", "Unsupported block type") if hint else ()
    return EngineError(
        *(
            replace(each, detail=f"{each.detail} {hint}") if each.summary in unsupported else each
            for each in failure.diagnostics
        )
    )
