"""The provider block, and the way to Yandex's services."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cached_property
from itertools import count

from language.diagnostics import error
from language.values.types import BOOL, NUMBER, STRING
from providers.driver.api import Api, Headers, segment
from providers.driver.environment import switch
from providers.driver.fields import Data, Fields, optional
from providers.driver.link import Link
from providers.driver.operation import Operation
from providers.driver.protobuf import await_operation
from providers.yandex.credentials import Tokens

_CLOUD = "Yandex Cloud"
_DISCOVERY = "api.cloud.yandex.net:443"
_HOSTS = {
    "managed-kubernetes": "mks.api.cloud.yandex.net",
    "operation": "operation.api.cloud.yandex.net",
    "iam": "iam.api.cloud.yandex.net",
}
_UNSEEN_POLLS = 3

FIELDS: Fields = {
    "token": optional(STRING, "An IAM or OAuth token.", sensitive=True, conflicts=("service_account_key_file",)),
    "service_account_key_file": optional(STRING, "A key's JSON, or the path of a file that holds it.", sensitive=True),
    "folder_id": optional(STRING, "The folder in which names are looked up."),
    "endpoint": optional(STRING, "The host and port of service discovery, for another installation."),
    "plaintext": optional(BOOL, "Whether to use no TLS."),
    "insecure": optional(BOOL, "Whether to accept any certificate."),
    # These have no bearing on node groups, or on how the driver retries.
    **{name: optional(STRING) for name in ("cloud_id", "organization_id", "zone", "region_id", "profile")},
    **{f"{name}_endpoint": optional(STRING) for name in ("storage", "ymq", "yq", "datalens")},
    **{name: optional(STRING) for name in ("storage_access_key", "ymq_access_key", "shared_credentials_file")},
    **{name: optional(STRING, sensitive=True) for name in ("storage_secret_key", "ymq_secret_key")},
    "max_retries": optional(NUMBER),
}


class Session:
    def __init__(self, config: Data, link: Link) -> None:
        self._config = config
        self._link = link
        self.folder_id = self._text("folder_id") or ("sandbox" if link.sandbox else None)
        headers: Headers | Callable[[], Headers] = {"Authorization": "Bearer sandbox"}
        if not link.sandbox:
            key, token = self._text("service_account_key_file"), self._text("token")
            headers = Tokens(key, token, lambda: self._api(self._hosts["iam"])).headers
        self.kubernetes = self._api(self._hosts["managed-kubernetes"] + "/managed-kubernetes/v1", headers)
        self._operations = self._api(self._hosts["operation"], headers)

    def follow(self, op: Operation, operation: Data) -> None:
        """Wait for an operation, which may not be found at first."""
        path, polls = f"/operations/{segment(operation.get('id', ''))}", count()

        def look() -> Data | None:
            return (self._operations.find if next(polls) < _UNSEEN_POLLS else self._operations.get)(path)

        await_operation(op, _CLOUD, operation, look, lambda failure: str(failure.get("message", "")))

    @cached_property
    def _hosts(self) -> dict[str, str]:
        endpoint = self._text("endpoint") or _DISCOVERY
        if self._link.sandbox or endpoint == _DISCOVERY:
            return _HOSTS
        if "/" in endpoint:
            raise error("Invalid Yandex Cloud endpoint", f'It is a host and port, such as "{_DISCOVERY}".')
        hosts = {each["id"]: each["address"] for each in self._api(endpoint).token_pages("/endpoints", "endpoints")}
        if missing := [service for service in _HOSTS if service not in hosts]:
            raise error("Invalid Yandex Cloud endpoint", f'{endpoint} knows no service "{missing[0]}".')
        return hosts

    def _api(self, address: str, headers: Headers | Callable[[], Headers] | None = None) -> Api:
        url = f"{'http' if self._switch('plaintext') else 'https'}://{address}"
        return Api(self._link, _CLOUD, url, headers, retry_if=_retry_if, verify=not self._switch("insecure"))

    def _text(self, name: str) -> str | None:
        return self._config[name] or os.environ.get(f"YC_{name.upper()}")

    def _switch(self, name: str) -> bool:
        return switch(self._config[name], f"YC_{name.upper()}")


def _retry_if(status: int, body: Data) -> bool:
    """A limit on the rate of requests or operations passes. One on what may exist doesn't."""
    text = str(body)
    return status == 429 and (not re.search("(?i)quota", text) or bool(re.search("(?i)rate|operations", text)))
