"""Bearer tokens, from whichever credentials the settings name."""

from __future__ import annotations

import json
import threading
import warnings
from typing import Any

import google.auth
from google.auth import identity_pool, impersonated_credentials
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError
from google.auth.transport.requests import Request
from google.oauth2.credentials import Credentials

from language.diagnostics import error
from providers.driver.environment import text_or_file
from providers.driver.errors import missing_credentials
from providers.driver.fields import Data

_SCOPES = [f"https://www.googleapis.com/auth/{name}" for name in ("cloud-platform", "userinfo.email")]


class Tokens:
    def __init__(self, settings: Data) -> None:
        self._lock = threading.Lock()
        self._request = Request()
        with warnings.catch_warnings():
            # google-auth warns of keys from other people. These are the user's own.
            warnings.simplefilter("ignore")
            self._credentials = _credentials(settings, self._request)

    def current(self) -> str:
        with self._lock:
            if not self._credentials.valid:
                try:
                    self._credentials.refresh(self._request)
                except (GoogleAuthError, ValueError) as cause:
                    raise error("Cannot get a token from Google", str(cause.args[0])) from None
            return str(self._credentials.token)


class _GivenToken(identity_pool.SubjectTokenSupplier):
    def __init__(self, token: str) -> None:
        self._token = token

    def get_subject_token(self, context: Any, request: Any) -> str:
        return self._token


def _credentials(settings: Data, request: Request) -> Any:
    scopes = settings["scopes"] or _SCOPES
    domain = settings["universe_domain"] or "googleapis.com"
    service = settings["iam_credentials_custom_endpoint"] or f"https://iamcredentials.{domain}/v1/"

    def token_url(account: str) -> str:
        return f"{service}projects/-/serviceAccounts/{account}:generateAccessToken"

    if external := settings["external_credentials"]:
        return identity_pool.Credentials(
            audience=external["audience"],
            subject_token_type="urn:ietf:params:oauth:token-type:jwt",
            subject_token_supplier=_GivenToken(external["identity_token"]),
            service_account_impersonation_url=token_url(external["service_account_email"]),
            scopes=scopes,
            universe_domain=domain,
        )
    own = _own_credentials(settings, scopes, request)
    if account := settings["impersonate_service_account"]:
        delegates = settings["impersonate_service_account_delegates"]
        return impersonated_credentials.Credentials(
            own, account, scopes, delegates, iam_endpoint_override=token_url(account)
        )
    return own


def _own_credentials(settings: Data, scopes: list[str], request: Request) -> Any:
    if settings["access_token"]:
        return Credentials(text_or_file(settings["access_token"]).strip())
    if settings["credentials"]:
        try:
            key = json.loads(text_or_file(settings["credentials"]))
            return google.auth.load_credentials_from_dict(key, scopes, request=request)[0]
        except (GoogleAuthError, ValueError, TypeError):
            # The cause may quote the key.
            detail = '"credentials", or GOOGLE_CREDENTIALS, is neither a usable key nor the path of one.'
            raise error("Invalid Google credentials", detail) from None
    try:
        return google.auth.default(scopes, request)[0]
    except DefaultCredentialsError as cause:
        if isinstance(cause.__cause__, UnicodeDecodeError | json.JSONDecodeError):
            detail = f"{cause.args[0]} It must be UTF-8, with no byte-order mark."
            raise error("Invalid Google credentials", detail) from None
        how = (
            'set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN, or run "gcloud auth application-default login" '
            f"({str(cause.args[0]).partition('. ')[0].rstrip('.')})"
        )
        raise missing_credentials("Google", how) from None
