"""From an `encryption` block and TF_ENCRYPTION to ciphers."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from engine.config.content import OPEN, Content, shaped
from engine.config.report import Report
from language.diagnostics import EngineError, Source, Span, error, suggest
from language.evaluator import Scope, evaluate
from language.syntax import json_bodies
from language.syntax.nodes import Attribute, Block, Body, Traversal
from language.syntax.parser import parse_file
from language.values.json_codec import to_plain
from state.cipher import CLEAR, Cipher
from state.encryption import MAX_ITERATIONS, AesGcm, Derivation, Encryption, KeyProvider

ENVIRONMENT_VARIABLE = "TF_ENCRYPTION"
_Shape = TypeVar("_Shape", bound=Struct)
_TARGET = {"fallback": 0}
# For each kind of block, the blocks that it may hold and how many labels they have.
_NESTED: Mapping[str, Mapping[str, int]] = {
    "encryption": {"key_provider": 2, "method": 2, "state": 0, "plan": 0, "remote_state_data_sources": 0},
    "remote_state_data_sources": {"default": 0, "remote_state_data_source": 1},
    **dict.fromkeys(("state", "plan", "fallback", "default", "remote_state_data_source"), _TARGET),
}


class _Pbkdf2(Struct, forbid_unknown_fields=True):
    passphrase: Annotated[str, Meta(min_length=16)] | None = None
    key_length: Annotated[int, Meta(ge=1, le=1024)] = 32
    iterations: Annotated[int, Meta(ge=200_000, le=MAX_ITERATIONS)] = 600_000
    salt_length: Annotated[int, Meta(ge=1, le=1024)] = 32
    hash_function: Literal["sha256", "sha512"] = "sha512"
    encrypted_metadata_alias: str = ""


class _AesGcm(Struct, forbid_unknown_fields=True):
    aad: list[Annotated[int, Meta(ge=0, le=255)]] = []


class _Enforceable(Struct, forbid_unknown_fields=True):
    enforced: bool = False


class _Nothing(Struct, forbid_unknown_fields=True):
    pass


class _Merged(Struct):
    """A block of the configuration, with the same block of the environment laid over it."""

    span: Span
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: dict[tuple[str, ...], _Merged] = field(default_factory=dict)

    def add(self, kind: str, body: Body) -> None:
        nested = _NESTED.get(kind, {})
        body = shaped(body, nested)
        self.attributes |= body.attributes
        seen = set()
        for block in body.blocks:
            key = (block.type, *block.labels)
            if block.type not in nested:
                raise error(
                    "Unsupported block", f'"{kind}" has no "{block.type}".{suggest(block.type, nested)}', block.span
                )
            if len(block.labels) != nested[block.type]:
                raise error("Wrong labels", f'A "{block.type}" block takes {nested[block.type]} labels.', block.span)
            if key in seen:
                raise error("Duplicate block", f'There is already a "{" ".join(key)}" block.', block.span)
            seen.add(key)
            self.blocks.setdefault(key, _Merged(block.span)).add(block.type, block.body)


def read_ciphers(block: Block | None, scope: Scope) -> tuple[Cipher, Cipher, Cipher]:
    """For the state, for saved plans, and for the states of others."""
    source = Source(ENVIRONMENT_VARIABLE, os.environ.get(ENVIRONMENT_VARIABLE, "").strip() + "\n")
    try:
        given = json_bodies.parse_json_file(source) if source.text.startswith("{") else parse_file(source)
        given = Content(given, OPEN, report := Report()).rest()
        report.raise_errors()
        root = _Merged(block.span if block else given.span)
        for body in (block.body, given) if block else (given,):
            root.add("encryption", body)
        return _Reader(root, scope).ciphers()
    except EngineError as problem:
        raise _without_source(problem) from None


def _without_source(problem: EngineError) -> EngineError:
    """An error shows the line at fault, and that may hold the passphrase. So that is blanked."""

    def blanked(span: Span | None) -> Span | None:
        if span is None:
            return None
        pattern = r'(passphrase"?\s*[=:]\s*)([^\n]*)'
        text = re.sub(pattern, lambda found: found[1] + "*" * len(found[2]), span.source.text)
        return Span(Source(span.source.name, text), span.start, span.end)

    return EngineError(*(msgspec.structs.replace(each, span=blanked(each.span)) for each in problem.diagnostics))


class _Reader:
    def __init__(self, root: _Merged, scope: Scope) -> None:
        self._root = root
        self._scope = scope
        # None while it is being read.
        self._providers: dict[tuple[str, ...], KeyProvider | None] = {}

    def ciphers(self) -> tuple[Cipher, Cipher, Cipher]:
        self._arguments(self._root, _Nothing)
        for key in self._root.blocks:
            if key[0] == "key_provider":
                self._provider(key)
            elif key[0] == "method":
                self._method(key)
        state, plan = self._cipher("state"), self._cipher("plan")
        remote = self._root.blocks.get(("remote_state_data_sources",), _Merged(self._root.span))
        self._arguments(remote, _Nothing)
        # Each method authenticates what it decrypts, so trying them all can't give a wrong answer.
        methods = [method for target in remote.blocks.values() for method in self._methods(target, _Nothing)]
        if ("default",) not in remote.blocks:
            methods.append(None)
        # A saved plan holds the whole state, so it is never less protected than that by omission.
        return state or CLEAR, plan or state or CLEAR, Encryption(methods) if any(methods) else CLEAR

    def _cipher(self, name: str) -> Cipher | None:
        target = self._root.blocks.get((name,))
        if target is None:
            return None
        methods = self._methods(target, _Enforceable)
        if self._arguments(target, _Enforceable, "method").enforced and (not methods or None in methods):
            detail = f'"{name}" is enforced, so it needs a method that encrypts, and no "unencrypted" fallback.'
            raise error("Encryption is enforced", detail, target.span)
        return Encryption(methods) if methods else None

    def _methods(self, target: _Merged, shape: type[Struct]) -> list[AesGcm | None]:
        self._arguments(target, shape, "method")
        fallback = target.blocks.get(("fallback",))
        if "method" not in target.attributes and not fallback:
            return []
        first = self._method(self._reference(target, "method", "method"))
        return [first, *(self._methods(fallback, _Nothing) if fallback else ())]

    def _method(self, key: tuple[str, ...]) -> AesGcm | None:
        block = self._root.blocks[key]
        if key[1] == "unencrypted":
            self._arguments(block, _Nothing)
            return None
        if key[1] != "aes_gcm":
            detail = f'There is no "{key[1]}" method here. The methods are aes_gcm and unencrypted.'
            raise error("Unsupported encryption method", detail, block.span)
        keys = self._provider(self._reference(block, "keys", "key_provider"))
        if keys.derivation.key_length not in (16, 24, 32):
            raise error("Invalid key length", "AES-GCM needs a key_length of 16, 24 or 32.", block.span)
        return AesGcm(keys, bytes(self._arguments(block, _AesGcm, "keys").aad))

    def _provider(self, key: tuple[str, ...]) -> KeyProvider:
        block = self._root.blocks[key]
        if known := self._providers.get(key):
            return known
        if key in self._providers:
            raise error("Cycle", f"{'.'.join(key)} is chained to itself.", block.span)
        if key[1] != "pbkdf2":
            detail = f'There is no "{key[1]}" key provider here. The only one is pbkdf2.'
            raise error("Unsupported key provider", detail, block.span)
        self._providers[key] = None
        given = self._arguments(block, _Pbkdf2, "chain")
        if (given.passphrase is None) != ("chain" in block.attributes):
            raise error("Invalid key provider", 'It needs either "passphrase" or "chain".', block.span)
        secret = (given.passphrase or "").encode() or self._provider(self._reference(block, "chain", "key_provider"))
        derivation = Derivation(os.urandom(given.salt_length), given.iterations, given.hash_function, given.key_length)
        provider = self._providers[key] = KeyProvider(
            given.encrypted_metadata_alias or ".".join(key), secret, derivation
        )
        return provider

    def _reference(self, block: _Merged, name: str, kind: str) -> tuple[str, ...]:
        if name not in block.attributes:
            raise error("Missing required argument", f'"{name}" is required here.', block.span)
        attribute = block.attributes[name]
        expression = attribute.expression
        text = expression.span.text.strip('"${}')
        key = (
            (expression.root, *(str(step.key) for step in expression.steps))
            if isinstance(expression, Traversal)
            else ()
        )
        key = tuple(text.split(".")) if attribute.is_json else key
        if key[:1] != (kind,) or key not in self._root.blocks:
            known = [".".join(each) for each in self._root.blocks if each[0] == kind]
            detail = f'"{name}" must name a declared {kind} block, as {kind}.TYPE.NAME.{suggest(text, known)}'
            raise error("Invalid reference", detail, expression.span)
        return key

    def _arguments(self, block: _Merged, shape: type[_Shape], reference: str = "") -> _Shape:
        values: dict[str, Any] = {}
        for name, attribute in block.attributes.items():
            if name == reference:
                continue
            if name not in shape.__struct_fields__:
                hint = suggest(name, (*shape.__struct_fields__, reference))
                raise error("Unsupported argument", f'There is no argument "{name}" here.{hint}', attribute.span)
            if (value := to_plain(evaluate(attribute.expression, self._scope))) is not None:
                values[name] = value
            try:
                msgspec.convert(values, shape, strict=False)
            except msgspec.ValidationError as problem:
                reason = str(problem).partition(" - at ")[0]
                raise error("Invalid argument", f'"{name}": {reason}.', attribute.span) from None
        return msgspec.convert(values, shape, strict=False)
