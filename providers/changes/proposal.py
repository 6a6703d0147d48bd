"""The object that is proposed to a provider: the configuration, with computed attributes carried over."""

from __future__ import annotations

from language.values.model import Null, Object, Set, Unknown, Value, entries, same
from language.values.types import SetType
from providers.changes.objects import item_at, map_entries, objects_in
from providers.schema import Attribute, Block, Nested


def proposed_new(block: Block, prior: Value, config: Value) -> Value:
    """`config`, with the prior value of each computed attribute that it leaves null."""
    if isinstance(prior, Null) or not isinstance(config, Object):
        return config
    carried: dict[str, Value] = {}
    for name in block.holding["computed"]:
        written = config.items[name]
        attribute = block.attributes.get(name)
        before = prior.items[name] if isinstance(prior, Object) else Unknown(block.type.attributes[name])
        if isinstance(written, Null):
            if attribute and attribute.computed and not _was_configured(attribute, before):
                carried[name] = before
        elif name in block.nested:
            carried[name] = _proposed_nested(block.nested[name], before, written)
    return Object(config.items | carried) if carried else config


def planned_data(block: Block, config: Value) -> Value:
    """What a data source looks like in a plan that leaves reading it to the apply."""
    return proposed_new(block, Unknown(block.type), config)


def _was_configured(attribute: Attribute, prior: Value) -> bool:
    """Whether an optional nested attribute holds what only a configuration can set, so that dropping it is a change."""
    return attribute.optional and attribute.nested is not None and _holds_argument(attribute.nested, prior)


def _holds_argument(nested: Nested, value: Value) -> bool:
    return any(
        not attribute.computed or (attribute.nested is not None and _holds_argument(attribute.nested, item.items[name]))
        for item in objects_in(nested, value)
        if isinstance(item, Object)
        for name, attribute in nested.block.attributes.items()
        if not isinstance(item.items[name], Null)
    )


def _proposed_nested(nested: Nested, prior: Value, config: Value) -> Value:
    if nested.is_single:
        return proposed_new(nested.block, prior, config)
    if nested.nesting == "set":
        return _proposed_set(nested.block, prior, config)

    def propose(key: str | int, written: Value) -> Value:
        before = item_at(prior, key)
        return written if before is None else proposed_new(nested.block, before, written)

    return map_entries(config, propose)


def _proposed_set(block: Block, prior: Value, config: Value) -> Value:
    """A set's items have no keys, so each is paired with the first unclaimed prior item that it could have produced."""
    if not isinstance(prior, Set):
        return config
    arguments = [name for name, each in block.attributes.items() if not each.computed and not each.nested]

    def fingerprint(item: Value) -> tuple[Value, ...]:
        return tuple([item.items[name] for name in arguments]) if isinstance(item, Object) else ()

    unclaimed: dict[tuple[Value, ...], list[Value]] = {}
    for item in prior.items:
        unclaimed.setdefault(fingerprint(item), []).append(item)

    def propose(_: str | int, written: Value) -> Value:
        candidates = unclaimed.get(fingerprint(written), [])
        for position, before in enumerate(candidates):
            if _could_produce(block, written, before):
                return proposed_new(block, candidates.pop(position), written)
        return written

    return map_entries(config, propose)


def _could_produce(block: Block, config: Value, prior: Value) -> bool:
    """Whether two objects differ only where the provider fills in what the configuration leaves out."""
    if not isinstance(config, Object) or not isinstance(prior, Object):
        return not isinstance(prior, Object)
    for name, before in prior.items.items():
        written = config.items[name]
        if same(written, before):
            continue
        attribute = block.attributes.get(name)
        if isinstance(block.type.attributes[name], SetType):
            fits = False
        elif attribute and isinstance(written, Null):
            fits = attribute.computed
        else:
            fits = name in block.nested and _could_produce_nested(block.nested[name], written, before)
        if not fits:
            return False
    return True


def _could_produce_nested(nested: Nested, config: Value, prior: Value) -> bool:
    if nested.is_single:
        return _could_produce(nested.block, config, prior)
    return all(
        (written := item_at(config, key)) is not None and _could_produce(nested.block, written, before)
        for key, before in entries(prior)
    )
