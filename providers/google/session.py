"""A configured provider: its defaults, and its way to each API."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from language.diagnostics import error
from language.durations import seconds
from providers.driver.api import Api, segment
from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.link import Link
from providers.driver.operation import Operation
from providers.driver.protobuf import await_operation
from providers.google.settings import with_environment

TPU, ON_PREM = "tpu_v2", "gkeonprem"
_SERVICES = {TPU: ("Cloud TPU", "https://tpu.{}/v2alpha1/"), ON_PREM: ("GKE on-prem", "https://gkeonprem.{}/v1/")}


class Session:
    def __init__(self, config: Data, link: Link) -> None:
        self.settings = with_environment(config)
        self._link = link
        self._token: Callable[[], str] = lambda: "sandbox"
        if link.sandbox:
            self.settings |= dict.fromkeys(f"{service}_custom_endpoint" for service in _SERVICES)
            self.settings["project"] = self.settings["project"] or "sandbox"
        else:
            from providers.google.credentials import Tokens

            self._token = Tokens(self.settings).current

    def default(self, name: str) -> str:
        """The provider's project or zone, for an object that has none of its own."""
        if not self.settings.get(name):
            detail = f'Set "{name}" here or in the provider block, or set GOOGLE_{name.upper()}.'
            raise error(f"No {name}", detail, path=(name,))
        return str(self.settings[name])

    def api(self, service: str, name: str) -> Api:
        """The API for calls about the resource with this full name."""
        title, url = _SERVICES[service]
        url = self.settings[f"{service}_custom_endpoint"] or url.format(
            self.settings["universe_domain"] or "googleapis.com"
        )
        return Api(
            self._link,
            title,
            url,
            partial(self._headers, name.split("/")[1]),
            explain=lambda body: explain(body["error"]) if isinstance(body.get("error"), dict) else "",
            retry_if=_retry_if,
            timeout=seconds(self.settings["request_timeout"] or "") or 120.0,
        )

    def _headers(self, project: str) -> dict[str, str]:
        settings = self.settings
        headers = {
            "Authorization": f"Bearer {self._token()}",
            "X-Goog-User-Project": settings["user_project_override"] and (settings["billing_project"] or project),
            "X-Goog-Request-Reason": settings["request_reason"],
        }
        return {name: value for name, value in headers.items() if value}


def path_of(name: str) -> str:
    return "/".join(map(segment, name.split("/")))


def follow(op: Operation, api: Api, operation: Data) -> None:
    """Wait for an operation, which may not be found at first."""
    await_operation(op, api.name, operation, lambda: api.find(path_of(operation.get("name", ""))), explain)


def status_name(refusal: ApiError) -> str:
    """Such as "ABORTED", which an HTTP status alone doesn't tell."""
    found = refusal.body.get("error")
    return str(found.get("status", "")) if isinstance(found, dict) else ""


def explain(status: Data) -> str:
    """An error's message, with the fields and the preflight checks that its details blame."""
    lines = [str(status.get("message", ""))]
    for detail in status.get("details") or ():
        faults = [(each.get("field"), each.get("description")) for each in detail.get("fieldViolations", ())]
        checks = detail.get("validationCheck", {}).get("status", {}).get("result", ())
        faults += [(each.get("description"), each.get("details") or each.get("reason")) for each in checks]
        lines += [f"  {subject}: {fault}" for subject, fault in faults if str(fault) not in lines[0]]
    return "\n".join(lines)


def _retry_if(status: int, body: Data) -> bool:
    """A limit on the rate of requests passes. One on what may exist doesn't, nor does a lack of capacity."""
    text = str(body)
    rate_limited = bool(re.search("(?i)per minute|rate.?limit|CONCURRENT_OPERATIONS_QUOTA_EXCEEDED", text))
    if status == 429:
        return rate_limited or not re.search("(?i)quota limit|QuotaFailure|capacity|stockout", text)
    return (
        (status == 403 and rate_limited)
        or (status == 409 and "operationInProgress" in text)
        or (status == 400 and "resourceNotReady" in text and "networks" in text)
    )
