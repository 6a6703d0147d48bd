"""`ignore_changes`: the configuration of an existing object, with the ignored parts as they were."""

from __future__ import annotations

from functools import partial

from engine.config.model import ResourceBlock
from language.diagnostics import error, suggest
from language.values.marks import map_items, marked_paths
from language.values.model import SENSITIVE, Keyed, List, Map, Null, Object, Path, Tuple, Value, type_of
from language.values.operations import at_path
from language.values.types import DYNAMIC, ListType, MapType, ObjectType, Type
from providers.changes.objects import map_objects
from providers.schema import Block


def check_ignored_paths(resource: ResourceBlock, block: Block) -> None:
    for path, span in resource.ignore_changes:
        type_: Type = block.type
        for step in path:
            if isinstance(type_, ObjectType):
                if not isinstance(step, str) or step not in type_.attributes:
                    hint = suggest(str(step), type_.attributes)
                    raise error("Unsupported attribute", f'There is no attribute "{step}" to ignore.{hint}', span)
                type_ = type_.attributes[step]
            elif isinstance(type_, MapType) or (isinstance(type_, ListType) and isinstance(step, int)):
                type_ = type_.element
            elif type_ is not DYNAMIC:
                raise error("Invalid ignore_changes path", f'A {type_.kind} has no part "{step}" to ignore.', span)


def with_ignored(resource: ResourceBlock, block: Block, prior: Value, config: Value) -> Value:
    """Both values are unmarked. What only the provider may set stays null, as in any configuration."""
    if resource.ignore_all_changes:
        return _configurable(block, prior)
    return _configurable(block, restore_ignored(resource, prior, config)) if resource.ignore_changes else config


def restore_ignored(resource: ResourceBlock, prior: Value, value: Value) -> Value:
    if resource.ignore_all_changes:
        return prior
    for path, _ in resource.ignore_changes:
        value = _restored(prior, value, path)
    return value


def _restored(prior: Value, value: Value, path: Path) -> Value:
    if not path:
        return prior
    step, rest = path[0], path[1:]
    if not rest and isinstance(step, str) and (isinstance(value, Keyed) or isinstance(prior, Keyed)):
        return _with_key_of(prior, value, step)
    before = at_path(prior, (step,))
    if before is None or not isinstance(value, Keyed | List | Tuple):
        return value
    key = str(step) if isinstance(value, Keyed) else step
    changed = map_items(value, lambda each, item: _restored(before, item, rest) if each == key else item)
    # A collection inside a dynamic attribute can't take an item of the type that it had before.
    if isinstance(value, List | Map) and (item := at_path(changed, (key,))) is not None:
        return changed if type_of(item) is value.element else value
    return changed


def _with_key_of(prior: Value, value: Value, key: str) -> Value:
    """The key may have been added or removed, and the whole map with it."""
    model = value if isinstance(value, Keyed) else prior
    if not isinstance(value, Keyed | Null):
        return value
    items = {name: item for name, item in value.items.items() if name != key} if isinstance(value, Keyed) else {}
    if isinstance(prior, Keyed) and key in prior.items:
        items[key] = prior.items[key]
    if not items and isinstance(value, Null):
        return value
    if isinstance(model, Map) and all(type_of(each) is model.element for each in items.values()):
        return Map(model.element, items)
    return Object(items)


def sensitive_paths(resource: ResourceBlock, before: Value, config: Value) -> list[Path]:
    """Where an existing object is sensitive: as configured, except that what is ignored stays as it was."""

    def is_ignored(path: Path) -> bool:
        return resource.ignore_all_changes or any(path[: len(each)] == each for each, _ in resource.ignore_changes)

    kept = [path for path in marked_paths(before, SENSITIVE) if is_ignored(path)]
    return kept + [path for path in marked_paths(config, SENSITIVE) if not is_ignored(path)]


def _configurable(block: Block, value: Value) -> Value:
    if not isinstance(value, Object) or not block.holding["computed"]:
        return value
    items = dict(value.items)
    for name in block.holding["computed"]:
        attribute = block.attributes.get(name)
        if attribute and attribute.computed and not attribute.optional:
            items[name] = Null(attribute.type)
        elif nested := block.nested.get(name):
            items[name] = map_objects(nested, items[name], partial(_configurable, nested.block))
    return Object(items)
