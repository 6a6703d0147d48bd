"""A plan as a file: a line that names the format and its version, then compressed MessagePack.

It carries its configuration, variables and state, so that later edits can't change what it does.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection, Mapping

import msgspec
from msgspec import Struct, field

from engine.plan import (
    Action,
    Change,
    CheckResult,
    Deferral,
    DeferralReason,
    Importing,
    OutputAction,
    OutputChange,
    Plan,
    PlanOptions,
)
from engine.walk.named_values import variable_value
from engine.walk.run import Run
from language.addresses import InstanceAddress, ModulePath, ProviderAddress, Target
from language.diagnostics import Span, error
from language.values import msgpack_codec
from language.values.marks import mark_paths, marked_paths, strip
from language.values.model import NULL, SENSITIVE, Path, Tuple, Value, items_of, same
from language.values.types import DYNAMIC, Type
from providers.schema import Schema
from state import files, format4
from state.snapshot import Snapshot

MAGIC = b"engine plan "
VERSION = 1
_PRECIOUS = (
    *(".tf", ".tofu", ".tf.json", ".tofu.json", ".tfvars", ".tfvars.json", ".hcl"),
    *(".tfstate", ".tfstate.backup", ".tfstate.journal"),
)


class _Change(Struct, array_like=True, gc=False):
    address: InstanceAddress
    provider: int
    action: Action
    before: bytes
    # None where it is the same as `before`.
    after: bytes | None
    # The sensitive paths of each, the paths that force replacement, both identities, and the identity to import.
    rest: bytes
    reason: str
    previous_address: InstanceAddress | None
    importing: tuple[str, str] | None
    replace_because: str
    consequences: list[str]
    triggered_by: InstanceAddress | None
    private: bytes
    validated: bool


class Contents(Struct):
    """`selections` has each plugin's version and digest."""

    sandbox: bool
    workspace: str
    selections: dict[str, str]
    sources: dict[str, str]
    folders: list[tuple[ModulePath, str]]
    options: PlanOptions
    variables: dict[str, bytes]
    # The ephemeral variables that were given a value, and must be given one again.
    ephemeral: list[str]
    timestamp: str
    stored_state: bytes
    prior_state: bytes
    providers: list[ProviderAddress]
    changes: list[_Change]
    drift: list[_Change]
    outputs: list[tuple[str, OutputAction, bytes, bytes, bool, bool]]
    deferred: list[tuple[Target, DeferralReason, str, tuple[str, int, int] | None]]
    checks: list[CheckResult]
    module_outputs: dict[str, bytes] = field(default_factory=dict)


def encode(plan: Plan, sandbox: bool, workspace: str, selections: dict[str, str]) -> bytes:
    configuration = plan.configuration
    ephemeral = {name for name, each in configuration.root.variables.items() if each.ephemeral}
    providers = {address: n for n, address in enumerate({each.provider: 0 for each in plan.changes + plan.drift})}
    contents = Contents(
        sandbox,
        workspace,
        selections,
        {name: source.text for name, source in configuration.sources.items()},
        [(path, module.folder) for path, module in configuration.modules.items()],
        plan.options,
        {name: _pack(value) for name, value in plan.variables.items() if name not in ephemeral},
        sorted(ephemeral & plan.variables.keys()),
        plan.timestamp,
        format4.encode(plan.stored_state),
        format4.encode(plan.prior_state),
        list(providers),
        [_pack_change(each, providers[each.provider]) for each in plan.changes],
        [_pack_change(each, providers[each.provider]) for each in plan.drift],
        [
            (each.name, each.action, _pack(each.before), _pack(each.after), each.before_sensitive, each.after_sensitive)
            for each in plan.outputs
        ],
        [
            (each.address, each.reason, each.explanation, (span.source.name, span.start, span.end) if span else None)
            for each in plan.deferred
            for span in [each.span]
        ],
        plan.checks,
        {address: _pack(value) for address, value in plan.module_outputs.items()},
    )
    return b"%s%d\n%s" % (MAGIC, VERSION, zlib.compress(msgspec.msgpack.encode(contents), 1))


def check_destination(path: str, state_place: str) -> None:
    """`-out main.tf` is an easy slip, and there may be no other copy."""
    target = os.path.realpath(path)
    is_precious = any(name.endswith(_PRECIOUS) for name in (path, target)) and os.path.isfile(target)
    if target == os.path.realpath(state_place) or (is_precious and not (files.read(path) or b"").startswith(MAGIC)):
        raise error("The plan was not saved", f"It would overwrite the configuration or state in {path}.")


def open_contents(data: bytes, name: str) -> Contents:
    header, _, body = data.partition(b"\n")
    if not header.startswith(MAGIC):
        theirs = " Terraform's and OpenTofu's plan files can't be read: plan again." if data.startswith(b"PK") else ""
        raise error("Not a saved plan", f'{name} was not written by "engine plan -out".{theirs}')
    if header != b"%s%d" % (MAGIC, VERSION):
        raise error("Saved plan is too new", f"{name} was written by a newer release of engine.")
    try:
        return msgspec.msgpack.decode(zlib.decompress(body), type=Contents)
    except (zlib.error, msgspec.DecodeError):
        raise error("Saved plan is damaged", f"{name} is cut short or corrupt. Plan again.") from None


