"""Asking a provider what it would take to make one object match its configuration."""

from __future__ import annotations

from msgspec.structs import replace

from engine.config.model import ResourceBlock
from engine.plan import Action, Change
from engine.planning.ignore_changes import restore_ignored, sensitive_paths, with_ignored
from engine.stored import with_marks_of
from engine.walk.instance import Instance
from language.diagnostics import EngineError, error
from language.values.marks import mark_paths, marked_paths, strip
from language.values.model import EPHEMERAL, SENSITIVE, Null, Path, Value, is_known, same, traits
from language.values.operations import at_path
from providers.changes import mark_sensitive, null_write_only, plan_faults, proposed_new, write_only_paths
from providers.contract import Planned, Remote

_IN_PLACE = ("no-op", "update")
_CANNOT_UPDATE = "replace_because_cannot_update"


def plan_object(instance: Instance, block: ResourceBlock, prior: Remote, config: Value) -> tuple[Planned, Value]:
    """The provider's checked plan, and the configuration that it was made for. Everything here is unmarked."""
    schema = instance.schema.block
    exists = not isinstance(prior.value, Null)
    if exists:
        config = with_ignored(block, schema, prior.value, config)
    planned = instance.provider.plan(instance.type, prior, proposed_new(schema, prior.value, config), config, instance)
    value = planned.remote.value
    if isinstance(value, Null):
        raise error("Provider produced an invalid plan", "It planned no object, though one is configured.")
    if not planned.legacy and (faults := plan_faults(schema, prior.value, config, value)):
        raise EngineError(*faults)
    # The legacy SDK may rewrite even what it was given back unchanged.
    if planned.legacy and exists:
        value = restore_ignored(block, prior.value, value)
    if write_only_paths(schema, value):
        value = null_write_only(schema, value)
    if value is not planned.remote.value:
        planned = replace(planned, remote=replace(planned.remote, value=value))
    return planned, config


def forcing_paths(instance: Instance, planned: Planned, prior: Value, config: Value) -> list[Path]:
    """Those of the paths that can't change in place that do change."""
    if not planned.requires_replace:
        return []
    write_only = write_only_paths(instance.schema.block, config)
    return [
        path
        for path in dict.fromkeys(planned.requires_replace)
        if _differ(at_path(prior, path), at_path(planned.remote.value, path)) or path in write_only
    ]


def _differ(before: Value | None, after: Value | None) -> bool:
    if before is None or after is None:
        return not isinstance(after if before is None else before, Null | None)
    return not same(before, after) and not (isinstance(before, Null) and isinstance(after, Null))


def diff(
    instance: Instance, block: ResourceBlock, prior: Remote, before: Value, config: Value, forced: str, late: bool
) -> Change:
    """`before` and `config` are marked. `forced` is a reason to replace the object whatever the provider says."""
    schema = instance.schema
    bare = strip(config)
    instance.provider.validate("managed", instance.type, bare, instance)
    absent = Remote(Null(schema.block.type))
    action: Action
    paths: list[Path] = []
    because = ""
    if isinstance(prior.value, Null):
        action, forced = "create", ""
        planned, _ = plan_object(instance, block, absent, bare)
    else:
        if forced != "replace_because_tainted":
            planned, _ = plan_object(instance, block, prior, bare)
            paths, because = forcing_paths(instance, planned, prior.value, bare), planned.replace_because
            action = "no-op" if same(planned.remote.value, prior.value) else "update"
        if forced or paths or because:
            action, forced = "create-then-delete" if late else "delete-then-create", forced or _CANNOT_UPDATE
            instance.replaces, instance.create_before_destroy = prior.value, late
            planned, _ = plan_object(instance, block, absent, bare)
    after = marked_object(instance, block, planned.remote.value, config, before if action in _IN_PLACE else None)
    if action == "no-op" and not same_marks(before, after):
        action = "update"
    return Change(
        instance.address,
        instance.connection.address,
        schema,
        action,
        before,
        before if action == "no-op" else after,
        forced,
        paths,
        replace_because=because,
        consequences=planned.consequences,
        private=planned.remote.private,
        before_identity=prior.identity,
        after_identity=planned.remote.identity,
        validated=is_known(config) and not traits(config) & EPHEMERAL,
    )


def marked_object(instance: Instance, block: ResourceBlock, value: Value, config: Value, before: Value | None) -> Value:
    """A planned or applied object, with its marks. `before` is given for one that changes in place."""
    config = null_write_only(instance.schema.block, config)
    if before is None or not (block.ignore_changes or block.ignore_all_changes):
        return with_marks_of(value, config, instance.schema)
    return mark_sensitive(instance.schema.block, mark_paths(value, sensitive_paths(block, before, config), SENSITIVE))


def same_marks(first: Value, second: Value) -> bool:
    if not (traits(first) | traits(second)) & SENSITIVE:
        return True
    return set(marked_paths(first, SENSITIVE)) == set(marked_paths(second, SENSITIVE))


def plan_delete(instance: Instance, prior: Remote, before: Value, reason: str) -> Change:
    absent = Null(instance.schema.block.type)
    planned = instance.provider.plan(instance.type, prior, absent, absent, instance)
    if not isinstance(planned.remote.value, Null):
        raise error("Provider produced an invalid plan", "It planned to keep an object that is to be destroyed.")
    return Change(
        instance.address,
        instance.connection.address,
        instance.schema,
        "delete",
        before,
        absent,
        reason,
        consequences=planned.consequences,
        private=planned.remote.private or prior.private,
        before_identity=prior.identity,
    )
