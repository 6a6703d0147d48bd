"""scaleway_k8s_acl, which owns the whole list of who may reach a cluster's API server."""

from __future__ import annotations

from collections.abc import Iterable

from language.diagnostics import error
from language.values.types import BOOL, STRING
from providers.driver.checks import cidr
from providers.driver.fields import Data, block, computed, optional, required
from providers.driver.mapping import from_api
from providers.driver.model import Candidate
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.scaleway import common, ids, waits
from providers.scaleway.session import cluster_path, when_free

_RULE = {
    "ip": optional(STRING, "A network that may connect.", check=cidr, same=common.same_network),
    "scaleway_ranges": optional(BOOL, "Whether all of Scaleway's own addresses may connect."),
    "description": optional(STRING, "Free text."),
    "id": computed(STRING, "The rule's UUID, which every update changes.", volatile=True),
    "srn": computed(STRING, "Its Scaleway Resource Name, if the API tells its region.", volatile=True),
}
_CHOICE = ("acl_rules", "no_ip_allowed")
FIELDS = {
    "cluster_id": required(
        STRING, "The cluster.", replaces=True, check=ids.is_id, same=ids.same_id, refers="scaleway_k8s_cluster"
    ),
    "no_ip_allowed": optional(BOOL, "Let nobody connect.", default=False, local=True, exactly_one=_CHOICE),
    "region": common.REGION,
    "acl_rules": block(_RULE, "Who may connect: an `ip`, or `scaleway_ranges`.", "set", exactly_one=_CHOICE),
}
_LEFT_BEHIND = "Automatically generated after scaleway_k8s_acl resource deletion"
_OPEN_RULES = [{"ip": "0.0.0.0/0", "description": _LEFT_BEHIND}, {"scaleway_ranges": True, "description": _LEFT_BEHIND}]


class Acl(common.ScalewayResource):
    """All the rules for who may reach a cluster's API server. Deleting it lets everyone."""

    name = "scaleway_k8s_acl"
    fields = FIELDS
    timeouts = dict.fromkeys(("create", "read", "update", "delete", "default"), "15m")
    import_ids = ("REGION/CLUSTER_UUID",)
    # Its id is the cluster's.
    id_pattern = ""

    def validate(self, config: Data) -> None:
        rules = config["acl_rules"] if known(config["acl_rules"]) else ()
        if any(bool(rule["ip"]) == bool(rule["scaleway_ranges"]) for rule in rules):
            raise error("Invalid ACL rule", 'Each rule has "ip" or "scaleway_ranges", not both.', path=("acl_rules",))
        if sum(bool(rule["scaleway_ranges"]) for rule in rules) > 1:
            raise error("Invalid ACL rule", 'Only one rule may have "scaleway_ranges".', path=("acl_rules",))

    def plan(self, change: Change) -> None:
        super().plan(change)
        if change.doomed:
            change.consequences.append("Deleting the ACL opens the cluster's API server to every address (0.0.0.0/0).")
        if change.deleting:
            return
        cluster_id, region = change.planned["cluster_id"], change.planned["region"]
        if known(cluster_id, region) and ids.locality(cluster_id) not in ("", region):
            detail = f'The cluster is in {ids.locality(cluster_id)}, and the ACL in {region}. Set "region".'
            raise error("Cluster in another region", detail, path=("cluster_id",))
        if not change.planned["acl_rules"] and (change.creating or change.changes("acl_rules")):
            change.consequences.append("No address will be able to reach the cluster's API server.")

    def create(self, op: Operation) -> Data:
        cluster_id = ids.within(op.state["region"], op.state["cluster_id"])
        self._guard(op, cluster_id)
        return {"id": cluster_id, "cluster_id": cluster_id}

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        """Setting the rules again does no harm, so there is never anything to adopt."""
        return ()

    def read(self, op: Operation) -> Data | None:
        if not waits.cluster_unless(self.session, op, op.id, ("deleting",)):
            return None
        listed = self.session.list_all(f"{cluster_path(op.id)}/acls", "rules")
        rules = [from_api(_RULE, each) | {"srn": self.session.srn("k8s", "acl-rules", each)} for each in listed]
        return {"cluster_id": op.id, "region": ids.locality(op.id), "acl_rules": rules}

    def update(self, op: Operation) -> None:
        self._guard(op, op.id)

    def delete(self, op: Operation) -> None:
        if not waits.cluster_at_rest(self.session, op, op.id):
            return
        with self.session.acl_lock:
            # A renamed or replaced ACL must not undo the rules that its successor has just set.
            if op.id not in self.session.guarded_clusters:
                self._put(op, op.id, _OPEN_RULES)

    def _guard(self, op: Operation, cluster_id: str) -> None:
        rules = [
            ({"ip": rule["ip"]} if rule["ip"] else {"scaleway_ranges": True})
            | {"description": rule["description"] or ""}
            for rule in op.state["acl_rules"]
        ]
        waits.wait_for_cluster(self.session, op, cluster_id)
        with self.session.acl_lock:
            self._put(op, cluster_id, rules)
            self.session.guarded_clusters.add(cluster_id)

    def _put(self, op: Operation, cluster_id: str, rules: Iterable[object]) -> None:
        when_free(op, lambda: self.session.api.put(f"{cluster_path(cluster_id)}/acls", {"acls": rules or None}))
