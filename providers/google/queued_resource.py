"""google_tpu_v2_queued_resource."""

from __future__ import annotations

from copy import deepcopy
from typing import ClassVar

from language.diagnostics import EngineError, error
from language.values.model import UNKNOWN
from providers.driver.errors import ApiError, TimedOut
from providers.driver.fields import Data
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.driver.protobuf import (
    FAILED_PRECONDITION,
    RESOURCE_EXHAUSTED,
    OperationFailed,
    attributes_of,
    is_blank,
    message_of,
)
from providers.google.node_fields import spelt_as_stored
from providers.google.queued_fields import FIELDS, TIERS
from providers.google.resource import GoogleLookup, lookup_fields, pattern_of
from providers.google.session import status_name
from providers.google.tpu import SHORT_IDS, TpuResource

_QUEUED = ("CREATING", "ACCEPTED", "WAITING_FOR_RESOURCES")
_ON_ITS_WAY = (*_QUEUED, "PROVISIONING")
_DEAD = ("SUSPENDING", "SUSPENDED", "FAILED")
_UNDELETABLE = ("CREATING", "PROVISIONING", "SUSPENDING", "DELETING")
_MOST_REFUSALS = 5


class QueuedResource(TpuResource):
    """A request for Cloud TPU nodes, which waits in a queue until there is capacity."""

    name = "google_tpu_v2_queued_resource"
    fields = FIELDS
    timeouts: ClassVar = dict.fromkeys(("create", "delete"), "20m")
    # Its only update is to go on with the wait of its create.
    timeout_keys: ClassVar = {"update": "create"}
    import_ids = ("projects/{project}/locations/{zone}/queuedResources/{name}", *SHORT_IDS)
    id_pattern = pattern_of(import_ids[0])
    plugin_source = "hashicorp/google-beta"
    id_parameter = "queuedResourceId"
    unfinished = ()
    sound_after_timeout = True

    def state_of(self, state: Data) -> str:
        return str(state["state"][0]["state"]) if state["state"] else ""

    def attributes(self, message: Data, stored: Data) -> Data:
        found = attributes_of(self.fields, message)
        before = _specs(stored)
        for at, spec in enumerate(_specs(found)):
            if spec["node"]:
                spec["node"] = spelt_as_stored(spec["node"], before[at]["node"] if at < len(before) else None)
        # The server may turn a length of time into a moment.
        return found | {"queueing_policy": stored.get("queueing_policy") or found["queueing_policy"]}

    def validate(self, config: Data) -> None:
        if isinstance(config["spot"], dict) and config["provisioning_model"] == "STANDARD":
            detail = '"spot" can\'t be used with provisioning_model = "STANDARD".'
            raise error("Conflicting arguments", detail, path=("provisioning_model",))

    def plan(self, change: Change) -> None:
        super().plan(change)
        if change.doomed and change.doomed["deletion_policy"] != "ABANDON":
            self._plan_loss(change)
        if change.replaces and change.create_before_destroy and self.state_of(change.replaces) not in _DEAD:
            _check_nodes_are_free(change)
        if change.creating and known(change.config["tpu"]) and not _specs(change.config):
            raise error("Missing block", 'A new request needs a "tpu" block with a "node_spec" block.')
        if change.creating or change.deleting or change.replaced_paths:
            return
        prior, state = change.prior, self.state_of(change.prior)
        if state in _DEAD and prior["deletion_policy"] in ("PREVENT", "ABANDON"):
            change.warn("The TPU request is dead", f"Its deletion_policy keeps it, though {_why_dead(prior)}.")
        elif state in _DEAD:
            change.replace_because = _why_dead(prior)
        elif state in _ON_ITS_WAY and change.planned["wait_for_active"] is not False:
            change.planned["state"] = UNKNOWN
        for tier in TIERS:
            if prior[tier] is not None and change.config[tier] is None:
                detail = f'It has "{tier}", which the configuration lacks. Use -replace to make it on demand.'
                change.warn("The TPU request keeps its tier", detail)

    def create(self, op: Operation) -> Data:
        return self.request(op, message_of(self.fields, op.state))

    def finish(self, op: Operation) -> None:
        try:
            super().finish(op)
            self.update(op)
        except ApiError as failure:
            # Only the wait has failed, which is no reason to lose a place in the queue.
            raise TimedOut(*failure.diagnostics) from failure

    def update(self, op: Operation) -> None:
        if not op.state["wait_for_active"]:
            return
        found = op.wait(
            f"{op.id}, which keeps its place in the queue, to be ACTIVE",
            lambda: self._look(op),
            lambda found: not found or self.state_of(found) not in _ON_ITS_WAY,
            self.state_of,
        )
        if found and self.state_of(found) != "ACTIVE":
            exhausted = _failure(found).get("code") == RESOURCE_EXHAUSTED
            summary = "No TPU capacity" if exhausted else "The TPU request will not become ACTIVE"
            raise error(summary, f"{op.id} has no nodes: {_why_dead(found)}. The next apply replaces it.")

    def remove(self, op: Operation) -> None:
        for refusals in range(_MOST_REFUSALS + 1):
            found = op.wait(
                f"{op.id} to reach a state in which it can be deleted",
                lambda: self._look(op),
                lambda found: not found or self.state_of(found) not in _UNDELETABLE,
                self.state_of,
            )
            if not found:
                return
            if self.state_of(found) == "ACTIVE" and op.state["force_delete"] is False:
                raise _needs_force(op.state)
            force = "true" if op.state["force_delete"] is not False else None
            try:
                self.send_delete(op, {"force": force, "requestId": _nth_id(op.request_id, refusals)})
                return
            except (ApiError, OperationFailed) as refusal:
                # Its state may have moved on between the look and the request.
                if not _is_wrong_state(refusal) or refusals == _MOST_REFUSALS:
                    raise

    def complete_import(self, state: Data, config: Data) -> Data:
        written, found = config.get("queueing_policy") or {}, state["queueing_policy"] or {}
        bounds = ("valid_until", "valid_after")
        rewritten = any(written.get(f"{bound}_duration") and found.get(f"{bound}_time") for bound in bounds)
        return {"queueing_policy": written} if rewritten else {}

    def arguments(self, state: Data) -> Data:
        tpu = deepcopy(state["tpu"])
        for spec in _specs({"tpu": tpu}):
            if is_blank(spec["node"]["service_account"]):
                spec["node"]["service_account"] = None
        return {"tpu": tpu}

    def _look(self, op: Operation) -> Data:
        message = self.fetch(op.id)
        return self.attributes(message, {}) if message else {}

    def _plan_loss(self, change: Change) -> None:
        state = self.state_of(change.doomed)
        if state == "ACTIVE" and change.doomed["force_delete"] is False:
            raise _needs_force(change.doomed)
        if state in ("ACTIVE", "PROVISIONING"):
            count = len(_node_names(change.doomed))
            loss = f"its running nodes ({count}) are deleted, and the capacity may not be had again"
            change.consequences.append(f"It is {state}: {loss}.")
        elif state in _QUEUED:
            change.consequences.append("It is waiting for capacity, and loses its place in the queue.")
        elif state in _DEAD:
            change.consequences.append(f"It is {state} and has no nodes. Deleting it frees its quota.")


