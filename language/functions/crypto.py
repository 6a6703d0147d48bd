"""UUIDs, password hashes and RSA."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from uuid import NAMESPACE_DNS, NAMESPACE_OID, NAMESPACE_URL, NAMESPACE_X500, UUID, uuid5

from language.functions.arguments import whole
from language.functions.catalog import builtin
from language.functions.encodings import decoded_text, from_base64
from language.functions.framework import ArgumentError, Environment, failure
from language.stamps import new_uuid
from language.values.model import Unknown, Value
from language.values.numbers import Number
from language.values.types import NUMBER, STRING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateNumbers

_NAMESPACES = {"dns": NAMESPACE_DNS, "url": NAMESPACE_URL, "oid": NAMESPACE_OID, "x500": NAMESPACE_X500}
_HYPHENATED = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_UUID_FORMS = f"([0-9a-f]{{32}})|(?:urn:uuid:)?({_HYPHENATED})|[ -~]({_HYPHENATED})[ -~]"
_DEFAULT_COST, _LEAST_COST, _MOST_COST = 10, 4, 31
_LONGEST_PASSWORD = 72


@builtin(returns=STRING, uses_environment=True)
def uuid(environment: Environment) -> Value:
    return new_uuid() if environment.applying else Unknown(STRING)


@builtin(STRING, STRING, returns=STRING)
def uuidv5(namespace: str, name: str) -> str:
    if namespace in _NAMESPACES:
        return str(uuid5(_NAMESPACES[namespace], name))
    written = re.fullmatch(_UUID_FORMS, namespace, re.IGNORECASE | re.ASCII)
    if not written:
        raise ArgumentError(0, 'it must be "dns", "url", "oid", "x500" or a UUID')
    return str(uuid5(UUID("".join(written.groups(""))), name))


@builtin(STRING, variadic=NUMBER, returns=STRING, uses_environment=True)
def bcrypt(environment: Environment, password: str, *cost: Number) -> Value:
    if not environment.applying:
        return Unknown(STRING)
    from bcrypt import gensalt, hashpw

    if len(cost) > 1:
        raise failure("It takes at most two arguments.")
    rounds = whole(cost[0], 1) if cost else _DEFAULT_COST
    if rounds > _MOST_COST:
        raise ArgumentError(1, f"it must not be greater than {_MOST_COST}")
    if len(password.encode()) > _LONGEST_PASSWORD:
        raise ArgumentError(0, f"it must not be longer than {_LONGEST_PASSWORD} bytes")
    return hashpw(password.encode(), gensalt(rounds if rounds >= _LEAST_COST else _DEFAULT_COST, b"2a")).decode()


@builtin(STRING, STRING, returns=STRING)
def rsadecrypt(ciphertext: str, private_key: str) -> str:
    data = from_base64(ciphertext)
    key = _rsa_key(private_key.encode())
    modulus = key.public_numbers.n
    size = (modulus.bit_length() + 7) // 8
    number = int.from_bytes(data)
    # Not the library's `decrypt`: OpenSSL answers a wrong key with random bytes, where this must fail.
    padded = pow(number, key.d, modulus).to_bytes(size) if number < modulus and len(data) <= size else b""
    message = re.fullmatch(rb"\x00\x02[^\x00]{8,}\x00(.*)", padded, re.DOTALL)
    if not message:
        raise failure("The ciphertext was not made for this key with PKCS #1 v1.5 padding.")
    return decoded_text(message[1])


def _rsa_key(text: bytes) -> RSAPrivateNumbers:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_ssh_private_key

    try:
        key = load_ssh_private_key(text, None) if b"BEGIN OPENSSH" in text else load_pem_private_key(text, None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ArgumentError(1, "it must be a private key in PEM form, with no passphrase") from None
    if not isinstance(key, RSAPrivateKey):
        raise ArgumentError(1, "it must be an RSA key")
    return key.private_numbers()
