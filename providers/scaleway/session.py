"""The connection to Scaleway, and the answers that many objects share."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from providers.driver.api import Api, segment
from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.link import Link
from providers.driver.operation import Operation
from providers.driver.shared import Shared
from providers.scaleway.ids import bare, locality
from providers.scaleway.settings import real_settings, sandbox_settings

T = TypeVar("T")

K8S = "/k8s/v1/regions"
VPC = "/vpc/v2/regions"
# For an answer that may be as old as the run.
ANY_TIME = float("-inf")


def path_of(product: str, collection: str, identifier: str) -> str:
    """The path of the object with an id such as `fr-par/<uuid>`."""
    return f"{product}/{segment(locality(identifier))}/{collection}/{segment(bare(identifier))}"


def cluster_path(identifier: str) -> str:
    return path_of(K8S, "clusters", identifier)


def pool_path(identifier: str) -> str:
    return path_of(K8S, "pools", identifier)


def when_free(op: Operation, send: Callable[[], T]) -> T:
    """Make a write, waiting for as long as its object is too busy to take it."""
    return op.insist(send, lambda refusal: refusal.body.get("type") == "transient_state")


def _explain(body: Data) -> str:
    def facts(holder: Data, *keys: str) -> str:
        return ", ".join(f"{key.replace('_', ' ')} {holder[key]}" for key in keys if holder.get(key) not in (None, ""))

    lines = [str(body.get("message", "")), str(body.get("help_message") or "")]
    lines.append(facts(body, "resource", "resource_id", "current_state", "reason"))
    for detail in body.get("details") or ():
        if not isinstance(detail, dict):
            continue
        if "argument_name" in detail:
            lines.append(f"{detail['argument_name']}: {detail.get('help_message') or detail.get('reason')}")
        lines.append(facts(detail, "resource", "action", "quota", "current"))
    return ": ".join(filter(None, lines))


class Session:
    def __init__(self, config: Data, link: Link) -> None:
        self.settings = sandbox_settings(config) if link.sandbox else real_settings(config)
        headers = {"X-Auth-Token": self.settings.secret_key}
        self.api = Api(link, "Scaleway", self.settings.api_url, headers, explain=_explain)
        self._shared = Shared()
        # What this run has learnt or planned, by cluster id.
        self.planned_versions: dict[str, str] = {}
        self.emptied_pools: dict[str, set[str]] = {}
        self.started_clusters: set[str] = set()
        self.guarded_clusters: set[str] = set()
        self.acl_lock = threading.Lock()
        self.emptying_lock = threading.Lock()

    def list_all(self, path: str, key: str, **query: str | None) -> list[Data]:
        return list(self.api.numbered_pages(path, key, {**query, "page_size": 100}))

    def named(self, path: str, key: str, name: str, **query: str | None) -> list[Data]:
        """The objects with exactly this name. The API's filter also matches parts of names."""
        return [each for each in self.list_all(path, key, name=name, **query) if each["name"] == name]

    def cluster(self, identifier: str, since: float | None = None) -> Data | None:
        """A cluster as it is now, or as any request since `since` found it."""
        fresh = time.monotonic() if since is None else since
        return self._shared.get(("cluster", identifier), lambda: self.api.find(cluster_path(identifier)), fresh)

    def pools(self, cluster_id: str, since: float | None = None) -> dict[str, Data]:
        """A cluster's pools by their bare ids. One request serves all who wait for one of them."""

        def fetch() -> dict[str, Data]:
            try:
                listed = self.list_all(f"{cluster_path(cluster_id)}/pools", "pools", order_by="created_at_asc")
            except ApiError as refusal:
                if refusal.body.get("type") != "not_found":
                    raise
                return {}
            return {each["id"]: each for each in listed}

        return self._shared.get(("pools", cluster_id), fetch, time.monotonic() if since is None else since)

    def versions(self, region: str) -> list[Data]:
        """The Kubernetes versions on offer, newest first."""
        return list(
            self._shared.get(("versions", region), lambda: self.api.get(f"{K8S}/{region}/versions"))["versions"]
        )

    def server_types(self, zone: str) -> dict[str, Data]:
        """The Instance types that a zone sells, by names such as DEV1-M. Empty if they can't be listed."""

        def fetch() -> dict[str, Data]:
            path = f"/instance/v1/zones/{zone}/products/servers"
            try:
                return dict(self.api.numbered_pages(path, "servers", {"per_page": 100}))
            except ApiError:
                return {}

        return self._shared.get(("servers", zone), fetch)

    def srn(self, product: str, kind: str, reply: Data, key: str = "id") -> str:
        """An object's Scaleway Resource Name, which is "" if its region or the platform's domain is not told."""
        if reply.get("srn") or not reply.get("region"):
            return str(reply.get("srn") or "")
        domain = self._shared.get("domain", self._domain)
        return domain and f"srn://{product}.{domain}/regions/{reply['region']}/{kind}/{reply[key]}"

    def _domain(self) -> str:
        try:
            return str(self.api.get("/metadata").get("domain") or "")
        except ApiError:
            return ""


def act(session: Session, op: Operation, path: str, action: str, key: str, body: Data) -> None:
    """POST an action exactly once. It has arrived when the object's `key` is the one in `body`."""

    def effect() -> Data | None:
        found = session.api.get(path)
        return found if found[key] == body[key] else None

    op.once(lambda: when_free(op, lambda: session.api.post(f"{path}/{action}", body)), effect)
