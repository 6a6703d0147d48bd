"""The provider block, and signing in."""

from __future__ import annotations

import os
import re

from language.diagnostics import error
from language.values.types import BOOL, STRING
from providers.driver.api import Api
from providers.driver.environment import switch
from providers.driver.errors import missing_credentials
from providers.driver.fields import STRING_MAP, Data, Fields, optional
from providers.driver.link import Link

FIELDS: Fields = {
    "endpoint": optional(STRING, "Portainer's URL. It must be set here or in the environment."),
    "api_key": optional(STRING, "An access token.", sensitive=True),
    "api_user": optional(STRING, "A user to sign in as, in place of `api_key`.", sensitive=True),
    "api_password": optional(STRING, "That user's password.", sensitive=True),
    "skip_ssl_verify": optional(BOOL, "Whether to accept any certificate."),
    "custom_headers": optional(STRING_MAP, "Headers for every request. They override all others.", sensitive=True),
}
_VARIABLES = {
    "endpoint": "PORTAINER_ENDPOINT",
    "api_key": "PORTAINER_API_KEY",
    "api_user": "PORTAINER_USER",
    "api_password": "PORTAINER_PASSWORD",
}
HOW_TO_SIGN_IN = "set PORTAINER_ENDPOINT and PORTAINER_API_KEY, or endpoint and api_key in the provider block"


def connect(config: Data, link: Link) -> Api:
    if link.sandbox:
        return Api(link, "Portainer", "http://portainer/api", {"X-API-Key": "sandbox"}, explain=_explain)
    endpoint, key, user, password = (config[name] or os.environ.get(each) for name, each in _VARIABLES.items())
    if not endpoint:
        raise missing_credentials("Portainer", HOW_TO_SIGN_IN)
    if not re.match("https?://[^/]", endpoint):
        raise error("Invalid Portainer endpoint", "It must be a URL that starts with http:// or https://.")
    if bool(user) != bool(password) or (key and user):
        detail = "Set api_key, or else both api_user and api_password. Their environment variables count too."
        raise error("Conflicting Portainer credentials", detail)
    unverified = switch(config["skip_ssl_verify"], "PORTAINER_SKIP_SSL_VERIFY")
    url = re.sub("(?<!/)/api$", "", endpoint.rstrip("/")) + "/api"
    custom = {name.title(): value or "" for name, value in (config["custom_headers"] or {}).items()}

    def api(headers: dict[str, str]) -> Api:
        return Api(link, "Portainer", url, headers | custom, explain=_explain, verify=not unverified)

    if user:
        reply = api({}).post("/auth", {"Username": user, "Password": password}, idempotent=True)
        return api({"Authorization": f"Bearer {reply.get('jwt')}"})
    return api({"X-Api-Key": key} if key else {})


def _explain(body: Data) -> str:
    return ": ".join(dict.fromkeys(str(body[key]) for key in ("message", "details") if body.get(key)))
