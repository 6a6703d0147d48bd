"""The file that `engine import ID` writes: only the arguments that matter, and references in place of ids."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import hcl2

from language.addresses import InstanceAddress
from language.diagnostics import Source
from language.syntax.formatter import format_source
from language.syntax.lexicon import is_name
from language.values.strings import quote
from providers.driver.discovery import Arguments, Found, Reference


def file_text(
    objects: Mapping[InstanceAddress, Found],
    referable: Mapping[Reference, InstanceAddress],
    provider: str,
    requirement: str,
) -> str:
    """`provider` is the provider's local name, and `requirement` its source if the file must declare that."""
    document = hcl2.Builder()
    if requirement:
        document.block("terraform").block("required_providers").attributes[provider] = {"source": quote(requirement)}
    for address, found in objects.items():
        block = document.block("resource", [quote(found.type), quote(address.resource.name)])
        if found.type.partition("_")[0] != provider:
            block.attributes["provider"] = provider
        _fill(block, found.arguments, referable)
    tree = document.build()  # type: ignore[no-untyped-call]
    # python-hcl2 leaves runs of blank lines, and one in each empty block.
    text = re.sub(r"\n( *\n)+", "\n\n", hcl2.dumps(tree))
    return format_source(Source("imported.tf", re.sub(r"\{\n\n *\}", "{}", text).rstrip() + "\n"))


def _fill(block: hcl2.Builder, arguments: Arguments, referable: Mapping[Reference, InstanceAddress]) -> None:
    for name, item in arguments.attributes.items():
        if isinstance(item, Reference):
            address = referable.get(item)
            block.attributes[name] = f"{address}.id" if address else quote(item.id)
        else:
            block.attributes[name] = _literal(item)
    for name, inner in arguments.blocks:
        _fill(block.block(name), inner, referable)


def _literal(item: Any) -> Any:
    """Plain data as python-hcl2 takes it: each string as the source text of one."""
    if isinstance(item, dict):
        return {key if _is_bare(key) else quote(key): _literal(item[key]) for key in sorted(item)}
    if isinstance(item, list):
        return [_literal(each) for each in item]
    return quote(item) if isinstance(item, str) else item


def _is_bare(key: str) -> bool:
    # python-hcl2 keeps its own notes under keys that start with two underscores.
    return is_name(key) and key != "for" and not key.startswith("__")
