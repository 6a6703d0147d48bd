"""google_tpu_v2_vm."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from language.values.model import UNKNOWN
from language.values.types import BOOL, NUMBER, STRING
from providers.driver.fields import STRING_MAP, Data, Fields, computed, computed_block
from providers.driver.mapping import camel_case
from providers.driver.operation import Change, Operation
from providers.driver.plain import known
from providers.driver.protobuf import attributes_of, message_of
from providers.google.node_fields import NODE, spelt_as_stored
from providers.google.resource import GoogleLookup, lookup_fields, pattern_of
from providers.google.session import follow, path_of
from providers.google.shared_maps import merged, only
from providers.google.tpu import SHORT_IDS, TPU_COMMON, TpuResource

_ATTRIBUTION = "goog-terraform-provisioned"
_PATCHED = ("description", "data_disks", "metadata", "tags")
_DEAD = ("PREEMPTED", "TERMINATED")

_FIELDS: Fields = {
    **TPU_COMMON,
    **NODE,
    "labels": replace(NODE["labels"], description="The labels that this block manages. Others are kept.", api=None),
    "terraform_labels": computed(STRING_MAP, "`labels`, with the provider's.", api=None),
    "effective_labels": computed(STRING_MAP, "All of its labels.", api="labels"),
    "uid": computed(STRING, "Its number.", api="id"),
    "state": computed(STRING, "Such as READY or PREEMPTED."),
    "health": computed(STRING, "Such as HEALTHY."),
    "health_description": computed(STRING, "Why it is unhealthy."),
    "api_version": computed(STRING, "The API that made it."),
    "queued_resource": computed(STRING, "The request that it was made for."),
    "multislice_node": computed(BOOL, "Whether it is one slice of several."),
    "network_endpoints": computed_block(
        {
            "ip_address": computed(STRING, "The private address."),
            "port": computed(NUMBER, "The port."),
            "access_config": computed_block({"external_ip": computed(STRING, "The public address.")}),
        },
        "One for each worker.",
    ),
    "symptoms": computed_block(
        {name: computed(STRING) for name in ("create_time", "symptom_type", "details", "worker_id")}, "Its faults."
    ),
    "upcoming_maintenance": computed_block(
        {
            **{name: computed(STRING) for name in ("type", "maintenance_status", "latest_window_start_time")},
            **{name: computed(STRING) for name in ("window_start_time", "window_end_time")},
            "can_reschedule": computed(BOOL),
        },
        "Maintenance that is planned.",
    ),
}


class TpuVm(TpuResource):
    """A Cloud TPU node, made at once or not at all."""

    name = "google_tpu_v2_vm"
    fields = _FIELDS
    timeouts: ClassVar = dict.fromkeys(("create", "update", "delete"), "20m")
    import_ids = ("projects/{project}/locations/{zone}/nodes/{name}", *SHORT_IDS)
    id_pattern = pattern_of(import_ids[0])
    plugin_source = "hashicorp/google-beta"
    id_parameter = "nodeId"
    unfinished = ("CREATING",)

    def attributes(self, message: Data, stored: Data) -> Data:
        found = spelt_as_stored(attributes_of(self.fields, message), stored)
        for endpoint in found["network_endpoints"]:
            endpoint["access_config"] = [each for each in endpoint["access_config"] if each["external_ip"]]
        return found | {name: only(message.get("labels"), stored.get(name)) for name in ("labels", "terraform_labels")}

    def plan(self, change: Change) -> None:
        super().plan(change)
        planned, doomed = change.planned, change.doomed
        if doomed and doomed["deletion_policy"] != "ABANDON" and doomed["state"] not in _DEAD:
            change.consequences.append("Its workers stop and their boot disks go. The capacity may not be had again.")
        if change.deleting:
            return
        self._plan_labels(change)
        if change.creating:
            if change.config["accelerator_type"] in (None, "") and change.config["accelerator_config"] is None:
                planned["accelerator_type"] = "v2-8"
            if isinstance(planned["scheduling_config"], dict):
                planned["scheduling_config"]["termination_timestamp"] = UNKNOWN
        elif planned["state"] is UNKNOWN:
            planned |= dict.fromkeys(("health", "network_endpoints"), UNKNOWN)
        elif planned["state"] in _DEAD and not change.replaced_paths:
            detail = f"{planned['id']} is {planned['state']}, and can't be started again. Use -replace to make it anew."
            change.warn("The TPU VM is not running", detail)

    def create(self, op: Operation) -> Data:
        return self.request(op, message_of(self.fields, op.state) | {"labels": op.state["effective_labels"] or {}})

    def update(self, op: Operation) -> None:
        current = self.await_rest(op) or {}
        names = [name for name in _PATCHED if name in op.changed]
        body = message_of(self.fields, {name: op.state[name] for name in names})
        # A node has no etag, so other people's labels are taken from the moment before.
        labels = merged(current.get("labels"), op.prior["terraform_labels"], op.state["terraform_labels"])
        if labels != current.get("labels", {}):
            names.append("labels")
            body["labels"] = labels
        if names:
            api = self.api(op.id)
            follow(op, api, api.patch(path_of(op.id), body, {"updateMask": ",".join(map(camel_case, names))}))

    def remove(self, op: Operation) -> None:
        if op.state["state"] != self.deleting or self.await_rest(op):
            self.send_delete(op, {"requestId": op.request_id})

    def complete_import(self, state: Data, config: Data) -> Data:
        whole = state["effective_labels"]
        managed = self._managed_labels(config.get("labels"), _ATTRIBUTION in whole)
        return {"labels": only(whole, config.get("labels")) or None, "terraform_labels": only(whole, managed)}

    def arguments(self, state: Data) -> Data:
        implied = self._managed_labels({}, True)
        labels = {key: value for key, value in state["effective_labels"].items() if implied.get(key) != value}
        return {"labels": labels or None, "accelerator_config": None} | (
            {"network_config": None} if state["network_configs"] else {}
        )

    def _managed_labels(self, labels: Data | None, attributable: bool) -> Data:
        settings = self.session.settings
        attributable = attributable or settings["terraform_attribution_label_addition_strategy"] == "PROACTIVE"
        attributed = attributable and settings["add_terraform_attribution_label"] is not False
        return merged((settings["default_labels"] or {}) | ({_ATTRIBUTION: "true"} if attributed else {}), {}, labels)

    def _plan_labels(self, change: Change) -> None:
        planned, prior = change.planned, change.prior
        if not (change.online and known(planned["labels"])):
            planned |= dict.fromkeys(("terraform_labels", "effective_labels"), UNKNOWN)
            return
        whole, before = prior.get("effective_labels") or {}, prior.get("terraform_labels") or {}
        managed = self._managed_labels(planned["labels"], change.creating or _ATTRIBUTION in whole)
        if change.creating or managed != before:
            planned |= {"terraform_labels": managed, "effective_labels": merged(whole, before, managed)}


class TpuVmLookup(GoogleLookup):
    """A Cloud TPU node, such as one that a queued resource made."""

    name = TpuVm.name
    resource = TpuVm
    fields = lookup_fields(TpuVm)
    whole_maps: ClassVar = dict.fromkeys(("labels", "terraform_labels"), "effective_labels")
