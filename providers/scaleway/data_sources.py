"""The data sources: a cluster, a pool, and a Kubernetes version."""

from __future__ import annotations

from language.diagnostics import error
from language.values.model import UNKNOWN
from language.values.types import NUMBER, STRING
from providers.driver.api import segment
from providers.driver.checks import is_uuid
from providers.driver.fields import STRINGS, Data, computed, optional, read_only, required
from providers.driver.mapping import from_api
from providers.driver.model import DataSource
from providers.driver.operation import Operation
from providers.scaleway import common, ids
from providers.scaleway.cluster import Cluster
from providers.scaleway.pool import Pool
from providers.scaleway.session import K8S, Session, cluster_path
from providers.scaleway.versions import minor_of, offer

_REGION = optional(STRING, "Without it, the one in the id, or else the provider's.", computed=True, check=ids.is_region)
_VERSION = {
    "name": required(STRING, "A version x.y.z, or `latest`. The result has the version that was found."),
    "region": common.REGION,
    "major_minor_only": computed(STRING, "The version as x.y.", api=None),
    "available_cnis": computed(STRINGS, "Its network plugins."),
    "available_container_runtimes": computed(STRINGS, "Its container runtimes."),
    "available_feature_gates": computed(STRINGS, "Its feature gates."),
    "srn": common.SRN,
}


def _region(session: Session, op: Operation, identifier: str | None) -> str:
    return op.state["region"] or ids.region_of(ids.locality(identifier or "")) or session.settings.region


def _only(found: list[Data], what: str, region: str) -> str:
    if len(found) != 1:
        count = f"{len(found)} {what}s have" if found else f"No {what} has"
        raise error(f"No single {what} found", f"{count} this name in {region}.", path=("name",))
    return ids.within(region, found[0]["id"])


def _read(kind: common.ScalewayResource, op: Operation, argument: str, identifier: str) -> Data:
    op.state["id"] = identifier
    if (found := kind.read(op)) is None:
        raise error("Object not found", f"There is no {kind.name} {identifier}.", path=(argument,))
    return found | {argument: identifier}


class ClusterSource(DataSource[Session]):
    """An existing cluster, by id or by name."""

    name = "scaleway_k8s_cluster"
    fields = read_only(Cluster.fields, without=("delete_additional_resources",)) | {
        "cluster_id": optional(STRING, "Its id.", computed=True, check=ids.is_id, exactly_one=("cluster_id", "name")),
        "name": optional(STRING, "Its name.", computed=True, exactly_one=("cluster_id", "name")),
        "region": _REGION,
        "project_id": optional(STRING, "Look for the name in this project only.", computed=True, check=is_uuid),
    }

    def read(self, op: Operation) -> Data:
        identifier = op.state["cluster_id"]
        region = _region(self.session, op, identifier)
        if not identifier:
            path, project = f"{K8S}/{region}/clusters", op.state["project_id"] or None
            identifier = _only(
                self.session.named(path, "clusters", op.state["name"], project_id=project), "cluster", region
            )
        return _read(Cluster(lambda: self.session), op, "cluster_id", ids.within(region, identifier))


class PoolSource(DataSource[Session]):
    """An existing pool, by id, or by its name in a cluster."""

    name = "scaleway_k8s_pool"
    fields = read_only(Pool.fields) | {
        "pool_id": optional(STRING, "Its id.", computed=True, check=ids.is_id, exactly_one=("pool_id", "name")),
        "name": optional(STRING, "Its name, beside `cluster_id`.", computed=True, exactly_one=("pool_id", "name")),
        "cluster_id": optional(STRING, "Its cluster.", computed=True, check=ids.is_id, conflicts=("pool_id",)),
        "region": _REGION,
        "size": optional(NUMBER, "How many nodes it has.", computed=True),
    }

    def validate(self, config: Data) -> None:
        if config["name"] not in (None, UNKNOWN) and config["cluster_id"] is None:
            raise error("Missing argument", 'To find a pool by "name", set "cluster_id" too.', path=("name",))

    def read(self, op: Operation) -> Data:
        identifier = op.state["pool_id"]
        region = _region(self.session, op, identifier or op.state["cluster_id"])
        if not identifier:
            path = f"{cluster_path(ids.within(region, op.state['cluster_id'] or ''))}/pools"
            identifier = _only(self.session.named(path, "pools", op.state["name"]), "pool", region)
        return _read(Pool(lambda: self.session), op, "pool_id", ids.within(region, identifier))


class VersionSource(DataSource[Session]):
    """A Kubernetes version that Scaleway offers."""

    name = "scaleway_k8s_version"
    fields = _VERSION

    def read(self, op: Operation) -> Data:
        session, name = self.session, op.state["name"]
        region = op.state["region"] or session.settings.region
        if name == "latest":
            version = session.versions(region)[0]
        else:
            version = session.api.find(f"{K8S}/{region}/versions/{segment(name)}") or offer(
                session, region, name, "name"
            )
        return from_api(self.fields, version) | {
            "id": f"{region}/{version['name']}",
            "region": region,
            "major_minor_only": minor_of(version["name"]),
            "srn": "" if name == "latest" else session.srn("k8s", "versions", version, "name"),
        }
