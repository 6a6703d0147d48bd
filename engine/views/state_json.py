"""The state in Terraform's documented JSON representation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from engine.plan import Schemas, schema_key
from engine.stored import stored_value
from engine.views.checks_json import stored_checks
from engine.views.json_values import known_part, sensitive_tree, typed, without_empty
from language.addresses import InstanceAddress, ModuleAddress, ProviderAddress, module_text
from language.values.model import Null, Value
from providers.schema import Schema
from state import TERRAFORM_VERSION
from state.snapshot import Snapshot, StoredObject, StoredOutput


def state_document(snapshot: Snapshot, schemas: Schemas) -> dict[str, Any]:
    if not snapshot.objects and not snapshot.outputs:
        return {"format_version": "1.0"}
    resources = []
    for address in sorted(snapshot.objects, key=InstanceAddress.sort_key):
        stored = snapshot.objects[address]
        resources.append((address, _stored(address, stored, schemas[schema_key(stored.provider, address.resource)])))
    values = without_empty(outputs=outputs_document(snapshot.outputs)) | {"root_module": module_tree(resources)}
    document = {"format_version": "1.0", "terraform_version": TERRAFORM_VERSION, "values": values}
    return document | without_empty(checks=stored_checks(snapshot.check_results or []))


def outputs_document(outputs: Mapping[str, StoredOutput]) -> dict[str, Any]:
    return {name: {"sensitive": each.sensitive, **typed(each.value)} for name, each in sorted(outputs.items())}


def identification(address: InstanceAddress, provider: ProviderAddress) -> dict[str, Any]:
    resource = address.resource
    document: dict[str, Any] = {"address": str(address), "mode": resource.mode, "type": resource.type}
    document["name"] = resource.name
    if address.key is not None:
        document["index"] = address.key
    document["provider_name"] = str(provider.source)
    return document


def object_values(value: Value, version: int) -> dict[str, Any]:
    values = {} if isinstance(value, Null) else {"values": known_part(value)}
    return {"schema_version": version, **values, "sensitive_values": sensitive_tree(value)}


def module_tree(resources: Iterable[tuple[InstanceAddress, dict[str, Any]]]) -> dict[str, Any]:
    modules: dict[ModuleAddress, dict[str, Any]] = {(): {}}

    def module(address: ModuleAddress) -> dict[str, Any]:
        if address not in modules:
            modules[address] = {"address": module_text(address)}
            module(address[:-1]).setdefault("child_modules", []).append(modules[address])
        return modules[address]

    for address, document in resources:
        module(address.module).setdefault("resources", []).append(document)
    for each in modules.values():
        each.get("child_modules", []).sort(key=lambda child: child["address"])
    return modules[()]


def _stored(address: InstanceAddress, stored: StoredObject, schema: Schema) -> dict[str, Any]:
    document = identification(address, stored.provider)
    document |= object_values(stored_value(stored, schema), stored.schema_version)
    if stored.identity:
        document |= {"identity_schema_version": stored.identity_version, "identity": msgspec.Raw(stored.identity)}
    return document | without_empty(depends_on=stored.dependencies, tainted=stored.tainted, deposed_key=address.deposed)
