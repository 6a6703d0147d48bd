"""Checking a detached OpenPGP signature (RFC 9580, version 4) against the keys that a registry lists.

The registry vouches for the keys. As in OpenTofu, a key that has since expired still verifies what it signed.
"""

from __future__ import annotations

import hashlib
import re
from binascii import a2b_base64
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

_SIGNATURE, _PUBLIC_KEY, _PUBLIC_SUBKEY = 2, 6, 14
_BINARY_DOCUMENT, _TEXT_DOCUMENT = 0, 1
_RSA, _RSA_SIGN_ONLY, _DSA, _ECDSA, _EDDSA = 1, 3, 17, 19, 22
_HASHES: dict[int, hashes.HashAlgorithm] = {
    2: hashes.SHA1(),
    8: hashes.SHA256(),
    9: hashes.SHA384(),
    10: hashes.SHA512(),
    11: hashes.SHA224(),
}
_CURVES: dict[str, ec.EllipticCurve] = {
    "2a8648ce3d030107": ec.SECP256R1(),
    "2b81040022": ec.SECP384R1(),
    "2b81040023": ec.SECP521R1(),
}
_MALFORMED = (IndexError, KeyError, ValueError, OverflowError, UnsupportedAlgorithm)


def signer(document: bytes, signature: bytes, armored_keys: Iterable[str]) -> str | None:
    """The id of the key that signed `document`, or None if none of them did."""
    signatures = [body for tag, body in _packets(signature) if tag == _SIGNATURE]
    for armored in armored_keys:
        primary = b""
        for tag, key in _packets(armored.encode()):
            primary = key if tag == _PUBLIC_KEY else primary
            if tag in (_PUBLIC_KEY, _PUBLIC_SUBKEY) and any(_is_valid(document, each, key) for each in signatures):
                return hashlib.sha1(b"\x99" + len(primary).to_bytes(2) + primary).hexdigest()[-16:].upper()
    return None


def _packets(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each packet's tag and body, as far as they can be read."""
    with suppress(*_MALFORMED):
        if data.lstrip().startswith(b"-----BEGIN"):
            data = a2b_base64(b"".join(re.findall(rb"(?m)^[ \t]*([A-Za-z0-9+/]+=*)[ \t\r]*$", data)))
        at = 0
        while at < len(data) and data[at] & 0x80:
            header, first = data[at], data[at + 1]
            if not header & 0x40:
                tag, start = header >> 2 & 0xF, at + 1 + (1, 2, 4)[header & 3]
                length = int.from_bytes(data[at + 1 : start])
            elif first < 192:
                tag, start, length = header & 0x3F, at + 2, first
            elif first < 255:
                tag, start, length = header & 0x3F, at + 3, (first - 192 << 8) + data[at + 2] + 192
            else:
                tag, start, length = header & 0x3F, at + 6, int.from_bytes(data[at + 2 : at + 6])
            at = start + length
            yield tag, data[start:at]


def _numbers(data: bytes) -> list[int]:
    """Each number follows its length in bits."""
    numbers = []
    at = 0
    while at < len(data):
        start, at = at + 2, at + 2 + (int.from_bytes(data[at : at + 2]) + 7) // 8
        numbers.append(int.from_bytes(data[start:at]))
    return numbers


def _is_valid(document: bytes, signature: bytes, key: bytes) -> bool:
    try:
        version, kind, algorithm, hash_ = signature[:4]
        if version != 4 or key[0] != 4 or kind not in (_BINARY_DOCUMENT, _TEXT_DOCUMENT) or algorithm != key[5]:
            return False
        hashed = 6 + int.from_bytes(signature[4:6])
        unhashed = hashed + 2 + int.from_bytes(signature[hashed : hashed + 2])
        signed = re.sub(rb"\r?\n", b"\r\n", document) if kind == _TEXT_DOCUMENT else document
        signed += signature[:hashed] + b"\4\xff" + hashed.to_bytes(4)
        _verify(algorithm, key[6:], _numbers(signature[unhashed + 2 :]), signed, _HASHES[hash_])
    except (InvalidSignature, *_MALFORMED):
        return False
    return True


def _verify(algorithm: int, key: bytes, signature: list[int], signed: bytes, hash_: hashes.HashAlgorithm) -> None:
    if algorithm in (_RSA, _RSA_SIGN_ONLY):
        modulus, exponent = _numbers(key)
        padded = signature[0].to_bytes((modulus.bit_length() + 7) // 8)
        rsa.RSAPublicNumbers(exponent, modulus).public_key().verify(padded, signed, padding.PKCS1v15(), hash_)
        return
    r, s = signature
    if algorithm == _DSA:
        _verify_dsa(_numbers(key), r, s, hashlib.new(hash_.name, signed).digest())
        return
    curve, point = key[1 : 1 + key[0]], key[3 + key[0] :]
    if algorithm == _ECDSA:
        on_curve = ec.EllipticCurvePublicKey.from_encoded_point(_CURVES[curve.hex()], point)
        on_curve.verify(encode_dss_signature(r, s), signed, ec.ECDSA(hash_))
    elif algorithm == _EDDSA:
        digest = hashlib.new(hash_.name, signed).digest()
        ed25519.Ed25519PublicKey.from_public_bytes(point[1:]).verify(r.to_bytes(32) + s.to_bytes(32), digest)
    else:
        raise InvalidSignature


def _verify_dsa(key: list[int], r: int, s: int, digest: bytes) -> None:
    """FIPS 186-4, section 4.7. Registries still list DSA keys, which `cryptography` is dropping."""
    p, q, g, y = key
    z = int.from_bytes(digest) >> max(len(digest) * 8 - q.bit_length(), 0)
    w = pow(s, -1, q)
    if not (0 < r < q and 0 < s < q) or pow(g, z * w % q, p) * pow(y, r * w % q, p) % p % q != r:
        raise InvalidSignature
