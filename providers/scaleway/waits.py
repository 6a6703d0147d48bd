"""Waiting for clusters and pools. All who wait on one cluster share their requests."""

from __future__ import annotations

from collections.abc import Collection

from language.diagnostics import error
from providers.driver.fields import Data
from providers.driver.operation import Operation
from providers.scaleway.ids import bare, locality, within
from providers.scaleway.session import Session, pool_path

_BUSY_CLUSTER = ("creating", "updating", "deleting")
_BUSY_POOL = ("scaling", "upgrading", "deleting")


def cluster_unless(session: Session, op: Operation, cluster_id: str, busy: Collection[str]) -> Data | None:
    """A cluster once its status is not one of `busy`, or None once it is gone."""
    for since in op.polls(f"cluster {cluster_id}"):
        cluster = session.cluster(cluster_id, since)
        if not cluster or cluster["status"] not in busy:
            break
        op.status(cluster["status"] if op.state["id"] == cluster_id else f"cluster {cluster['status']}")
    if cluster and cluster["status"] != "creating":
        session.started_clusters.add(cluster_id)
    return cluster if cluster and cluster["status"] != "deleted" else None


def cluster_at_rest(session: Session, op: Operation, cluster_id: str) -> Data | None:
    """`pool_required` is at rest: a new cluster stays so until the pool that depends on it exists."""
    return cluster_unless(session, op, cluster_id, _BUSY_CLUSTER)


def existing(cluster: Data | None, cluster_id: str) -> Data:
    if not cluster:
        raise error("Cluster not found", f"There is no cluster {cluster_id}.")
    return cluster


def wait_for_cluster(session: Session, op: Operation, cluster_id: str) -> Data:
    return existing(cluster_at_rest(session, op, cluster_id), cluster_id)


def wait_for_pools(session: Session, op: Operation, cluster_id: str) -> None:
    """Wait for a cluster, and then until none of its pools is busy."""
    wait_for_cluster(session, op, cluster_id)
    for since in op.polls(f"the pools of cluster {cluster_id}"):
        busy = [each for each in session.pools(cluster_id, since).values() if each["status"] in _BUSY_POOL]
        if not busy:
            return
        op.status(f"pools {busy[0]['status']}")


def pool_unless(session: Session, op: Operation, busy: Collection[str]) -> Data | None:
    """The operation's pool once its status is not one of `busy`, or None once it is gone."""
    pool: Data | None = None
    for since in op.polls(f"pool {op.id}"):
        # A listing may miss a pool while its pages shift, so only the pool's own 404 means that it is gone.
        listed = pool and session.pools(within(locality(op.id), pool["cluster_id"]), since).get(bare(op.id))
        pool = listed or session.api.find(pool_path(op.id))
        if not pool or pool["status"] not in busy:
            break
        op.status(pool["status"])
    return pool if pool and pool["status"] != "deleted" else None


def pool_at_rest(session: Session, op: Operation) -> Data | None:
    return pool_unless(session, op, _BUSY_POOL)


def wait_for_pool(session: Session, op: Operation) -> None:
    pool = pool_at_rest(session, op)
    if not pool:
        raise error("Pool not found", f"Pool {op.id} was deleted during its {op.action}.")
    if pool["status"] != "ready":
        reason = f" Scaleway says: {pool['error_message']}" if pool.get("error_message") else ""
        raise error("Pool not ready", f'Pool {op.id} has the status "{pool["status"]}".{reason}')
