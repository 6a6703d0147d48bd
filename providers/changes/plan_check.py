"""Whether a provider's plan honours the configuration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from language.diagnostics import Diagnostic
from language.values.display import attribute_path
from language.values.model import NULL, Keyed, Null, Object, Path, Sequential, Unknown, Value, entries, is_known, same
from providers.changes.objects import item_at, map_entries, showable
from providers.schema import Attribute, Block, Nested

Faults: TypeAlias = Iterator[tuple[Path, str]]


def plan_faults(block: Block, prior: Value, config: Value, planned: Value) -> list[Diagnostic]:
    """Each argument must be planned as it is written, or as it was before. The messages show no values."""
    return describe(block, "Provider produced an invalid plan", _object_faults(block, prior, config, planned, ()))


def describe(block: Block, summary: str, faults: Faults) -> list[Diagnostic]:
    places = {showable(block, path): fault for path, fault in faults}
    return [
        Diagnostic(summary, f"{attribute_path(path) or 'The object'} {fault}.", path=path)
        for path, fault in places.items()
    ]


def _object_faults(block: Block, prior: Value, config: Value, planned: Value, path: Path) -> Faults:
    if not isinstance(config, Object) or not isinstance(planned, Object):
        yield from _presence_faults(config, planned, path)
        return
    for name, chosen in planned.items.items():
        written = config.items[name]
        attribute = block.attributes.get(name)
        if attribute and attribute.write_only:
            if not isinstance(chosen, Null):
                yield (*path, name), "is write-only, but has a planned value"
        elif chosen is not written and not (attribute and _is_providers_choice(attribute, written)):
            before = prior.items[name] if isinstance(prior, Object) else NULL
            yield from _member_faults(block, name, before, written, chosen, (*path, name))


def _is_providers_choice(attribute: Attribute, config: Value) -> bool:
    return attribute.computed and (isinstance(config, Null) or not attribute.optional)


def _member_faults(block: Block, name: str, prior: Value, config: Value, planned: Value, path: Path) -> Faults:
    if _alike(planned, config):
        return
    if name in block.blocks:
        yield from _nested_faults(block.blocks[name], prior, config, planned, path, is_block=True)
    elif isinstance(config, Null):
        if not isinstance(planned, Null):
            yield path, "is neither configured nor computed, but has a planned value"
    elif not isinstance(prior, Null) and same(planned, prior):
        return  # The provider's way to say that the two spellings mean the same.
    elif name in block.nested:
        yield from _nested_faults(block.nested[name], prior, config, planned, path, is_block=False)
    else:
        yield path, "is planned as neither its configured value nor its prior one"


def _nested_faults(nested: Nested, prior: Value, config: Value, planned: Value, path: Path, is_block: bool) -> Faults:
    if nested.is_single:
        yield from _object_faults(nested.block, prior, config, planned, path)
    elif not isinstance(config, Keyed | Sequential) or not isinstance(planned, Keyed | Sequential):
        yield from _presence_faults(config, planned, path)
    elif nested.nesting == "set":
        # Items can't be paired, and those with unknown parts may yet turn out to be the same one.
        if is_block and any(isinstance(item, Unknown) for item in planned.items):
            yield path, "has a block that is planned as wholly unknown"
        elif not is_block and is_known(config) and is_known(planned) and len(config.items) != len(planned.items):
            yield path, _count_fault(config, planned)
    elif len(config.items) != len(planned.items):
        yield path, _count_fault(config, planned)
    else:
        for key, chosen in entries(planned):
            written, before = item_at(config, key), item_at(prior, key)
            if written is None:
                yield (*path, key), "is planned, but not configured"
            else:
                yield from _object_faults(nested.block, before or NULL, written, chosen, (*path, key))


def _count_fault(config: Keyed | Sequential, planned: Keyed | Sequential) -> str:
    return f"has {len(config.items)} items in the configuration, but {len(planned.items)} in the plan"


def _presence_faults(config: Value, planned: Value, path: Path) -> Faults:
    if presence(config) != presence(planned):
        yield path, f"is {presence(config)} in the configuration, but {presence(planned)} in the plan"


def presence(value: Value) -> str:
    return "absent" if isinstance(value, Null) else "unknown" if isinstance(value, Unknown) else "present"


def _alike(first: Value, second: Value) -> bool:
    """Identical but for refinements, which plugins are free to drop."""
    return same(first, second) or (not is_known(second) and same(_unrefined(first), _unrefined(second)))


def _unrefined(value: Value) -> Value:
    if isinstance(value, Unknown):
        return Unknown(value.type)
    return value if is_known(value) else map_entries(value, lambda _, item: _unrefined(item))
