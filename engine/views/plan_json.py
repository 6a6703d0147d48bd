"""A plan in Terraform's documented JSON representation. Sensitive values are in it, as they are in Terraform's."""

from __future__ import annotations

from typing import Any

from engine.plan import Change, Deferral, OutputChange, Plan
from engine.views.checks_json import planned_checks
from engine.views.configuration_json import configuration_document
from engine.views.json_values import is_unknown, known_part, sensitive_tree, typed, unknown_tree, without_empty
from engine.views.state_json import identification, module_tree, object_values, state_document
from language.addresses import module_text
from language.values.model import Null, Path, Value, is_known
from state import TERRAFORM_VERSION

_ACTIONS = {"delete-then-create": ["delete", "create"], "create-then-delete": ["create", "delete"]}


def plan_document(plan: Plan) -> dict[str, Any]:
    prior = state_document(plan.prior_state, plan.schemas)
    prior.pop("checks", None)
    relevant = [{"resource": str(address), "attribute": _path(path)} for address, path in plan.relevant_attributes]
    listed = [each for each in plan.changes if each.action != "delete" or each.address.resource.mode == "managed"]
    return {
        "format_version": "1.2",
        "terraform_version": TERRAFORM_VERSION,
        **without_empty(
            variables={name: {"value": known_part(value)} for name, value in sorted(_variables(plan).items())},
            planned_values=_planned_values(plan),
            resource_drift=[_resource_change(change) for change in plan.drift],
            resource_changes=[_resource_change(change) for change in listed],
            deferred_changes=[_deferred(each) for each in plan.deferred],
            output_changes={output.name: _output_change(output) for output in plan.outputs},
            prior_state=prior if "values" in prior else None,
            configuration=configuration_document(plan),
            relevant_attributes=relevant,
            checks=planned_checks(plan.checks),
        ),
        "timestamp": plan.timestamp,
        "applyable": plan.is_applyable,
        "complete": not (plan.deferred or plan.options.targets or plan.options.excludes),
        "errored": False,
    }


def _variables(plan: Plan) -> dict[str, Value]:
    declared = plan.configuration.root.variables
    values = {name: plan.variables.get(name, each.default) for name, each in declared.items() if not each.ephemeral}
    return {name: value for name, value in values.items() if value is not None}


def _planned_values(plan: Plan) -> dict[str, Any]:
    resources = []
    for change in plan.changes:
        if change.action != "delete" and not change.address.deposed:
            document = identification(change.address, change.provider)
            document |= object_values(change.after, change.schema.version)
            if not isinstance(change.after_identity, Null):
                document["identity_schema_version"] = change.schema.identity_version
                document["identity"] = known_part(change.after_identity)
            resources.append((change.address, document))
    outputs = {
        output.name: {"sensitive": output.before_sensitive or output.after_sensitive}
        | (typed(output.after) if is_known(output.after) else {})
        for output in plan.outputs
        if output.action != "delete"
    }
    return without_empty(outputs=outputs) | {"root_module": module_tree(resources)}


def _path(path: Path) -> list[Any]:
    return [known_part(step) for step in path]


def _resource_change(change: Change) -> dict[str, Any]:
    body = {
        "actions": _ACTIONS.get(change.action, [change.action]),
        "before": known_part(change.before),
        "after": known_part(change.after),
        "after_unknown": {} if is_known(change.after) else unknown_tree(change.after),
        "before_sensitive": sensitive_tree(change.before),
        "after_sensitive": sensitive_tree(change.after),
    }
    body |= without_empty(
        replace_paths=[_path(path) for path in change.replace_paths],
        before_identity=known_part(change.before_identity),
        after_identity=known_part(change.after_identity),
    )
    if importing := change.importing:
        body["importing"] = without_empty(id=importing.identifier, identity=known_part(importing.identity))
        body |= without_empty(generated_config=importing.generated_config)
    return identification(change.address, change.provider) | without_empty(
        previous_address=change.previous_address and str(change.previous_address),
        module_address=module_text(change.address.module),
        deposed=change.address.deposed,
        change=body,
        action_reason=change.reason,
    )


def _output_change(output: OutputChange) -> dict[str, Any]:
    sensitive = output.before_sensitive or output.after_sensitive
    return {
        "actions": [output.action],
        "before": known_part(output.before),
        **({} if is_unknown(output.after) else {"after": known_part(output.after)}),
        "after_unknown": False if is_known(output.after) else unknown_tree(output.after),
        "before_sensitive": sensitive,
        "after_sensitive": sensitive,
    }


def _deferred(deferral: Deferral) -> dict[str, Any]:
    """Nothing is known of a deferred change but its address, which may be a whole resource's or module's."""
    target = deferral.address
    document: dict[str, Any] = {"address": str(target)} | without_empty(module_address=module_text(target.module))
    if target.resource:
        document |= {"mode": target.resource.mode, "type": target.resource.type, "name": target.resource.name}
    if target.key is not None:
        document["index"] = target.key
    return {"reason": deferral.reason, "resource_change": document}
