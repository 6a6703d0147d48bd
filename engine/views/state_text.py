"""Stored objects and outputs as text."""

from __future__ import annotations

from collections.abc import Mapping

from engine.explain.secrets import Secrets
from engine.plan import Schemas, schema_key
from engine.views.style import Style, printable
from language.addresses import InstanceAddress
from language.values.display import display
from language.values.marks import mark
from language.values.model import SENSITIVE, Marked
from state.snapshot import Snapshot, StoredOutput


def render_objects(
    snapshot: Snapshot,
    schemas: Schemas,
    style: Style,
    secrets: Secrets,
) -> str:
    from engine.stored import stored_value
    from engine.views.block_diff import BlockDiff
    from engine.views.value_diff import KEEP

    diff = BlockDiff(style)
    parts = []
    for address in sorted(snapshot.objects, key=InstanceAddress.sort_key):
        stored, resource = snapshot.objects[address], address.resource
        schema = schemas[schema_key(stored.provider, resource)]
        [value] = secrets.mask_objects(schema.block, stored_value(stored, schema))
        remark = f" (deposed object {address.deposed})" if address.deposed else " (tainted)" * stored.tainted
        keyword = "resource" if resource.mode == "managed" else resource.mode
        body = diff.whole_body(schema.block, value, KEEP, "  ")
        parts.append(f'# {address}:{remark}\n{keyword} "{resource.type}" "{resource.name}" {{\n{body}}}\n')
    return "\n".join(parts)


def render_outputs(outputs: Mapping[str, StoredOutput], secrets: Secrets) -> str:
    lines = []
    for name, output in sorted(outputs.items()):
        value = secrets.mask(mark(output.value, SENSITIVE * output.sensitive))
        lines.append(f"{name} = {'<sensitive>' if isinstance(value, Marked) else display(value)}\n")
    return printable("".join(lines))
