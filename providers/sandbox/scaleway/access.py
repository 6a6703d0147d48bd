"""Who may reach a cluster's API server: its ACL, and its kubeconfig."""

from __future__ import annotations

from base64 import b64encode
from functools import cache
from hashlib import sha256
from uuid import uuid4

import msgspec

from providers.sandbox.cloud import BadField, Request, Routes, World
from providers.sandbox.scaleway import api
from providers.sandbox.scaleway.api import ACL, CLUSTER
from providers.sandbox.scaleway.networks import cidr
from providers.sandbox.shapes import conform
from providers.sandbox.store import Json, Record

ROUTES = Routes("/k8s/v1/regions/{region}/clusters/{id}")
_RULES = {"acls": [{"ip": cidr, "scaleway_ranges": bool, "description": str}]}
_EVERYONE = "0.0.0.0/0"
_KUBECONFIG = """\
apiVersion: v1
clusters:
- name: {name}
  cluster:
    certificate-authority-data: {authority}
    server: {server}
contexts:
- name: {context}
  context:
    cluster: {name}
    user: {user}
current-context: {context}
kind: Config
preferences: {{}}
users:
- name: {user}
  user:
    token: {token}
"""


@ROUTES.on("GET", "/acls")
def _list_rules(world: World, request: Request, region: str, id: str) -> Json:
    (acl,) = world.store.find(ACL, id=api.fetch(world, CLUSTER, region, id).id)
    return api.page(request, "rules", acl.body["rules"])


@ROUTES.on("PUT", "/acls")
def _set_rules(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch_to_change(world, CLUSTER, region, id)
    rules = conform(_RULES, request.body).get("acls", [])
    if any(("ip" in rule) == rule.get("scaleway_ranges", False) for rule in rules):
        raise BadField("acls", "a rule needs exactly one of ip and scaleway_ranges")
    ranges = sum("ip" not in rule for rule in rules)
    if ranges > 1:
        raise BadField("acls", "only one rule may have scaleway_ranges")
    # Destroying the resource leaves these two rules, so they count as no ACL.
    is_open = ranges == 1 and [rule["ip"] for rule in rules if "ip" in rule] == [_EVERYONE]
    return {"rules": _store_rules(world, cluster, rules, listed=not is_open)}


@ROUTES.on("GET", "/kubeconfig")
def _kubeconfig(world: World, request: Request, region: str, id: str) -> Json:
    cluster = api.fetch(world, CLUSTER, region, id)
    names = {"name": cluster.name, "context": f"admin@{cluster.name}", "user": f"{cluster.name}-admin"}
    text = world.kubeconfig or _KUBECONFIG.format(
        **{key: msgspec.json.encode(name).decode() for key, name in names.items()},
        authority=_authority(),
        server=cluster.body["cluster_url"],
        token="sandbox" + sha256(id.encode()).hexdigest()[:48],
    )
    content = b64encode(text.encode()).decode()
    return {"name": "kubeconfig", "content_type": "application/octet-stream", "content": content}


def open_up(world: World, cluster: Record) -> None:
    """Give a cluster the rule that it starts with."""
    _store_rules(world, cluster, [{"ip": _EVERYONE, "description": "Automatically generated"}], listed=False)


def _store_rules(world: World, cluster: Record, rules: list[Json], listed: bool) -> list[Json]:
    stored = [
        {"id": str(uuid4()), "region": "", "description": rule.get("description", "")}
        | ({"ip": rule["ip"]} if "ip" in rule else {"scaleway_ranges": True})
        for rule in rules
    ]
    # The real API doesn't keep the order either.
    shuffled = sorted(stored, key=lambda rule: str(rule["id"]))
    world.store.put(Record(ACL, cluster.id, cluster.name, body={"rules": shuffled}, listed=listed))
    return stored


@cache
def _authority() -> str:
    """PEM in form only, so that no client can trust a server by it."""
    body = b64encode(b"The sandbox has no certificate authority.")
    return b64encode(b"-----BEGIN CERTIFICATE-----\n" + body + b"\n-----END CERTIFICATE-----\n").decode()
