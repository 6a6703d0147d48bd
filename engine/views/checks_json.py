"""The results of conditions and `check` blocks, as plan and state JSON hold them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.plan import CheckResult
from engine.views.json_values import without_empty
from language.address_parsing import parse_instance

_MODULE = re.compile(r'(?:module\.[^.\[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\.)*')


def planned_checks(results: Iterable[CheckResult]) -> list[dict[str, Any]]:
    return _sorted(_check(each.kind, each.address, each.status, each.instances or {}) for each in results)


def stored_checks(results: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """From the state file's `check_results`."""
    checks = []
    for each in results:
        objects = each.get("objects") or ()
        instances = {one["object_addr"]: (one["status"], one.get("failure_messages") or []) for one in objects}
        kind = "output_value" if each["object_kind"] == "output" else each["object_kind"]
        checks.append(_check(kind, each["config_addr"], each["status"], instances))
    return _sorted(checks)


def _sorted(documents: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(documents, key=lambda each: each["address"]["to_display"])


def _split(address: str) -> tuple[str, str]:
    """The module of an address, and the rest."""
    found = _MODULE.match(address)
    end = found.end() if found else 0
    return address[:end].removesuffix("."), address[end:]


def _check(kind: str, address: str, status: str, instances: Mapping[str, tuple[str, Sequence[str]]]) -> dict[str, Any]:
    module, local = _split(address)
    named = {"kind": kind, "name": local.rpartition(".")[2], "to_display": address} | without_empty(module=module)
    if kind == "resource":
        resource = parse_instance(local).resource
        named |= {"mode": resource.mode, "type": resource.type}
    documents = _sorted(_instance(kind, name, *result) for name, result in instances.items())
    return {"address": named, "status": status} | without_empty(instances=documents)


def _instance(kind: str, address: str, status: str, messages: Sequence[str]) -> dict[str, Any]:
    module, local = _split(address)
    named = {"to_display": address} | without_empty(module=module)
    if kind == "resource" and (key := parse_instance(local).key) is not None:
        named["instance_key"] = key
    return {"address": named, "status": status} | without_empty(problems=[{"message": each} for each in messages])
