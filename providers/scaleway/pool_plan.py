"""Planning a pool: what Scaleway would refuse, and what a change costs."""

from __future__ import annotations

from language.diagnostics import error, suggest
from language.values.model import UNKNOWN
from providers.driver.fields import Data
from providers.driver.operation import Change
from providers.driver.plain import known
from providers.scaleway import ids
from providers.scaleway.pool_fields import GIGABYTE, server_name
from providers.scaleway.session import ANY_TIME, Session
from providers.scaleway.versions import covers, minor_of

_TOO_SMALL = ("DEV1-S", "PLAY2-PICO", "STARDUST1-S")
_SMALLEST_VOLUME = 20
_LARGEST_BLOCK_VOLUME = 10_000


def resizes(prior: Data, planned: Data) -> bool:
    """Whether an update sets the pool's size. Under autoscaling none does, and turning that off always does."""
    return planned["autoscaling"] is not True and (planned["size"] != prior["size"] or bool(prior["autoscaling"]))


def plan_without_calls(change: Change) -> None:
    prior, planned = change.prior, change.planned
    if change.creating:
        _check_name_clash(change)
    elif not change.deleting:
        limited = planned["autoscaling"] and change.changes("autoscaling", "min_size", "max_size")
        if resizes(prior, planned) or limited:
            planned["current_size"] = planned["nodes"] = UNKNOWN
        if change.changes("version"):
            planned["nodes"] = UNKNOWN


def plan_with_calls(session: Session, change: Change) -> None:
    if change.replaced_paths:
        return
    if change.creating:
        _check_place(session, change)
        _check_node_type(session, change.planned)
        _check_runtime(session, change.planned)
    if not change.deleting and (change.creating or change.changes("version")):
        _check_version(session, change)
    if change.changes("version"):
        change.consequences.append("Its nodes are drained and upgraded, as fast as upgrade_policy allows.")
    if change.prior and change.planned:
        _tell_shrinking(session, change)
    elif change.doomed and _stays_in_cluster(change) and not (change.creating and change.create_before_destroy):
        _tell_emptying(session, change, change.doomed)


def _stays_in_cluster(change: Change) -> bool:
    wanted = (change.planned or change.doomed)["cluster_id"]
    return known(wanted) and ids.same_id(wanted, change.doomed["cluster_id"])


def _check_name_clash(change: Change) -> None:
    if not (change.replaces and change.create_before_destroy):
        return
    if change.planned["name"] == change.replaces["name"] and _stays_in_cluster(change):
        detail = (
            "With create_before_destroy the new pool is made while the old one exists, and two pools of a cluster "
            'can\'t share a name. Remove "name", so that each pool gets its own, or give the new pool another.'
        )
        raise error("Pool name would clash", detail, path=("name",))


def _cluster(session: Session, planned: Data) -> Data | None:
    if not known(planned["cluster_id"], planned["region"]):
        return None
    return session.cluster(ids.within(planned["region"], planned["cluster_id"]), ANY_TIME)


def _check_place(session: Session, change: Change) -> None:
    region, zone, cluster_id = (change.planned[name] for name in ("region", "zone", "cluster_id"))
    hint = "A pool takes its region and zone from its own arguments or from the provider, never from its cluster."
    if known(region, cluster_id) and ids.region_of(ids.locality(cluster_id)) not in ("", region):
        detail = f"The cluster is in {ids.locality(cluster_id)}, and the pool in {region}. {hint}"
        raise error("Cluster in another region", detail, path=("cluster_id",))
    if not known(region, zone) or ids.region_of(zone) == region:
        return
    detail = f"The pool's zone is {zone}, and only a multicloud cluster can have one outside {region}. {hint}"
    cluster = _cluster(session, change.planned)
    if cluster and not cluster["type"].startswith("multicloud"):
        raise error("Zone outside the cluster's region", detail, path=("zone",))
    if not cluster and not change.config["zone"]:
        change.warn("Zone outside the cluster's region", detail)


