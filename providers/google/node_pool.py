"""google_gkeonprem_vmware_node_pool."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from language.diagnostics import error
from language.values.model import UNKNOWN
from providers.driver.errors import ApiError
from providers.driver.fields import Data
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.driver.protobuf import attributes_of, message_of
from providers.google.node_pool_fields import FIELDS, annotation_fault
from providers.google.resource import GoogleLookup, GoogleResource, lookup_fields, pattern_of
from providers.google.session import ON_PREM, follow, path_of, status_name
from providers.google.shared_maps import merged, only

_MOST_CONFLICTS = 8


class NodePool(GoogleResource):
    """A node pool of a GKE cluster on VMware."""

    name = "google_gkeonprem_vmware_node_pool"
    fields = FIELDS
    timeouts: ClassVar = dict.fromkeys(("create", "update", "delete"), "60m")
    identity = ("project", "location", "vmware_cluster", "name")
    import_ids = (
        "projects/{project}/locations/{location}/vmwareClusters/{vmware_cluster}/vmwareNodePools/{name}",
        "{project}/{location}/{vmware_cluster}/{name}",
        "{location}/{vmware_cluster}/{name}",
    )
    id_pattern = pattern_of(import_ids[0])
    service = ON_PREM
    id_parameter = "vmwareNodePoolId"
    unfinished = ("PROVISIONING", "RECONCILING")
    deleting = "STOPPING"

    def attributes(self, message: Data, stored: Data) -> Data:
        found = attributes_of(self.fields, message)
        config, scaling, written = found["config"], found["node_pool_autoscaling"], stored.get("config")
        if config and written and scaling and scaling["min_replicas"] <= config["replicas"] <= scaling["max_replicas"]:
            config["replicas"] = written["replicas"]
        return found | {"annotations": only(found["effective_annotations"], stored.get("annotations"))}

    def validate(self, config: Data) -> None:
        scaling = config["node_pool_autoscaling"]
        if scaling and known(scaling) and (scaling["min_replicas"] or 0) > (scaling["max_replicas"] or 0):
            detail = '"min_replicas" must not be above "max_replicas".'
            raise error("Invalid value", detail, path=("node_pool_autoscaling", 0, "min_replicas"))
        # The keys can be checked though some values are not yet known.
        annotations = config["annotations"]
        if isinstance(annotations, dict) and (fault := annotation_fault(dict.fromkeys(annotations))):
            raise error("Invalid value", f'"annotations" {fault}.', path=("annotations",))

    def plan(self, change: Change) -> None:
        super().plan(change)
        prior, planned = change.prior, change.planned
        if change.doomed and change.doomed["deletion_policy"] != "ABANDON":
            change.consequences.append("Its nodes are deleted, and their pods evicted.")
        if change.deleting:
            return
        if prior.get("node_pool_autoscaling") and planned["node_pool_autoscaling"] is None:
            change.consequences.append('Its size becomes "replicas" again, whatever the autoscaler has made of it.')
        if not known(planned["annotations"]):
            planned["effective_annotations"] = UNKNOWN
        elif change.creating or change.changes("annotations"):
            whole = merged(prior.get("effective_annotations"), prior.get("annotations"), planned["annotations"])
            if fault := annotation_fault(whole):
                raise error("Invalid value", f'With those that it has, "annotations" {fault}.', path=("annotations",))
            planned["effective_annotations"] = whole
        if prior and planned["state"] is UNKNOWN:
            planned["reconciling"] = UNKNOWN
        elif prior.get("state") in ("ERROR", "DEGRADED"):
            reason = "".join(f" {status['error_message']}" for status in prior["status"]).rstrip()
            change.warn("The node pool needs attention", f"{prior['id']} is {prior['state']}.{reason}")

    def create(self, op: Operation) -> Data:
        return self.submit(op, self._message(op.state))

    def update(self, op: Operation) -> None:
        before, after = self._message(op.prior), self._message(op.state)
        mask = _differences(before, after)
        if op.prior["node_pool_autoscaling"] and not op.state["node_pool_autoscaling"]:
            # The state never showed what the autoscaler made of its size.
            mask = sorted({*mask, "config"})
        if not mask:
            self.await_rest(op)
            return

        def patch(etag: str) -> None:
            api, body = self.api(op.id), {name: after[name] for name in mask if name in after}
            if "config" in body and _leaves_size_to_autoscaler(op):
                current = (self.fetch(op.id) or {}).get("config", {})
                body["config"] = body["config"] | {"replicas": current.get("replicas", "0")}
            operation = api.patch(path_of(op.id), body | {"etag": etag}, {"updateMask": ",".join(mask)})
            op.status("RECONCILING")
            follow(op, api, operation)

        self._unless_changed(op, patch, goal=after)

    def remove(self, op: Operation) -> None:
        self._unless_changed(op, lambda etag: self.send_delete(op, {"etag": etag}), goal=None)

    def complete_import(self, state: Data, config: Data) -> Data:
        found = {"annotations": only(state["effective_annotations"], config.get("annotations")) or None}
        if state["node_pool_autoscaling"] and "config" in config:
            replicas = config["config"]["replicas"]
            found["config"] = state["config"] | {"replicas": 1 if replicas is None else replicas}
        return found

    def arguments(self, state: Data) -> Data:
        return {"annotations": state["effective_annotations"] or None}

    def _message(self, state: Data) -> Data:
        """All that a request can set."""
        annotations = state["effective_annotations"]
        return message_of(self.fields, state) | ({"annotations": annotations} if annotations else {})

    def _unless_changed(self, op: Operation, send: Callable[[str], None], goal: Data | None) -> None:
        """Send a request with the etag that the plan saw, and with a newer one while only the outputs have moved.

        An attempt whose reply was lost also moves the etag. Then the pool has reached its `goal`, or is gone.
        """
        etag, planned_from = op.prior["etag"], self._message(op.prior)
        for conflicts in range(_MOST_CONFLICTS + 1):
            try:
                send(etag)
                return
            except ApiError as refusal:
                if status_name(refusal) != "ABORTED" or conflicts == _MOST_CONFLICTS:
                    raise
            if (message := self.await_rest(op)) is None:
                return
            current = self._message(self.attributes(message, op.prior))
            changed = _differences(planned_from, current)
            if op.prior["uid"] and message.get("uid") != op.prior["uid"]:
                changed.append("uid")
            elif changed and self._message(self.attributes(message, op.state)) == goal:
                return
            if changed:
                detail = (
                    f"{op.id} has changed since the plan ({', '.join(changed)}), and was left as it is. Plan again."
                )
                raise error("Concurrent change to the node pool", detail)
            etag = message.get("etag", "")


class NodePoolLookup(GoogleLookup):
    """A node pool of a GKE cluster on VMware."""

    name = NodePool.name
    resource = NodePool
    fields = lookup_fields(NodePool)
    whole_maps: ClassVar = {"annotations": "effective_annotations"}


def _differences(before: Data, after: Data) -> list[str]:
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def _leaves_size_to_autoscaler(op: Operation) -> bool:
    states = (op.prior, op.state)
    return all(each["node_pool_autoscaling"] for each in states) and len({e["config"]["replicas"] for e in states}) == 1
