"""`.terraform.lock.hcl`: the chosen version of each provider, and the checksums that its package may have."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from msgspec import Struct

from engine.config.versions import Version, parse_version
from language.address_parsing import parse_provider_source
from language.addresses import ProviderSource
from language.diagnostics import EngineError, Span, error
from language.syntax.files import parse_body, read_source
from language.syntax.nodes import Block, Expression, Literal, TupleConstructor
from language.values.strings import quote
from state import files

NAME = ".terraform.lock.hcl"
_HEADER = '# "engine init" keeps this file up to date, and may overwrite what you change in it.\n'


class Lock(Struct, frozen=True):
    version: Version
    constraints: str = ""
    hashes: frozenset[str] = frozenset()


def read_locks(folder: str) -> dict[ProviderSource, Lock]:
    path = os.path.join(folder, NAME)
    if not os.path.exists(path):
        return {}
    locks: dict[ProviderSource, Lock] = {}
    for block in parse_body(read_source(path, NAME)).blocks:
        if block.type != "provider":
            continue
        if len(block.labels) != 1:
            raise _invalid("A provider block has one label, its source.", block.span)
        try:
            source = parse_provider_source(block.labels[0])
            if source in locks:
                raise _invalid(f"{source} is listed twice.", block.span)
            locks[source] = _lock(block)
        except EngineError as failure:
            raise failure.at(block.span) from None
    return locks


def write_locks(folder: str, locks: Mapping[ProviderSource, Lock]) -> None:
    path = os.path.join(folder, NAME)
    blocks = [_block_text(source, locks[source]) for source in sorted(locks)]
    # It holds no secret, and belongs in version control.
    files.write(path, "\n".join([_HEADER, *blocks]).encode(), mode=0o644)


def _block_text(source: ProviderSource, lock: Lock) -> str:
    lines = [f"provider {quote(str(source))} {{"]
    if lock.constraints:
        lines += [f'  version     = "{lock.version}"', f"  constraints = {quote(lock.constraints)}"]
    else:
        lines += [f'  version = "{lock.version}"']
    if lock.hashes:
        lines += ["  hashes = [", *(f"    {quote(each)}," for each in sorted(lock.hashes)), "  ]"]
    return "\n".join([*lines, "}\n"])


def _lock(block: Block) -> Lock:
    arguments = {name: attribute.expression for name, attribute in block.body.attributes.items()}
    if unknown := arguments.keys() - {"version", "constraints", "hashes"}:
        raise _invalid(f'A provider block has no argument "{min(unknown)}".', block.body.attributes[min(unknown)].span)
    if "version" not in arguments:
        raise _invalid('A provider block needs a version, such as "1.2.3".', block.span)
    hashes = arguments.get("hashes", TupleConstructor(block.span, ()))
    if not isinstance(hashes, TupleConstructor):
        raise _invalid("The hashes must be a list of strings.", hashes.span)
    for each in hashes.items:
        if not re.fullmatch(r"\w+:.+", _text(each)):
            raise _invalid('A hash starts with its scheme, such as "h1:".', each.span)
    constraints = _text(arguments["constraints"]) if "constraints" in arguments else ""
    return Lock(parse_version(_text(arguments["version"])), constraints, frozenset(map(_text, hashes.items)))


def _text(expression: Expression) -> str:
    if not isinstance(expression, Literal) or not isinstance(expression.value, str):
        raise _invalid("This must be a plain string.", expression.span)
    return expression.value


def _invalid(detail: str, span: Span) -> EngineError:
    return error("Invalid lock file", detail, span)