def _check_node_type(session: Session, planned: Data) -> None:
    if not known(planned["node_type"], planned["zone"]) or (name := server_name(planned["node_type"])) == "EXTERNAL":
        return
    if name in _TOO_SMALL:
        raise error("Node type too small", "It has too little memory for Kubernetes.", path=("node_type",))
    if not (sold := session.server_types(planned["zone"])):
        return
    if name not in sold:
        detail = f"{planned['zone']} doesn't sell this type.{suggest(name, set(sold).difference(_TOO_SMALL))}"
        raise error("Node type not available in the zone", detail, path=("node_type",))
    _check_volume(planned, (sold[name].get("volumes_constraint") or {}).get("max_size", 0) // GIGABYTE)


def _check_volume(planned: Data, local_limit: int) -> None:
    kind, size = planned["root_volume_type"], planned["root_volume_size_in_gb"]
    if kind == "l_ssd" and not local_limit:
        detail = 'This node type has no local storage. Use "sbs_5k" or "sbs_15k".'
        raise error("Root volume not available", detail, path=("root_volume_type",))
    if kind == "b_ssd":
        detail = 'New pools can no longer have "b_ssd". Use "sbs_5k" or "sbs_15k".'
        raise error("Root volume not available", detail, path=("root_volume_type",))
    largest = local_limit if kind == "l_ssd" else _LARGEST_BLOCK_VOLUME
    if size and known(size) and not _SMALLEST_VOLUME <= size <= largest:
        detail = f"This node type's root volume has from {_SMALLEST_VOLUME} to {largest} GB."
        raise error("Invalid root volume size", detail, path=("root_volume_size_in_gb",))


def _check_runtime(session: Session, planned: Data) -> None:
    runtime = planned["container_runtime"]
    if runtime == "containerd" or not known(runtime, planned["region"]):
        return
    versions = session.versions(planned["region"])
    offered = sorted({each for version in versions for each in version.get("available_container_runtimes") or ()})
    if offered and runtime not in offered:
        detail = f'For "container_runtime", a new pool can have: {", ".join(offered)}.'
        raise error("Not offered by Scaleway", detail, path=("container_runtime",))


def _check_version(session: Session, change: Change) -> None:
    """A pool is made with its cluster's version, and upgraded only to that."""
    wanted = change.config["version"]
    if not wanted or not known(wanted) or not (cluster := _cluster(session, change.planned)):
        return
    # The cluster was planned first, and may itself be about to be upgraded.
    coming = session.planned_versions.get(ids.within(change.planned["region"], cluster["id"])) or cluster["version"]
    if known(coming) and not covers(wanted, coming) and minor_of(wanted) != coming:
        detail = f"A pool can only be made with, or upgraded to, its cluster's version: {coming}."
        raise error("Pool version differs from the cluster's", detail, path=("version",))


def _tell_shrinking(session: Session, change: Change) -> None:
    now, size = change.prior["current_size"] or 0, change.planned["size"]
    if resizes(change.prior, change.planned) and known(size) and size < now:
        change.consequences.append(f"The pool goes from {now} nodes to {size}, and the others' pods are evicted.")
        if size == 0:
            _tell_emptying(session, change, change.prior)


def _tell_emptying(session: Session, change: Change, pool: Data) -> None:
    if not pool["current_size"]:
        return
    pools = session.pools(pool["cluster_id"], ANY_TIME)
    # Pools are planned in parallel, and only the last of them is to speak.
    with session.emptying_lock:
        emptied = session.emptied_pools.setdefault(pool["cluster_id"], set())
        emptied.add(ids.bare(pool["id"]))
        if any(each["size"] and identifier not in emptied for identifier, each in pools.items()):
            return
    if change.creating:
        change.consequences.append(
            "The cluster has no nodes until the new pool is ready. To avoid that, set create_before_destroy "
            'and leave out "name".'
        )
    else:
        change.consequences.append("None of the cluster's present pools keeps a node, so it is left with no nodes.")