def states_in(contents: Contents, name: str) -> tuple[Snapshot, Snapshot]:
    return format4.decode(contents.stored_state, name), format4.decode(contents.prior_state, name)


def decode(contents: Contents, run: Run, stored: Snapshot, prior: Snapshot) -> Plan:
    graph = run.graph
    variables = {name: _unpack(data) for name, data in contents.variables.items()}
    plan = Plan(graph, contents.options, variables, contents.timestamp, stored, prior, withheld=contents.ephemeral)

    def change(packed: _Change) -> Change:
        provider, resource = contents.providers[packed.provider], packed.address.resource
        return _unpack_change(packed, provider, run.pool.schema(provider.source, resource.mode, resource.type))

    plan.changes = list(map(change, contents.changes))
    plan.drift = list(map(change, contents.drift))
    plan.outputs = [
        OutputChange(output, action, _unpack(before), _unpack(after), was_sensitive, is_sensitive)
        for output, action, before, after, was_sensitive, is_sensitive in contents.outputs
    ]
    sources = graph.configuration.sources
    plan.deferred = [
        Deferral(target, reason, explanation, Span(sources[place[0]], *place[1:]) if place else None)
        for target, reason, explanation, place in contents.deferred
    ]
    plan.checks = contents.checks
    plan.module_outputs = {address: _unpack(data) for address, data in contents.module_outputs.items()}
    return plan


def _pack(value: Value, type_: Type = DYNAMIC) -> bytes:
    return msgpack_codec.encode(strip(value), type_)


def _unpack(data: bytes) -> Value:
    return msgpack_codec.decode(data, DYNAMIC)


def _pack_change(change: Change, provider: int) -> _Change:
    type_, importing = change.schema.block.type, change.importing
    paths = [list(marked_paths(each, SENSITIVE)) for each in (change.before, change.after)] + [
        list(change.replace_paths)
    ]
    identities = [change.before_identity, change.after_identity, importing.identity if importing else NULL]
    rest = b""
    if any(paths) or identities != [NULL] * 3:
        rest = _pack(Tuple([*(Tuple(list(map(Tuple, each))) for each in paths), *identities]))
    return _Change(
        change.address,
        provider,
        change.action,
        _pack(change.before, type_),
        None if change.after is change.before else _pack(change.after, type_),
        rest,
        change.reason,
        change.previous_address,
        (importing.identifier, importing.generated_config) if importing else None,
        change.replace_because,
        list(change.consequences),
        change.triggered_by,
        change.private,
        change.validated,
    )


def _items(value: Value) -> Path:
    return tuple(items_of(value))


def _unpack_change(packed: _Change, provider: ProviderAddress, schema: Schema) -> Change:
    rest = _items(_unpack(packed.rest)) if packed.rest else (NULL,) * 6
    before_paths, after_paths, replace_paths = (list(map(_items, _items(each))) for each in rest[:3])
    before = after = mark_paths(msgpack_codec.decode(packed.before, schema.block.type), before_paths, SENSITIVE)
    if packed.after is not None:
        after = mark_paths(msgpack_codec.decode(packed.after, schema.block.type), after_paths, SENSITIVE)
    importing = Importing(packed.importing[0], rest[5], packed.importing[1]) if packed.importing else None
    return Change(
        packed.address,
        provider,
        schema,
        packed.action,
        before,
        after,
        packed.reason,
        replace_paths,
        packed.previous_address,
        importing,
        packed.replace_because,
        packed.consequences,
        packed.triggered_by,
        packed.private,
        rest[3],
        rest[4],
        packed.validated,
    )


def objection(contents: Contents, sandbox: bool, workspace: str, selections: dict[str, str]) -> str:
    """Why the plan can't be applied here, though it can be shown."""
    if contents.sandbox != sandbox:
        return (
            "It was made with -sandbox, so apply it with -sandbox."
            if contents.sandbox
            else "It was made without -sandbox."
        )
    if contents.workspace != workspace:
        return f'It was made in the workspace "{contents.workspace}", and "{workspace}" is selected.'
    if changed := [
        source for source, version in selections.items() if contents.selections.get(source, version) != version
    ]:
        return f"It was made with another release of {changed[0]}. Plan again."
    return ""


def variables_to_apply(plan: Plan, given: Mapping[str, Value], explicit: Collection[str]) -> dict[str, Value]:
    """Ephemeral variables take the values `given` now. An `explicit` value for any other must be the saved one."""
    values = dict(plan.variables)
    for name, variable in plan.configuration.root.variables.items():
        if variable.ephemeral and name in given:
            values[name] = given[name]
        elif name in (plan.withheld or ()):
            detail = f"The plan was given a value for the ephemeral variable {name}, and didn't save it. Give it again."
            raise error("No value for an ephemeral variable", detail, variable.span)
        elif name in explicit and not same(
            *(variable_value(variable, each, variable.span) for each in (given[name], values.get(name)))
        ):
            detail = f"The plan was made with another value of {name}. To change it, plan again."
            raise error("A saved plan's variables can't be changed", detail, variable.span)
    return values
