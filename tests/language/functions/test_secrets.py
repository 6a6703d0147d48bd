import base64
import re

import bcrypt
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from language import functions
from language.diagnostics import EngineError
from language.values.model import NOT_NULL, Unknown
from language.values.types import STRING
from tests.support.console import value_of

SECRET = "hunter2 %z("
HOLDERS = [
    "sensitive(s)",
    "[sensitive(s)]",
    "sensitive([s, null])",
    "{ a = sensitive(s) }",
    "sensitive({ (s) = null })",
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_no_error_shows_a_sensitive_argument(holder):
    messages = []
    for name in functions.names():
        for arguments in (
            "@",
            "@, @",
            '@, "a"',
            '"a", @',
            "@, 1",
            "@, 1, 1",
            '"%d", @',
            "{}, @",
            "t, @",
            'tomap({ a = 1 }), "b", @',
        ):
            try:
                value_of(f"{name}({arguments.replace('@', holder)})", applying=False, s=SECRET, t="${1 + a}")
            except EngineError as problem:
                messages.append(str(problem))
    assert len(messages) > 500
    assert [message for message in messages if "hunter2" in message] == []


@pytest.mark.parametrize("call", ["uuid()", "timestamp()", 'bcrypt("a")', "plantimestamp()"])
def test_what_changes_from_run_to_run_is_unknown_until_apply(call):
    assert value_of(call, applying=False) == Unknown(STRING, NOT_NULL)


def test_what_they_give_in_an_apply():
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", value_of("timestamp()"))
    assert value_of("uuid() == uuid()") is False
    assert bcrypt.checkpw("é".encode(), value_of('bcrypt("é", 4)').encode())


@pytest.fixture(scope="module")
def keys():
    return [rsa.generate_private_key(65537, 1024) for _ in range(2)]


def decrypted(ciphertext, key, form=pem.PrivateFormat.PKCS8, encryption=None):
    text = key.private_bytes(pem.Encoding.PEM, form, encryption or pem.NoEncryption()).decode()
    return value_of("rsadecrypt(c, k)", c=base64.b64encode(ciphertext).decode(), k=text)


@pytest.mark.parametrize(
    "form", [pem.PrivateFormat.TraditionalOpenSSL, pem.PrivateFormat.PKCS8, pem.PrivateFormat.OpenSSH]
)
def test_rsadecrypt_reads_each_form_of_key(keys, form):
    assert decrypted(keys[0].public_key().encrypt("pässword".encode(), padding.PKCS1v15()), keys[0], form) == "pässword"


def test_rsadecrypt_refuses_a_wrong_or_locked_key(keys):
    ciphertext = keys[0].public_key().encrypt(b"x", padding.PKCS1v15())
    with pytest.raises(EngineError, match="not made for this key"):
        decrypted(ciphertext, keys[1])
    with pytest.raises(EngineError, match="no passphrase"):
        decrypted(ciphertext, keys[0], encryption=pem.BestAvailableEncryption(b"p"))