class QueuedResourceLookup(GoogleLookup):
    """A request for Cloud TPU nodes, and how far it has got."""

    name = QueuedResource.name
    resource = QueuedResource
    fields = lookup_fields(QueuedResource)


def _specs(state: Data) -> list[Data]:
    return (state.get("tpu") or {}).get("node_spec") or []


def _node_names(state: Data) -> set[str]:
    names = set()
    for spec in _specs(state):
        if several := spec["multi_node_params"]:
            names |= {f"{several['node_id_prefix'] or state['name']}-{at}" for at in range(several["node_count"])}
        else:
            names.add(spec["node_id"] or state["name"])
    return names


def _check_nodes_are_free(change: Change) -> None:
    old, new = change.replaces, change.planned
    if not known(change.config["tpu"], new["name"]) or (old["project"], old["zone"]) != (new["project"], new["zone"]):
        return
    if taken := _node_names(old) & _node_names(new):
        detail = f"With create_before_destroy, the old request still has the node {min(taken)}. Rename the nodes."
        raise error("The replacement's node names are taken", detail, path=("tpu",))


def _failure(state: Data) -> Data:
    return next((each for data in state["state"][0]["failed_data"] for each in data["error"]), {})


def _why_dead(state: Data) -> str:
    status = state["state"][0]
    suspended_by = {"SERVICE": "preempted", "USER": "a node was deleted"}.get(status["state_initiator"])
    cause = _failure(state).get("message", "").rstrip(".") or suspended_by
    return f"it is {status['state']}{f' ({cause})' if cause else ''}, and holds quota but will never get nodes"


def _needs_force(state: Data) -> EngineError:
    detail = f"{state['id']} is ACTIVE. To delete its running nodes with it, first apply force_delete = true."
    return error("The TPU request has running nodes", detail)


def _is_wrong_state(refusal: ApiError | OperationFailed) -> bool:
    if isinstance(refusal, OperationFailed):
        return refusal.code == FAILED_PRECONDITION
    return status_name(refusal) == "FAILED_PRECONDITION"


def _nth_id(request_id: str, count: int) -> str:
    """A request that was refused would only be replayed, so each new one has an id that follows from the first."""
    from uuid import UUID

    return str(UUID(int=UUID(request_id).int ^ count))
