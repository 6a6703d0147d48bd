"""A backend's arguments: from its block, and as `init` saved them in the file that the references also read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct, field, json

from engine.backend import SAVED_FILE
from language.diagnostics import EngineError, Span, error
from language.evaluator import Scope, evaluate
from language.syntax.nodes import Block, Body
from language.values.json_codec import to_plain
from language.values.model import MARKS, is_known, traits
from language.values.strings import go_quoted
from state import TERRAFORM_VERSION, files
from state.backends import arguments
from state.backends.arguments import Arguments
from state.errors import check_version
from state.storage import Backend

_SAVED_VERSION = 3


class Saved(Struct):
    type: str
    config: dict[str, Any]
    # Of the block alone, without what -backend-config added.
    hash: int = 0


class _SavedFile(Struct, omit_defaults=True):
    version: int
    terraform_version: str = ""
    backend: Saved | None = None


class Chosen(Struct):
    """A backend with its arguments as plain values, and where each was written."""

    kind: str
    values: dict[str, Any] = field(default_factory=dict)
    span: Span | None = None
    spans: dict[str, Span] = field(default_factory=dict)

    def add(self, body: Body, scope: Scope) -> None:
        for block in body.blocks:
            detail = f'A backend has arguments only. Write "{block.type} = {{ ... }}".'
            raise error("Unsupported block", detail, block.span)
        for name, attribute in body.attributes.items():
            value = evaluate(attribute.expression, scope)
            if traits(value) & MARKS or not is_known(value):
                detail = f'"{name}" is saved in clear by init, so it can\'t be sensitive, ephemeral or unknown.'
                raise error("Invalid backend argument", detail, attribute.span)
            self.values[name], self.spans[name] = to_plain(value), attribute.span

    def placed(self, problem: EngineError) -> EngineError:
        path = problem.diagnostics[0].path
        return problem.at(self.spans.get(str(path[0]), self.span) if path else self.span)

    def checked(self) -> Arguments:
        try:
            return arguments.convert(self.kind, self.values)
        except EngineError as problem:
            raise self.placed(problem) from None

    def open(self, folder: str, data_dir: str) -> Backend:
        try:
            return arguments.open_backend(self.kind, self.values, folder, os.path.join(data_dir, "backend"))
        except EngineError as problem:
            raise self.placed(problem) from None

    def is_saved_as(self, saved: Saved) -> bool:
        """Whether this block is the one that `init` was run with, by us or by either reference."""
        settings = self.checked()
        if self.kind != saved.type:
            return False
        return saved.hash in (self.hash(), self.hash(saved.config)) or same_settings(settings, saved)

    def hash(self, shape: Mapping[str, Any] | None = None) -> int:
        """The references' hash of a block. It depends on which arguments the tool has: Terraform's, or `shape`."""
        return crc32(f"<{go_quoted(self.kind)};{_hash_text(self.checked(), shape)};>".encode())

    def with_saved(self, saved: Saved) -> Chosen:
        return Chosen(self.kind, saved.config, self.span, self.spans)


def from_block(block: Block, scope: Scope) -> Chosen:
    chosen = Chosen(block.labels[0], span=block.span)
    # An unsupported backend is named before anything is said about its arguments.
    chosen.checked()
    chosen.add(block.body, scope)
    return chosen


def same_settings(settings: Arguments, saved: Saved) -> bool:
    try:
        return settings == arguments.convert(saved.type, saved.config)
    except EngineError:
        return False


def _names(settings: Arguments) -> list[str]:
    fields = settings.__struct_fields__
    return sorted(name for name in fields if name not in settings.OPENTOFU_ONLY or getattr(settings, name) is not None)


def _hash_text(value: Any, shape: Mapping[str, Any] | None = None) -> str:
    if isinstance(value, Arguments):
        given = {name for name in value.__struct_fields__ if getattr(value, name) is not None}
        names = sorted({*shape, *given}) if isinstance(shape, dict) else _names(value)
        return f"<{''.join(_hash_text(getattr(value, name, None), (shape or {}).get(name)) + ';' for name in names)}>"
    if isinstance(value, dict):
        return f"{{{''.join(f'{go_quoted(key)}:{_hash_text(value[key])};' for key in sorted(value))}}}"
    if isinstance(value, list | frozenset):
        return f"[{''.join(_hash_text(item) + ';' for item in (value if isinstance(value, list) else sorted(value)))}]"
    if isinstance(value, bool):
        return "T" if value else "F"
    return "~" if value is None else go_quoted(value) if isinstance(value, str) else str(value)


def read_saved(data_dir: str) -> Saved | None:
    path = os.path.join(data_dir, SAVED_FILE)
    try:
        found = json.decode(data, type=_SavedFile) if (data := files.read(path)) is not None else None
    except (msgspec.DecodeError, ValueError) as problem:
        raise error("Unreadable backend settings", f'{path}: {problem}. Run "engine init -reconfigure".') from None
    if found:
        check_version(path, found.version, _SAVED_VERSION)
    return found.backend if found and found.backend and found.backend.type else None


def write_saved(data_dir: str, chosen: Chosen | None, block_hash: int) -> None:
    saved = None
    if chosen:
        settings = chosen.checked()
        plain = msgspec.to_builtins(settings, order="sorted")
        config = {name: plain[name] for name in _names(settings)}
        # OpenTofu would refuse a nested argument that only Terraform has, even a null one.
        for name, value in config.items():
            if isinstance(value, dict):
                config[name] = {key: item for key, item in value.items() if item is not None}
        saved = Saved(chosen.kind, config, block_hash)
    text = json.format(json.encode(_SavedFile(_SAVED_VERSION, TERRAFORM_VERSION, saved)), indent=2)
    files.write(os.path.join(data_dir, SAVED_FILE), text + b"\n")


def initialized(block: Chosen | None, data_dir: str) -> Chosen | None:
    """The backend to use, which must be the one that `init` set up. None is the default local one."""
    saved = read_saved(data_dir)
    if block and saved and block.is_saved_as(saved):
        return block.with_saved(saved)
    if saved:
        change = "The backend's configuration has changed" if block else f'The "{saved.type}" backend was removed'
        detail = (
            f'{change} since the last init. Run "engine init -migrate-state" to take the state along, '
            'or "engine init -reconfigure" to leave it where it is.'
        )
        raise error("Backend initialization required", detail, block.span if block else None)
    if block:
        block.checked()
        raise error(
            "Backend initialization required", f'Run "engine init" to set up the "{block.kind}" backend.', block.span
        )
    return None
