"""The attributes of google_tpu_v2_queued_resource."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from language.durations import seconds
from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, duration, matching, one_of
from providers.driver.fields import STRINGS, Field, Fields, block, computed, computed_block, optional, required
from providers.driver.protobuf import both_blank, unix_time
from providers.google.node_fields import NODE, TPU_ID, added
from providers.google.tpu import TPU_COMMON

TIERS = ("spot", "best_effort", "guaranteed")
# What the real provider has of a node here.
_ORIGINAL = ("runtime_version", "accelerator_type", "description", "network_config")


def _length(description: str) -> Field:
    return optional(
        STRING,
        f'{description} Such as "3600s" or "1h".',
        check=duration,
        same=lambda stored, written: seconds(stored) == seconds(written),
        to_api=lambda text: f"{seconds(text):.9f}".rstrip("0").rstrip(".") + "s",
    )


def _moment(description: str) -> Field:
    return optional(
        STRING,
        description,
        check=lambda text: 'must be a time such as "2030-01-31T08:00:00Z"' if unix_time(text) is None else None,
        same=lambda stored, written: unix_time(stored) == unix_time(written),
    )


def _exclusive(fields: Fields) -> Fields:
    return {name: replace(field, conflicts=tuple(n for n in fields if n != name)) for name, field in fields.items()}


def _same_parent(stored: str, written: str) -> bool:
    """The API answers with the project's number."""
    old, new = stored.split("/"), written.split("/")
    return len(old) == 4 and old[1].isdecimal() and not new[1].isdecimal() and old[2:] == new[2:]


_NODE: Fields = {
    name: replace(field, replaces=True, lingers=name not in _ORIGINAL and not field.computed)
    for name, field in NODE.items()
}
_MULTI_NODE: Fields = {
    "node_count": required(NUMBER, "How many slices: 2 or more.", check=between(2), replaces=True),
    "node_id_prefix": added(
        optional(STRING, "The nodes are PREFIX-0, PREFIX-1... Without it, `name`.", check=TPU_ID, replaces=True)
    ),
    "workload_type": added(
        optional(
            STRING,
            "THROUGHPUT_OPTIMIZED or AVAILABILITY_OPTIMIZED.",
            check=one_of("THROUGHPUT_OPTIMIZED", "AVAILABILITY_OPTIMIZED"),
            replaces=True,
        )
    ),
}
_NODE_SPEC: Fields = {
    "parent": required(
        STRING,
        "`projects/P/locations/Z`.",
        replaces=True,
        same=_same_parent,
        check=matching("projects/[^/]+/locations/[^/]+", '"projects/PROJECT/locations/ZONE"'),
    ),
    "node_id": optional(
        STRING, "The name of its one node.", replaces=True, lingers=True, check=TPU_ID, conflicts=("multi_node_params",)
    ),
    "multi_node_params": added(block(_MULTI_NODE, "Several nodes that make one multislice.")),
    "node": block(_NODE, "What each node is like.", required=True),
}
_POLICY = {
    "valid_until_duration": _length("It fails if it has no nodes after this long."),
    "valid_until_time": _moment("It fails if it has no nodes by then."),
    "valid_after_duration": _length("It gets no nodes until this long has passed."),
    "valid_after_time": _moment("It gets no nodes before then."),
    "valid_interval": block({"start_time": _moment("Included."), "end_time": _moment("Excluded.")}, "Both bounds."),
}
_RUN_DURATION = {
    "max_run_duration": _length("How long its nodes may run."),
    "termination_time": _moment("When its nodes are ended."),
}
_GUARANTEED = {
    "min_duration": _length("The least time for which it keeps its nodes."),
    "reserved": optional(BOOL, "Whether it uses reserved capacity."),
}
_ERROR: Fields = {
    "code": computed(NUMBER, "The gRPC status."),
    "message": computed(STRING, "Why it failed."),
    "details": computed(
        STRINGS, "Each as JSON.", from_api=lambda details: [msgspec.json.encode(each).decode() for each in details]
    ),
}
_REQUEST: Fields = {
    **_exclusive(
        {
            "spot": block({}, "Spot capacity, which may be preempted. With no tier, it is on demand."),
            "best_effort": block({}, "Preemptible capacity."),
            "guaranteed": block(_GUARANTEED, "Capacity that isn't preempted."),
        }
    ),
    "queueing_policy": block(_exclusive(_POLICY), "When it may get its nodes. Set one only.", same=both_blank),
    "run_duration": block(_exclusive(_RUN_DURATION), "When its nodes are ended. Set one only.", same=both_blank),
    "reservation_name": optional(STRING, "`projects/P/locations/Z/reservations/R`."),
    "provisioning_model": optional(
        STRING,
        "STANDARD, SPOT, RESERVATION_BOUND or FLEX_START.",
        check=one_of("STANDARD", "SPOT", "RESERVATION_BOUND", "FLEX_START"),
    ),
}

FIELDS: Fields = {
    **TPU_COMMON,
    "tpu": block({"node_spec": block(_NODE_SPEC, "A node, or a multislice.", "list")}, "The nodes that it asks for."),
    **{name: added(replace(field, replaces=True)) for name, field in _REQUEST.items()},
    "force_delete": optional(BOOL, "Whether destroying it may delete running nodes.", default=True, local=True),
    "wait_for_active": optional(BOOL, "Whether a create waits for its nodes.", default=False, local=True),
    "state": computed_block(
        {
            "state": computed(STRING, "Such as WAITING_FOR_RESOURCES, ACTIVE, SUSPENDED or FAILED."),
            "state_initiator": computed(STRING, "USER or SERVICE: who suspended it."),
            "failed_data": computed_block({"error": computed_block(_ERROR)}, "Why it failed."),
        },
        "How far it has got.",
    ),
}
