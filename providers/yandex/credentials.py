"""IAM tokens: given, exchanged for a key or an OAuth token, or taken from a VM's metadata service."""

from __future__ import annotations

import os
import threading
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable

import msgspec
from msgspec import Struct

from language.diagnostics import error
from providers.driver.api import Api
from providers.driver.environment import text_or_file
from providers.driver.errors import missing_credentials
from providers.driver.fields import Data
from providers.driver.protobuf import unix_time

_AUDIENCE = "https://iam.api.cloud.yandex.net/iam/v1/tokens"
_JWT_SECONDS = 3600
_RENEWAL_MARGIN = 300


class _Key(Struct):
    id: str
    service_account_id: str
    private_key: str


class Tokens:
    """`iam` gives the API that exchanges credentials, if that is needed."""

    def __init__(self, key: str | None, token: str | None, iam: Callable[[], Api]) -> None:
        self._key = key
        self._given = token
        self._iam = iam
        self._lock = threading.Lock()
        self._token, self._expires_at = self._obtain()

    def headers(self) -> dict[str, str]:
        with self._lock:
            if time.time() > self._expires_at - _RENEWAL_MARGIN:
                self._token, self._expires_at = self._obtain()
            return {"Authorization": f"Bearer {self._token}"}

    def _obtain(self) -> tuple[str, float]:
        """A token, and the Unix time when it expires."""
        if self._key:
            proof = {"jwt": _signed(self._key)}
        elif not self._given:
            return _from_metadata_service()
        elif self._given.startswith("t1.") and self._given.count(".") == 2:
            return self._given, float("inf")
        else:
            proof = {"yandexPassportOauthToken": self._given}
        reply = self._iam().post("/iam/v1/tokens", proof, idempotent=True)
        return str(reply.get("iamToken")), unix_time(reply.get("expiresAt", "")) or time.time() + _JWT_SECONDS


def _signed(key_text: str) -> str:
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = msgspec.json.decode(text_or_file(key_text), type=_Key)
        # A line of warning comes before the PEM block.
        private = load_pem_private_key(key.private_key[key.private_key.index("-----BEGIN") :].encode(), None)
    except (ValueError, TypeError):
        private = None
    if not isinstance(private, rsa.RSAPrivateKey):
        detail = '"service_account_key_file", or YC_SERVICE_ACCOUNT_KEY_FILE, is neither a key nor the path of one.'
        raise error("Invalid Yandex Cloud credentials", detail)
    now = int(time.time())
    header: Data = {"typ": "JWT", "alg": "PS256", "kid": key.id}
    claims: Data = {"iss": key.service_account_id, "aud": _AUDIENCE, "iat": now, "exp": now + _JWT_SECONDS}
    message = b".".join(_encoded(msgspec.json.encode(part)) for part in (header, claims))
    signature = private.sign(message, padding.PSS(padding.MGF1(SHA256()), padding.PSS.DIGEST_LENGTH), SHA256())
    return (message + b"." + _encoded(signature)).decode()


def _encoded(data: bytes) -> bytes:
    return urlsafe_b64encode(data).rstrip(b"=")


def _from_metadata_service() -> tuple[str, float]:
    import httpx

    address = os.environ.get("YC_METADATA_ADDR") or "169.254.169.254"
    url = f"http://{address}/computeMetadata/v1/instance/service-accounts/default/token"
    try:
        reply = httpx.get(url, headers={"Metadata-Flavor": "Google"}, timeout=1, trust_env=False).json()
        return reply["access_token"], time.time() + reply["expires_in"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        raise missing_credentials("Yandex Cloud", "set YC_SERVICE_ACCOUNT_KEY_FILE or YC_TOKEN") from None
