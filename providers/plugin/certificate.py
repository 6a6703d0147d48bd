"""The throwaway certificate by which a plugin knows its engine.

It is put together here because importing `cryptography.x509` takes longer than starting a plugin.
"""

from __future__ import annotations

import os
from binascii import b2a_base64

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256

_INTEGER, _BITS, _OCTETS, _UTF8, _UTC_TIME, _TIME, _SEQUENCE, _SET = 2, 3, 4, 12, 0x17, 0x18, 0x30, 0x31
_FIELD_0, _FIELD_3 = 0xA0, 0xA3
_ECDSA_WITH_SHA256 = bytes.fromhex("300a06082a8648ce3d040302")
_EC_PUBLIC_KEY = bytes.fromhex("06072a8648ce3d0201")
_P256 = bytes.fromhex("06082a8648ce3d030107")
_COMMON_NAME = bytes.fromhex("0603550403")
_IS_AUTHORITY = bytes.fromhex("300f0603551d130101ff040530030101ff")


def new_identity() -> tuple[str, str]:
    """A self-signed certificate and its private key, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    numbers = key.private_numbers()
    point = b"\4" + numbers.public_numbers.x.to_bytes(32) + numbers.public_numbers.y.to_bytes(32)
    name = _der(_SEQUENCE, _der(_SET, _der(_SEQUENCE, _COMMON_NAME, _der(_UTF8, b"localhost"))))
    signed = _der(
        _SEQUENCE,
        _der(_FIELD_0, _der(_INTEGER, b"\2")),
        _der(_INTEGER, b"\1", os.urandom(15)),
        _ECDSA_WITH_SHA256,
        name,
        # The key dies with the process, so the dates only need to suit any clock.
        _der(_SEQUENCE, _der(_UTC_TIME, b"700101000000Z"), _der(_TIME, b"99991231235959Z")),
        name,
        _der(_SEQUENCE, _der(_SEQUENCE, _EC_PUBLIC_KEY, _P256), _der(_BITS, b"\0", point)),
        _der(_FIELD_3, _der(_SEQUENCE, _IS_AUTHORITY)),
    )
    certificate = _der(_SEQUENCE, signed, _ECDSA_WITH_SHA256, _der(_BITS, b"\0", key.sign(signed, ec.ECDSA(SHA256()))))
    private = _der(
        _SEQUENCE, _der(_INTEGER, b"\1"), _der(_OCTETS, numbers.private_value.to_bytes(32)), _der(_FIELD_0, _P256)
    )
    return _pem("CERTIFICATE", certificate), _pem("EC PRIVATE KEY", private)


def _der(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    if len(content) < 0x80:
        return bytes((tag, len(content))) + content
    length = len(content).to_bytes(2).lstrip(b"\0")
    return bytes((tag, 0x80 | len(length))) + length + content


def _pem(label: str, data: bytes) -> str:
    lines = b"".join(b2a_base64(data[start : start + 48]) for start in range(0, len(data), 48))
    return f"-----BEGIN {label}-----\n{lines.decode()}-----END {label}-----\n"
