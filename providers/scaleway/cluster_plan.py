"""Planning a cluster: what replaces it, what Scaleway would refuse, and what a change costs."""

from __future__ import annotations

from language.diagnostics import error, suggest
from language.values.model import UNKNOWN
from providers.driver.fields import Data
from providers.driver.operation import Change
from providers.driver.plain import known
from providers.scaleway.ids import locality, same_id
from providers.scaleway.session import ANY_TIME, Session, cluster_path
from providers.scaleway.versions import find_offer, is_minor, offer, upgrade_target

_OFFERED = {
    "cni": "available_cnis",
    "feature_gates": "available_feature_gates",
    "admission_plugins": "available_admission_plugins",
}


def check_version_form(version: str, auto_upgrade: Data | None) -> None:
    enabled = auto_upgrade["enable"] if auto_upgrade else False
    if not known(version, enabled) or is_minor(version) == bool(enabled):
        return
    if enabled:
        detail = 'With auto_upgrade enabled Scaleway chooses the patch, so "version" must be x.y, such as "1.35".'
    else:
        detail = 'Unless auto_upgrade is enabled, "version" must be x.y.z, such as "1.35.3".'
    raise error("Invalid Kubernetes version", detail, path=("version",))


def plan_without_calls(change: Change) -> None:
    if change.doomed:
        change.consequences += _losses(change)
    if change.deleting:
        return
    planned = change.planned
    if change.config["auto_upgrade"] is not UNKNOWN:
        unwritten = planned["auto_upgrade"] is UNKNOWN
        check_version_form(planned["version"], None if unwritten else planned["auto_upgrade"])
    if change.creating:
        _check_network(change)
    elif change.changes("private_network_id") and change.prior["private_network_id"]:
        change.replace("private_network_id")


def plan_with_calls(session: Session, change: Change) -> None:
    planned = change.planned
    if change.changes("type") and known(planned["type"]):
        _plan_type(session, change)
    if change.replaced_paths:
        return
    if change.changes("private_network_id"):
        _check_network(change)
        detail = 'Scaleway attaches one only to a new cluster. To rebuild this one, use "-replace".'
        if known(planned["private_network_id"]):
            raise error("Private network can't be added", detail, path=("private_network_id",))
    if change.creating and known(planned["version"], planned["region"]):
        _check_offer(planned, offer(session, planned["region"], planned["version"]))
    elif change.changes(*_OFFERED) and known(planned["version"]):
        edited = {name: planned[name] for name in _OFFERED if change.changes(name)}
        if version := find_offer(session, planned["region"], planned["version"]):
            _check_offer(edited, version)
    if change.changes("version"):
        session.planned_versions[change.prior["id"]] = planned["version"]
        planned["upgrade_available"] = UNKNOWN
        if known(planned["version"]):
            _plan_upgrade(session, change)


def needs_network_of(old: Data, new: Data) -> bool:
    """Whether the cluster that takes over from `old` goes into the same private network."""
    network = new.get("private_network_id")
    return isinstance(network, str) and bool(network) and same_id(old["private_network_id"] or "", network)


def _losses(change: Change) -> list[str]:
    losses = ["Everything that runs in the cluster is deleted, and its kubeconfig stops working."]
    if not change.doomed["delete_additional_resources"]:
        return losses
    if needs_network_of(change.doomed, change.planned) and not change.create_before_destroy:
        return [
            *losses,
            "Its volumes and load balancers are left behind, though delete_additional_resources is true: "
            "deleting them would also delete the private network that the new cluster needs.",
        ]
    return [
        *losses,
        "delete_additional_resources is true: its volumes, with their data, and its load balancers are deleted too, "
        "and so is its private network if that is left empty.",
    ]


def _check_network(change: Change) -> None:
    kind = change.config["type"] or change.prior.get("type") or "kapsule"
    network = change.planned["private_network_id"]
    if not known(kind, network):
        return
    if kind.startswith("multicloud") and network:
        detail = "A multicloud cluster can't be in a private network."
        raise error("Private network not supported", detail, path=("private_network_id",))
    if kind.startswith("kapsule") and not network:
        detail = 'A Kapsule cluster needs "private_network_id", such as the id of a scaleway_vpc_private_network.'
        raise error("Missing private network", detail)
    region = change.planned["region"]
    if network and known(region) and not (locality(network) or region).startswith(region):
        detail = f"The network is in {locality(network)}, and the cluster in {region}."
        raise error("Private network in another region", detail, path=("private_network_id",))


def _plan_type(session: Session, change: Change) -> None:
    listed = session.list_all(f"{cluster_path(change.prior['id'])}/available-types", "cluster_types")
    names = [each["name"] for each in listed]
    if change.planned["type"] not in names:
        change.replace("type")
        detail = f"Scaleway can change this cluster only to: {', '.join(names) or 'no other type'}."
        change.warn("The new type replaces the cluster", detail, ("type",))
    elif "dedicated" in change.planned["type"]:
        change.consequences.append("A dedicated control plane is a commitment: for 30 days it can only grow.")


def _check_offer(planned: Data, version: Data) -> None:
    for name, key in _OFFERED.items():
        wanted, offered = planned.get(name), version.get(key)
        if not wanted or not known(wanted) or offered is None:
            continue
        for value in [wanted] if isinstance(wanted, str) else wanted:
            if value not in offered:
                detail = f'For "{name}", Kubernetes {version["name"]} has: {", ".join(offered) or "nothing"}.'
                raise error("Not offered by Scaleway", detail + suggest(value, offered), path=(name,))


def _plan_upgrade(session: Session, change: Change) -> None:
    cluster = session.cluster(change.prior["id"], ANY_TIME)
    if not cluster:
        return
    target = upgrade_target(session, locality(change.prior["id"]), cluster["version"], change.planned["version"])
    if target:
        upgrade = f"The control plane goes from Kubernetes {cluster['version']} to {target['name']}, for good."
        pools = (
            "The pools keep their version." if change.planned["upgrade_pools"] is False else "All nodes are upgraded."
        )
        change.consequences.append(f"{upgrade} {pools}")
