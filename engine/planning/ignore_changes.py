"""`ignore_changes`: the configuration of an existing object, with the ignored parts as they were."""

from __future__ import annotations

from functools import partial

from engine.config.model import ResourceBlock
from engine.walk.addressing import follow, steps_of
from language.diagnostics import Diagnostic, error, suggest, warning
from language.syntax.nodes import Traversal
from language.values.marks import map_items, marked_paths, strip
from language.values.model import SENSITIVE, Keyed, List, Map, Null, Object, Path, Tuple, Value, type_of
from language.values.operations import at_path
from language.values.types import DYNAMIC, ListType, MapType, ObjectType, Type
from providers.changes.objects import map_objects
from providers.schema import Block


def check_ignored_paths(resource: ResourceBlock, block: Block) -> list[Diagnostic]:
    """Returns warnings."""
    warnings = []
    for item in resource.ignore_changes:
        type_: Type = block.type
        for step in steps_of(item):
            key = step.key
            if isinstance(type_, ObjectType):
                if not isinstance(key, str) or key not in type_.attributes:
                    detail = f'There is no attribute "{key}" to ignore.{suggest(str(key), type_.attributes)}'
                    raise error("Unsupported attribute", detail, item.span)
                type_ = type_.attributes[key]
            elif isinstance(type_, MapType) or (isinstance(type_, ListType) and isinstance(key, int)):
                type_ = type_.element
                if step.is_attribute:
                    detail = f'Here a dot never reaches into a map. Write ["{key}"] in place of .{key}.'
                    warnings.append(warning("This ignores nothing", detail, item.span))
            elif type_ is not DYNAMIC:
                raise error("Invalid ignore_changes path", f'A {type_.kind} has no part "{key}" to ignore.', item.span)
    return warnings


def with_ignored(resource: ResourceBlock, block: Block, prior: Value, config: Value) -> Value:
    """Both values are unmarked. What only the provider may set stays null, as in any configuration."""
    if resource.ignore_all_changes:
        return _configurable(block, prior)
    return _configurable(block, restore_ignored(resource, prior, config)) if resource.ignore_changes else config


def restore_ignored(resource: ResourceBlock, prior: Value, value: Value) -> Value:
    if resource.ignore_all_changes:
        return prior
    for item in resource.ignore_changes:
        if found := _ignored_part(prior, value, item):
            value = _with_part(value, *found[1:])
    return value


def _ignored_part(prior: Value, value: Value, item: Traversal) -> tuple[Path, Path, Value] | None:
    """What is ignored, if anything, then the part of `value` that holds it, and what that part is to be.

    As in both references, a last `["key"]` on anything but a map ignores the whole of that thing.
    """
    steps = steps_of(item)
    key = None if steps[-1].is_attribute else steps[-1].key
    way = steps[:-1] if isinstance(key, str) else steps
    before, now = follow(prior, way), follow(value, way)
    if before is None or now is None:
        return None
    path = tuple(step.key for step in way)
    if isinstance(key, str) and isinstance(type_ := type_of(now), MapType):
        return (*path, key), path, _with_key_of(before, now, type_.element, key)
    return path, path, before


def _with_part(value: Value, path: Path, part: Value) -> Value:
    if not path:
        return part
    if not isinstance(value, Keyed | List | Tuple):
        return value
    key = str(path[0]) if isinstance(value, Keyed) else path[0]
    changed = map_items(value, lambda each, item: _with_part(item, path[1:], part) if each == key else item)
    # A collection inside a dynamic attribute can't take an item of the type that it had before.
    if isinstance(value, List | Map) and (item := at_path(changed, (key,))) is not None:
        return changed if type_of(item) is value.element else value
    return changed


def _with_key_of(prior: Value, value: Value, element: Type, key: str) -> Value:
    """The key may have been added or removed, and the whole map with it."""
    if not isinstance(value, Map | Null):
        return value
    items = {name: item for name, item in value.items.items() if name != key} if isinstance(value, Map) else {}
    if isinstance(prior, Keyed) and key in prior.items:
        items[key] = prior.items[key]
    if not items and isinstance(value, Null):
        return value
    return Map(element, items) if all(type_of(each) is element for each in items.values()) else Object(items)


def sensitive_paths(resource: ResourceBlock, before: Value, config: Value) -> list[Path]:
    """Where an existing object is sensitive: as configured, except that what is ignored stays as it was."""
    prior, value = strip(before), strip(config)
    ignored = [found[0] for item in resource.ignore_changes if (found := _ignored_part(prior, value, item))]

    def is_ignored(path: Path) -> bool:
        return resource.ignore_all_changes or any(path[: len(each)] == each for each in ignored)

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
