"""OpenTofu's encryption: AES-GCM under a key from PBKDF2, in its JSON envelope."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import pbkdf2_hmac
from typing import Annotated, Literal

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import UNSET, DecodeError, Meta, Struct, UnsetType, json
from msgspec.structs import replace

from state.cipher import Cipher
from state.errors import Damaged, StateError

MAX_ITERATIONS = 20_000_000
_ENVELOPE_VERSION = "v0"
_NONCE_BYTES = 12


class Derivation(Struct, frozen=True):
    """Stored beside the data. The bounds keep a damaged file from asking for endless work."""

    salt: bytes
    iterations: Annotated[int, Meta(gt=0, le=MAX_ITERATIONS)]
    hash_function: Literal["sha256", "sha512"]
    key_length: Annotated[int, Meta(gt=0, le=1024)]


class _Envelope(Struct, omit_defaults=True):
    serial: int | UnsetType = UNSET
    lineage: str | UnsetType = UNSET
    meta: dict[str, bytes] | None = None
    encrypted_data: bytes = b""
    encryption_version: str = ""


class KeyProvider:
    """`name` is its entry in an envelope's `meta`. The secret is a passphrase, or another provider's key."""

    def __init__(self, name: str, secret: bytes | KeyProvider, derivation: Derivation) -> None:
        self._name = name
        self._secret = secret
        self.derivation = derivation
        self._keys: dict[tuple[bytes, Derivation], bytes] = {}

    def meta(self) -> dict[str, bytes]:
        chained = self._secret.meta() if isinstance(self._secret, KeyProvider) else {}
        return chained | {self._name: json.encode(self.derivation)}

    def key(self, meta: dict[str, bytes]) -> bytes:
        """Raises `KeyError` or `DecodeError` if `meta` is not for this provider."""
        how = json.decode(meta[self._name], type=Derivation)
        secret = self._secret.key(meta) if isinstance(self._secret, KeyProvider) else self._secret
        if (secret, how) not in self._keys:
            self._keys[secret, how] = pbkdf2_hmac(how.hash_function, secret, how.salt, how.iterations, how.key_length)
        return self._keys[secret, how]

    def reuse_salt(self, meta: dict[str, bytes]) -> None:
        """Deriving a key is slow on purpose, so write with the one that was just read with, if it is as strong."""
        how = json.decode(meta[self._name], type=Derivation)
        if len(how.salt) == len(self.derivation.salt):
            self.derivation = replace(self.derivation, salt=how.salt)
        if isinstance(self._secret, KeyProvider):
            self._secret.reuse_salt(meta)


class AesGcm(Struct, frozen=True):
    keys: KeyProvider
    # Additional authenticated data.
    aad: bytes = b""

    def decrypt(self, envelope: _Envelope) -> bytes | None:
        data, meta = memoryview(envelope.encrypted_data), envelope.meta or {}
        with suppress(KeyError, DecodeError, ValueError, InvalidTag):
            clear = AESGCM(self.keys.key(meta)).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], self.aad)
            self.keys.reuse_salt(meta)
            return clear
        return None


class Encryption(Cipher):
    """Writes with the first method, and reads with any. None is the method "unencrypted"."""

    def __init__(self, methods: Sequence[AesGcm | None]) -> None:
        self._methods = methods

    def seal(self, data: bytes) -> bytes:
        return self._seal(data, _Envelope())

    def seal_state(self, data: bytes, serial: int, lineage: str) -> bytes:
        # In clear, for backends that check them.
        return self._seal(data, _Envelope(serial, lineage))

    def _seal(self, data: bytes, envelope: _Envelope) -> bytes:
        method = self._methods[0]
        if method is None:
            return data
        meta, nonce = method.keys.meta(), os.urandom(_NONCE_BYTES)
        encrypted = nonce + AESGCM(method.keys.key(meta)).encrypt(nonce, data, method.aad)
        return json.encode(replace(envelope, meta=meta, encrypted_data=encrypted, encryption_version=_ENVELOPE_VERSION))

    def unseal(self, data: bytes, name: str) -> bytes:
        envelope = _parse(data)
        if not (envelope and envelope.encryption_version):
            if None in self._methods:
                return data
            if envelope is None:
                raise Damaged("Unreadable encrypted data", f"{name} is damaged, or was never encrypted.")
            raise StateError(
                "Not encrypted",
                f"{name} is in clear, so anyone could have written it. To encrypt it, add "
                'method "unencrypted" "old" {} and a fallback block with method = method.unencrypted.old, and apply.',
            )
        if envelope.encryption_version != _ENVELOPE_VERSION:
            detail = f'{name} has the encryption format "{envelope.encryption_version}". It has been left as it is.'
            raise StateError("Written by a newer release", detail)
        for method in self._methods:
            if method and (clear := method.decrypt(envelope)) is not None:
                return clear
        raise StateError(
            "Decryption failed",
            f"No method can decrypt {name}: the passphrase is wrong, the key provider was renamed, or the data is "
            f"damaged. It was encrypted by {', '.join(envelope.meta or ()) or 'an unnamed key provider'}.",
        )

    def accepting_clear(self) -> Cipher:
        return Encryption([*self._methods, None])

    def is_current(self, data: bytes) -> bool:
        envelope, method = _parse(data), self._methods[0]
        if envelope and envelope.encryption_version:
            return method is not None and method.decrypt(envelope) is not None
        return method is None


def _parse(data: bytes) -> _Envelope | None:
    try:
        return json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Envelope)
    except (DecodeError, ValueError, RecursionError):
        return None
