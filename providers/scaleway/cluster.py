"""scaleway_k8s_cluster."""

from __future__ import annotations

from collections.abc import Iterable

from language.diagnostics import error
from language.values.model import UNKNOWN
from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.mapping import cleared, to_api
from providers.driver.model import Candidate
from providers.driver.operation import Change, Operation
from providers.scaleway import cluster_plan, ids, waits
from providers.scaleway.cluster_fields import FIELDS, UNWRITTEN
from providers.scaleway.common import ScalewayResource
from providers.scaleway.session import K8S, act, cluster_path, when_free
from providers.scaleway.versions import minor_of, offer, upgrade_target

# The real provider always sends these, so a cluster is the same whichever tool made it.
_ALWAYS_SENT = {
    "expendable_pods_priority_cutoff": 0,
    "max_graceful_termination_sec": 0,
    "skip_nodes_with_local_storage": False,
}


class Cluster(ScalewayResource):
    """A Kubernetes control plane: Kapsule, or Kosmos (`multicloud`)."""

    name = "scaleway_k8s_cluster"
    fields = FIELDS
    timeouts = dict.fromkeys(("create", "read", "update", "delete", "default"), "15m")

    def validate(self, config: Data) -> None:
        # Without the block, an existing cluster keeps its setting, which only the plan knows.
        if config["auto_upgrade"] not in (None, UNKNOWN):
            cluster_plan.check_version_form(config["version"], config["auto_upgrade"])

    def plan(self, change: Change) -> None:
        super().plan(change)
        cluster_plan.plan_without_calls(change)
        if change.online and not change.deleting:
            cluster_plan.plan_with_calls(self.session, change)

    def create(self, op: Operation) -> Data:
        session, region = self.session, op.state["region"]
        body = to_api(FIELDS, op.state)
        body["version"] = offer(session, region, op.state["version"])["name"]
        body["autoscaler_config"] = _ALWAYS_SENT | body.get("autoscaler_config", {})
        sign_in = body.pop("open_id_connect_config", {})
        if issuer := sign_in.get("issuer_url"):
            # Only an update accepts an issuer that ends in a slash.
            body["open_id_connect_config"] = sign_in | {"issuer_url": issuer.removesuffix("/")}
            op.notes["issuer"] = issuer
        if "project_id" not in body:
            body["organization_id"] = session.settings.organization_id
        return self.attributes(session.api.post(f"{K8S}/{region}/clusters", body), region)

    def finish(self, op: Operation) -> None:
        waits.wait_for_cluster(self.session, op, op.id)
        if op.notes.get("issuer", "").endswith("/"):
            self._patch(op, {"open_id_connect_config": {"issuer_url": op.notes["issuer"]}})

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        return self.namesakes(op, f"{K8S}/{op.state['region']}/clusters", "clusters")

    def attributes(self, reply: Data, place: str) -> Data:
        found = super().attributes(reply, place)
        if found["auto_upgrade"] and found["auto_upgrade"]["enable"]:
            found["version"] = minor_of(found["version"])
        return found

    def read(self, op: Operation) -> Data | None:
        # An update can take minutes, and nothing that is read depends on its end.
        if not (cluster := waits.cluster_unless(self.session, op, op.id, ("creating", "deleting"))):
            return None
        found = self.attributes(cluster, ids.locality(op.id)) | {"srn": self.session.srn("k8s", "clusters", cluster)}
        try:
            reply = self.session.api.get(f"{cluster_path(op.id)}/kubeconfig")
        except ApiError as refusal:
            if refusal.status != 403:
                raise
            op.warn("Kubeconfig not read", f"The API key may not read that of {op.id}, so the stored one is kept.")
            return found
        return found | {"kubeconfig": _kubeconfig(reply["content"])}

    def update(self, op: Operation) -> None:
        if "private_network_id" in op.changed:
            raise error("Private network can't be added", "Scaleway attaches one only to a new cluster.")
        if "type" in op.changed:
            self._act(op, "set-type", "type", {"type": op.state["type"]})
            waits.wait_for_pools(self.session, op, op.id)
        edited = {name: op.state[name] for name in op.changed if name != "type"}
        if body := to_api(FIELDS, cleared(FIELDS, edited)):
            self._patch(op, body)
        if "version" in op.changed:
            self._upgrade(op)

    def delete(self, op: Operation) -> None:
        additional = op.state["delete_additional_resources"] and not cluster_plan.needs_network_of(
            op.state, op.successor
        )
        query = {"with_additional_resources": bool(additional)}
        if not when_free(op, lambda: self.session.api.delete(cluster_path(op.id), query)):
            return
        if cluster := waits.cluster_at_rest(self.session, op, op.id):
            raise error(
                "Cluster not deleted", f'Cluster {op.id} is still there, with the status "{cluster["status"]}".'
            )

    def dependents(self, op: Operation) -> Iterable[tuple[str, str]]:
        pools = self.session.pools(op.id)
        return [("scaleway_k8s_pool", ids.within(op.state["region"], each)) for each in pools]

    def arguments(self, state: Data) -> Data:
        unwritten = [name for name, usual in UNWRITTEN.items() if state[name] == usual]
        if not (state["open_id_connect_config"] or {}).get("issuer_url"):
            unwritten.append("open_id_connect_config")
        return super().arguments(state) | dict.fromkeys(unwritten)

    def _patch(self, op: Operation, body: Data) -> None:
        when_free(op, lambda: self.session.api.patch(cluster_path(op.id), body))
        waits.wait_for_cluster(self.session, op, op.id)

    def _upgrade(self, op: Operation) -> None:
        cluster = waits.wait_for_cluster(self.session, op, op.id)
        if target := upgrade_target(self.session, ids.locality(op.id), cluster["version"], op.state["version"]):
            self._act(op, "upgrade", "version", {"version": target["name"], "upgrade_pools": op.state["upgrade_pools"]})
            wait = waits.wait_for_cluster if cluster["type"].startswith("multicloud") else waits.wait_for_pools
            wait(self.session, op, op.id)

    def _act(self, op: Operation, action: str, key: str, body: Data) -> None:
        """POST an action that sets the cluster's `key` at once."""
        waits.wait_for_cluster(self.session, op, op.id)
        act(self.session, op, cluster_path(op.id), action, key, body)


def _kubeconfig(content: str) -> Data:
    from base64 import b64decode

    import yaml

    try:
        text = b64decode(content).decode()
        match yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            case {"clusters": [{"cluster": dict(cluster)}], "users": [{"user": dict(user)}]}:
                return {
                    "config_file": text,
                    "host": cluster.get("server", ""),
                    "cluster_ca_certificate": cluster.get("certificate-authority-data", ""),
                    "token": user.get("token", ""),
                }
    except (ValueError, yaml.YAMLError):
        pass  # The parser's message would quote the token.
    raise error("Unreadable kubeconfig", "Scaleway's reply is not a kubeconfig with one cluster and one user.")
