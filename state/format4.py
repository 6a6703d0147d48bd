"""Terraform's state file, format 4."""

from typing import Any, Literal

from msgspec import UNSET, DecodeError, Raw, Struct, UnsetType, ValidationError, json
from msgspec.structs import replace

from language.address_parsing import parse_module_address, parse_provider_address
from language.addresses import (
    InstanceAddress,
    ModuleAddress,
    ProviderAddress,
    Resource,
    key_order,
    module_text,
)
from language.diagnostics import EngineError
from language.values import json_codec
from language.values.json_codec import go_escaped
from language.values.marks import strip
from language.values.model import type_of
from state import TERRAFORM_VERSION, extras
from state.cipher import missing_key
from state.errors import Damaged, StateError, check_version
from state.snapshot import Snapshot, StoredObject, StoredOutput

VERSION = 4
_ABSENT = Raw()


class Output(Struct, omit_defaults=True):
    value: Raw
    type: Any
    sensitive: bool = False


class _Instance(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """UNSET stands for the keys that are always written, but needn't be there."""

    index_key: int | str | None = None
    status: Literal["", "tainted"] = ""
    deposed: str = ""
    # OpenTofu names the provider here when its block has `for_each`.
    provider: str = ""
    schema_version: int | UnsetType = UNSET
    attributes: Raw = _ABSENT
    sensitive_attributes: tuple[list[dict[str, Any]], ...] | UnsetType | None = UNSET
    identity_schema_version: int | UnsetType = UNSET
    identity: Raw = _ABSENT
    private: bytes | None = None
    dependencies: tuple[str, ...] | None = None
    create_before_destroy: bool = False


class _Resource(Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True, gc=False):
    module: str = ""
    mode: Literal["managed", "data"]
    type: str
    name: str
    provider: str = ""
    instances: list[_Instance] | None = None


class _Head(Struct):
    version: int
    serial: int = 0
    lineage: str = ""
    outputs: dict[str, Output] | None = None
    check_results: list[dict[str, Any]] | None = None


_KNOWN_KEYS = {*_Head.__struct_fields__, "terraform_version", "resources", extras.KEY}


def decode(data: bytes, name: str = "The state") -> Snapshot:
    try:
        # Objects are kept as bytes, so nothing else would look. `state pull > FILE` in PowerShell writes UTF-16.
        data.decode()
        # Without indentation, an object's text is the same whichever tool wrote it.
        document = json.decode(json.format(data.removeprefix(b"\xef\xbb\xbf"), indent=-1), type=dict[str, Raw])
        _check_kind(document, name)
        resources = document.pop("resources", b"null")
        head = json.decode(json.encode(document), type=_Head)
        unknown = {key: bytes(text) for key, text in document.items() if key not in _KNOWN_KEYS}
        snapshot = Snapshot(head.lineage, head.serial, check_results=head.check_results, unknown_keys=unknown)
        if not all(isinstance(each.get("objects"), list | None) for each in head.check_results or ()):
            raise ValueError('the "objects" of a check result are not a list')
        snapshot.outputs = decode_outputs(head.outputs or {})
        snapshot.objects = _decode_objects(resources, name)
        if extras.KEY in document:
            extras.restore(bytes(document[extras.KEY]), snapshot, name)
    except StateError:
        raise
    except UnicodeDecodeError as problem:
        detail = f"{name} is not a valid state file: it is not UTF-8, from byte {problem.start}."
        raise Damaged("Unreadable state", detail) from None
    except (DecodeError, ValueError, RecursionError, EngineError) as problem:
        raise Damaged("Unreadable state", f"{name} is not a valid state file: {problem}.") from None
    return snapshot


def _check_kind(document: dict[str, Raw], name: str) -> None:
    if "encryption_version" in document:
        raise missing_key(name)
    if "version" not in document:
        raise ValueError('it has no "version"')
    version = json.decode(document["version"], type=int)
    check_version(name, version, VERSION)
    if version < VERSION:
        raise StateError(
            "Unsupported state format",
            f"{name} has format {version}, from Terraform 0.11 or earlier. Upgrade it by applying with Terraform 0.13.",
        )


def _decode_objects(text: Raw | bytes, name: str) -> dict[InstanceAddress, StoredObject]:
    unknown: dict[tuple[int, int], bytes] = {}
    try:
        resources = json.decode(text, type=list[_Resource] | None)
    except ValidationError:
        resources = json.decode(_without_unknown_keys(text, unknown, name), type=list[_Resource])
    objects: dict[InstanceAddress, StoredObject] = {}
    modules: dict[str, ModuleAddress] = {"": ()}
    providers: dict[str, ProviderAddress] = {}
    dependencies: dict[tuple[str, ...], tuple[str, ...]] = {}
    for row, block in enumerate(resources or ()):
        if block.module not in modules:
            modules[block.module] = parse_module_address(block.module)
        module, resource = modules[block.module], Resource(block.mode, block.type, block.name)
        for column, each in enumerate(block.instances or ()):
            address = InstanceAddress(module, resource, each.index_key, each.deposed)
            provider = each.provider or block.provider
            if provider not in providers:
                providers[provider] = parse_provider_address(provider)
            if address in objects:
                raise ValueError(f"it holds {address} twice")
            attributes, identity, needs = bytes(each.attributes), bytes(each.identity), each.dependencies or ()
            if not attributes.startswith(b"{"):
                raise ValueError(f"{address} has no attributes")
            objects[address] = StoredObject(
                providers[provider],
                attributes,
                each.schema_version or 0,
                each.status == "tainted",
                each.sensitive_attributes or (),
                each.private or b"",
                dependencies.setdefault(needs, needs),
                each.create_before_destroy,
                False,
                b"" if identity == b"null" else identity,
                each.identity_schema_version or 0,
                unknown.get((row, column), b"") if unknown else b"",
            )
    return objects


def _without_unknown_keys(text: Raw | bytes, unknown: dict[tuple[int, int], bytes], name: str) -> bytes:
    """The slow way in. What it takes out goes into `unknown`, by the position of the resource and the instance."""

    def take(entry: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
        return {key: entry.pop(key) for key in list(entry) if key not in known}

    resources: list[dict[str, Any]] = json.decode(text, type=list[dict[str, Raw]])
    for row, block in enumerate(resources):
        # Terraform 0.12 wrote "each", which says no more than the keys do.
        block.pop("each", None)
        shared = take(block, _Resource.__struct_fields__)
        block["instances"] = json.decode(block.get("instances", b"null"), type=list[dict[str, Raw]] | None) or []
        for column, instance in enumerate(block["instances"]):
            if "attributes_flat" in instance and "attributes" not in instance:
                raise StateError(
                    "Unsupported state format",
                    f'{name} has "attributes_flat", from Terraform 0.11. Upgrade it with "terraform refresh".',
                )
            own = take(instance, _Instance.__struct_fields__)
            if shared or own:
                unknown[row, column] = json.encode({"resource": shared, "instance": own})
    return json.encode(resources)


def decode_outputs(outputs: dict[str, Output]) -> dict[str, StoredOutput]:
    return {
        name: StoredOutput(json_codec.decode(bytes(each.value), json_codec.type_from_json(each.type)), each.sensitive)
        for name, each in outputs.items()
    }


def encode_outputs(outputs: dict[str, StoredOutput]) -> dict[str, Output]:
    encoded = {}
    for name in sorted(outputs):
        value = strip(outputs[name].value)
        text = json_codec.encode(value, type_of(value))
        encoded[name] = Output(Raw(text), json_codec.type_to_json(type_of(value)), outputs[name].sensitive)
    return encoded


def encode(snapshot: Snapshot) -> bytes:
    """The file, byte for byte as Terraform would write it."""
    return indent(encode_compact(snapshot))


def indent(compact: bytes) -> bytes:
    return json.format(go_escaped(compact), indent=2) + b"\n"


def encode_compact(snapshot: Snapshot) -> bytes:
    ours = extras.Extras(extras.VERSION, pending=list(snapshot.pending.values()))
    document: dict[str, object] = {
        "version": VERSION,
        "terraform_version": TERRAFORM_VERSION,
        "serial": snapshot.serial,
        "lineage": snapshot.lineage,
        "outputs": encode_outputs(snapshot.outputs),
        "resources": _encode_objects(snapshot.objects, ours),
        "check_results": snapshot.check_results or None,
    }
    document |= {key: Raw(text) for key, text in snapshot.unknown_keys.items()}
    if ours != extras.Extras(extras.VERSION):
        document[extras.KEY] = ours
    return json.encode(document)


def _encode_objects(objects: dict[InstanceAddress, StoredObject], ours: extras.Extras) -> list[object]:
    groups: dict[ModuleAddress, dict[Resource, list[tuple[InstanceAddress, StoredObject]]]] = {}
    for item in objects.items():
        groups.setdefault(item[0].module, {}).setdefault(item[0].resource, []).append(item)
    provider_texts = {provider: str(provider) for provider in {each.provider for each in objects.values()}}
    return [
        _encode_resource(text, groups[module][resource], provider_texts, ours)
        for text, module in sorted([(module_text(module), module) for module in groups])
        for resource in sorted(groups[module])
    ]


def _encode_resource(
    module: str,
    members: list[tuple[InstanceAddress, StoredObject]],
    provider_texts: dict[ProviderAddress, str],
    ours: extras.Extras,
) -> object:
    if len(members) > 1:
        members.sort(key=lambda item: (key_order(item[0].key), item[0].deposed))
    resource, provider = members[0][0].resource, members[0][1].provider
    keyed = any(each.provider.key is not None for _, each in members)
    instances: list[Any] = []
    shared: dict[str, Raw] = {}
    for address, each in members:
        instance: object = _Instance(
            address.key,
            "tainted" if each.tainted else "",
            address.deposed,
            provider_texts[each.provider] if keyed else "",
            each.schema_version,
            Raw(each.attributes),
            each.sensitive_attributes,
            each.identity_version,
            Raw(each.identity) if each.identity else _ABSENT,
            each.private or None,
            each.dependencies or None,
            each.create_before_destroy,
        )
        if each.unknown_keys:
            unknown = json.decode(each.unknown_keys, type=dict[str, dict[str, Raw]])
            instance = _with_keys(instance, unknown["instance"])
            shared |= unknown["resource"]
        if each.prevent_destroy:
            ours.prevent_destroy.append(address)
        if not keyed and each.provider != provider:
            ours.providers.append((address, each.provider))
        instances.append(instance)
    assert resource.mode != "ephemeral"
    block = _Resource(
        module=module,
        mode=resource.mode,
        type=resource.type,
        name=resource.name,
        provider="" if keyed else provider_texts[provider],
        instances=instances,
    )
    return _with_keys(block, shared) if shared else block


def _with_keys(entry: object, keys: dict[str, Raw]) -> dict[str, Raw]:
    return json.decode(json.encode(entry), type=dict[str, Raw]) | keys


def same_object(first: StoredObject | None, second: StoredObject | None) -> bool:
    """Whether the file would say the same of both."""
    if first is None or second is None:
        return first is second
    return first == second or _as_written(first) == _as_written(second)


def _as_written(each: StoredObject) -> StoredObject:
    paths = tuple(sorted(json.encode(path) for path in each.sensitive_attributes))
    return replace(
        each, attributes=go_escaped(each.attributes), identity=go_escaped(each.identity), sensitive_attributes=paths
    )


def same_results(first: Snapshot, second: Snapshot) -> bool:
    """Whether the outputs and check results are the same. The references write checks in any order."""

    def checks(snapshot: Snapshot) -> list[bytes]:
        return sorted(
            json.encode({**each, "objects": sorted(map(json.encode, each.get("objects") or ()))}, order="sorted")
            for each in snapshot.check_results or ()
        )

    return encode_outputs(first.outputs) == encode_outputs(second.outputs) and checks(first) == checks(second)


def same_content(first: Snapshot, second: Snapshot) -> bool:
    """Whether they differ in no more than their serial and lineage."""
    return (
        first.objects.keys() == second.objects.keys()
        and first.pending == second.pending
        and all(same_object(each, second.objects[address]) for address, each in first.objects.items())
        and same_results(first, second)
    )
