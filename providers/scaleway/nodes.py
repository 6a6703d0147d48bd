"""A pool's nodes, with their private addresses."""

from __future__ import annotations

from os.path import commonprefix

from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.mapping import from_api
from providers.driver.operation import Operation
from providers.scaleway.ids import bare, locality, within
from providers.scaleway.pool_fields import NODE
from providers.scaleway.session import ANY_TIME, Session, cluster_path


def read_nodes(session: Session, op: Operation, cluster_id: str) -> list[Data]:
    path = f"{cluster_path(cluster_id)}/nodes"
    nodes = session.list_all(path, "nodes", pool_id=bare(op.id), order_by="created_at_asc")
    try:
        addresses = _addresses(session, cluster_id, [each["name"] for each in nodes])
    except ApiError as refusal:
        op.warn("Nodes' private addresses not read", refusal.diagnostics[0].detail)
        addresses = {each["name"]: each["private_ips"] for each in op.prior.get("nodes") or ()}
    return [
        from_api(NODE, each) | {"srn": session.srn("k8s", "nodes", each), "private_ips": addresses.get(each["name"])}
        for each in nodes
    ]


def _addresses(session: Session, cluster_id: str, names: list[str]) -> dict[str, list[Data]]:
    """By node name. IPAM matches parts of names, so one request serves a whole pool."""
    # Only its project is needed, which never changes.
    if not names or not (cluster := session.cluster(cluster_id, ANY_TIME)):
        return {}
    region = locality(cluster_id)
    stem = commonprefix(names)  # noqa: RUF071
    query = {"resource_name": stem, "project_id": cluster["project_id"], "order_by": "created_at_desc"}
    found: dict[str, list[Data]] = {}
    for each in session.list_all(f"/ipam/v1/regions/{region}/ips", "ips", **query):
        address = {"id": within(region, each["id"]), "address": each["address"].partition("/")[0]}
        found.setdefault((each.get("resource") or {}).get("name", ""), []).append(address)
    return found
