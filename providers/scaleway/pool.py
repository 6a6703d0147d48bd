"""scaleway_k8s_pool."""

from __future__ import annotations

import time
from collections.abc import Iterable
from functools import partial

from language.diagnostics import error
from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.mapping import cleared, to_api
from providers.driver.model import Candidate
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.scaleway import ids, pool_plan, waits
from providers.scaleway.common import ScalewayResource
from providers.scaleway.nodes import read_nodes
from providers.scaleway.pool_fields import FIELDS, server_name
from providers.scaleway.session import ANY_TIME, act, cluster_path, pool_path, when_free
from providers.scaleway.versions import covers

# These each have a call of their own.
_SETTERS = {"labels": "set-labels", "taints": "set-taints", "startup_taints": "set-startup-taints"}
# How long an empty pool waits for a sibling with nodes that the same run is creating.
_SIBLING_SECONDS = 5.0


def _cluster_id(op: Operation) -> str:
    return ids.within(op.state["region"], op.state["cluster_id"])


class Pool(ScalewayResource):
    """A group of identical nodes in a cluster."""

    name = "scaleway_k8s_pool"
    name_prefix = "tf-pool"
    fields = FIELDS
    timeouts = dict.fromkeys(("create", "update", "default"), "30m")

    def validate(self, config: Data) -> None:
        lowest, highest = config["min_size"], config["max_size"]
        if config["autoscaling"] is True and known(lowest, highest) and lowest and highest and lowest > highest:
            raise error("Invalid pool size", '"min_size" is above "max_size".', path=("min_size",))

    def plan(self, change: Change) -> None:
        super().plan(change)
        # The real provider takes a maximum of 0 for none.
        if change.planned and change.planned["max_size"] == 0:
            change.planned["max_size"] = change.prior.get("max_size", change.planned["size"])
        pool_plan.plan_without_calls(change)
        if change.online:
            pool_plan.plan_with_calls(self.session, change)

    def create(self, op: Operation) -> Data:
        session, cluster_id, size = self.session, _cluster_id(op), op.state["size"]
        # A cluster's first pool sends it back to `creating`, which must not hold up the others.
        if cluster_id not in session.started_clusters:
            waits.existing(waits.cluster_unless(session, op, cluster_id, ("creating",)), cluster_id)
        if size == 0:
            self._check_other_nodes(op)
        body = {"min_size": min(size, 1), "max_size": size} | to_api(FIELDS, op.state | {"name": self.name_for(op)})
        if not body["max_size"] and "dedicated" in self._cluster(op)["type"]:
            body["max_size"] = 1
        pool = when_free(op, lambda: session.api.post(f"{cluster_path(cluster_id)}/pools", body))
        return self.attributes(pool, op.state["region"])

    def finish(self, op: Operation) -> None:
        self._wait_if_asked(op)
        waits.wait_for_cluster(self.session, op, _cluster_id(op))

    def candidates(self, op: Operation) -> Iterable[Candidate]:
        try:
            return list(self.namesakes(op, f"{cluster_path(_cluster_id(op))}/pools", "pools"))
        except ApiError as refusal:
            if refusal.body.get("type") != "not_found":
                raise
            return ()

    def attributes(self, reply: Data, place: str) -> Data:
        found = super().attributes(reply, place) | {"cluster_id": ids.within(place, reply["cluster_id"])}
        if reply.get("placement_group_id"):
            found["placement_group_id"] = ids.within(reply["zone"], reply["placement_group_id"])
        if reply["autoscaling"]:
            del found["size"]
        return found

    def read(self, op: Operation) -> Data | None:
        if not (pool := waits.pool_unless(self.session, op, ("deleting",))):
            return None
        found = self.attributes(pool, ids.locality(op.id))
        if op.state["size"] is None:
            found["size"] = pool["size"]
        nodes = read_nodes(self.session, op, found["cluster_id"])
        return found | {"nodes": nodes, "srn": self.session.srn("k8s", "pools", pool)}

    def complete_import(self, state: Data, config: Data) -> Data:
        return {"size": config["size"]} if state["autoscaling"] and "size" in config else {}

    def update(self, op: Operation) -> None:
        edited = cleared(FIELDS, {name: op.state[name] for name in op.changed if name != "size"})
        if pool_plan.resizes(op.prior, op.state):
            edited["size"] = op.state["size"]
            if edited["size"] == 0:
                self._check_other_nodes(op)
        api, path, body = self.session.api, pool_path(op.id), to_api(FIELDS, edited)
        for name, action in _SETTERS.items():
            if name in body:
                when_free(op, partial(api.put, f"{path}/{action}", {name: body.pop(name)}))
        if body:
            when_free(op, lambda: api.patch(path, body))
            self._wait_if_asked(op)
        # Only a version that the plan showed: a pool that lags its cluster is otherwise left alone.
        if "version" in op.changed:
            self._upgrade(op)

    def delete(self, op: Operation) -> None:
        if not when_free(op, lambda: self.session.api.delete(pool_path(op.id))):
            return
        if pool := waits.pool_at_rest(self.session, op):
            raise error("Pool not deleted", f'Pool {op.id} is still there, with the status "{pool["status"]}".')

    def arguments(self, state: Data) -> Data:
        tidied: Data = {"node_type": server_name(state["node_type"]).replace("EXTERNAL", "external")}
        if state["upgrade_policy"] == {"max_unavailable": 1, "max_surge": 0}:
            tidied["upgrade_policy"] = None
        if not state["autoscaling"]:
            tidied |= {"min_size": None, "max_size": None}
        return tidied

    def _cluster(self, op: Operation) -> Data:
        return waits.existing(self.session.cluster(_cluster_id(op), ANY_TIME), _cluster_id(op))

    def _wait_if_asked(self, op: Operation) -> None:
        if op.state["wait_for_pool_ready"]:
            waits.wait_for_pool(self.session, op)

    def _upgrade(self, op: Operation) -> None:
        version = waits.wait_for_cluster(self.session, op, _cluster_id(op))["version"]
        if not covers(op.state["version"], version):
            detail = f"A pool can only be upgraded to its cluster's version: {version}."
            raise error("Pool version differs from the cluster's", detail, path=("version",))
        # The cluster's own upgrade may have taken the pool along.
        if self.session.api.get(pool_path(op.id))["version"] != version:
            act(self.session, op, pool_path(op.id), "upgrade", "version", {"version": version})
        self._wait_if_asked(op)

    def _check_other_nodes(self, op: Operation) -> None:
        """A shared control plane needs a node, unless its nodes are to come from outside Scaleway."""
        if "dedicated" in self._cluster(op)["type"] or server_name(op.state["node_type"]) == "EXTERNAL":
            return
        give_up = time.monotonic() + _SIBLING_SECONDS
        for since in op.polls("another pool with nodes"):
            pools = self.session.pools(_cluster_id(op), since)
            if any(each["size"] and not ids.same_id(each["id"], op.id or "") for each in pools.values()):
                return
            if since > give_up:
                detail = "Only a dedicated cluster can do without nodes. Give this pool or another at least one."
                raise error("The cluster would have no nodes", detail, path=("size",))
