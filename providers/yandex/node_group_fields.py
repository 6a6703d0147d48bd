"""The attributes of yandex_kubernetes_node_group."""

from __future__ import annotations

import re

from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import between, matching
from providers.driver.fields import (
    STRING_MAP,
    STRINGS,
    Data,
    Field,
    Fields,
    block,
    computed,
    computed_block,
    optional,
    required,
)
from providers.driver.protobuf import both_blank
from providers.yandex import maintenance
from providers.yandex.template_fields import TEMPLATE, chosen, labels_check, part

_EFFECTS = {"NoSchedule": "NO_SCHEDULE", "PreferNoSchedule": "PREFER_NO_SCHEDULE", "NoExecute": "NO_EXECUTE"}
_TAINT = f"([^=:]+)=([^=:]*):({'|'.join(_EFFECTS)})"


def _taints_fault(taints: list[str]) -> str | None:
    if all(re.fullmatch(_TAINT, taint) for taint in taints):
        return None
    return f'must each be "key=value:Effect", where the effect is one of {", ".join(_EFFECTS)}'


def _taint_to_api(taint: str) -> Data:
    key, value, effect = re.split("[=:]", taint)
    return {"key": key, "value": value, "effect": _EFFECTS[effect]}


def _taint_from_api(taint: Data) -> str:
    return f"{taint.get('key', '')}={taint.get('value', '')}:{taint.get('effect', '').title().replace('_', '')}"


def _count(description: str, api: str = "", highest: int | None = None) -> Field:
    return required(NUMBER, description, api=api, to_api=str, check=between(0, highest))


_SCALE_POLICY: Fields = {
    "fixed_scale": block(
        {"size": chosen(NUMBER, "How many nodes.", to_api=str, check=between(0))},
        "A fixed size.",
        exactly_one=("fixed_scale", "auto_scale"),
    ),
    "auto_scale": block(
        {
            "min": _count("The fewest nodes.", "minSize"),
            "max": _count("The most nodes.", "maxSize"),
            "initial": _count("The nodes that it starts with.", "initialSize"),
        },
        "Lets the autoscaler choose. Adding or removing this block replaces the group.",
        check=lambda scale: 'must not have "min" above "max"' if (scale["min"] or 0) > (scale["max"] or 0) else None,
    ),
}
_LOCATION: Fields = {
    "zone": chosen(STRING, "Its zone.", api="zoneId"),
    "subnet_id": optional(
        STRING,
        "Its subnet. Changing it replaces the group.",
        computed=True,
        deprecated='Set "subnet_ids" in a "network_interface" block.',
    ),
}
_DEPLOY_POLICY: Fields = {
    "max_expansion": _count("How many extra nodes an update may make.", highest=100),
    "max_unavailable": _count("How many nodes it may take away at once.", highest=100),
}
_VERSION_INFO: Fields = {
    "current_version": computed(STRING, "The version that it runs."),
    "new_revision_available": computed(BOOL, "Whether that has a newer revision."),
    "new_revision_summary": computed(STRING, "What the revision changes."),
    "version_deprecated": computed(BOOL, "Whether the version is on its way out."),
}

FIELDS: Fields = {
    "id": computed(STRING, "The group's id."),
    "cluster_id": required(STRING, "Its cluster.", replaces=True),
    "name": chosen(
        STRING,
        "Unique in its folder.",
        check=matching("[a-z]([-a-z0-9]{0,61}[a-z0-9])?", "a lower-case DNS label that starts with a letter"),
    ),
    "description": chosen(STRING, "Free text.", check=matching("(?s).{0,256}", "at most 256 characters")),
    "labels": chosen(STRING_MAP, "Labels of the group itself.", check=labels_check(64)),
    "version": chosen(
        STRING, "Kubernetes' major.minor. Without it, the cluster's.", api="versionInfo.currentVersion", send="version"
    ),
    "node_labels": optional(STRING_MAP, "Kubernetes labels of its nodes."),
    "node_taints": optional(
        STRINGS,
        "Kubernetes taints, each `key=value:Effect`.",
        check=_taints_fault,
        to_api=lambda taints: [_taint_to_api(each) for each in taints],
        from_api=lambda taints: [_taint_from_api(each) for each in taints],
    ),
    "allowed_unsafe_sysctls": optional(STRINGS, "The unsafe sysctls that pods may set.", replaces=True),
    "variables": optional(
        STRING_MAP,
        "Variables for the template.",
        to_api=lambda variables: [{"key": key, "value": value} for key, value in variables.items()],
        from_api=lambda variables: {each["key"]: each.get("value", "") for each in variables},
    ),
    "workload_identity_federation": block(
        {"enabled": required(BOOL, "Whether it is on.")}, "Lets pods act as service accounts.", same=both_blank
    ),
    "scale_policy": block(_SCALE_POLICY, "Its size: one of these.", required=True),
    "allocation_policy": part(
        {"location": part(_LOCATION, "A place for nodes.", shape="list", api="locations")}, "Where its nodes run."
    ),
    "deploy_policy": part(
        _DEPLOY_POLICY,
        "How quickly its nodes are replaced.",
        check=lambda policy: None if any(policy.values()) else "must not have 0 for both of its numbers",
    ),
    "maintenance_policy": part(maintenance.POLICY, "When the cloud may work on its nodes."),
    "instance_template": block(TEMPLATE, "What its machines are like.", required=True, api="nodeTemplate"),
    "status": computed(STRING, "Such as running or reconciling.", from_api=str.lower),
    "created_at": computed(STRING, "When it was made.", from_api=lambda moment: re.sub(r"\.[0-9]+", "", moment)),
    "instance_group_id": computed(STRING, "The instance group behind it."),
    "version_info": computed_block(_VERSION_INFO, "About its version."),
}
