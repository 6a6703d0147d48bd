"""A run as Terraform's machine-readable UI: one JSON object on each line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from engine.events import Event, Finished, Provisioning, Started, Stopping, Warned
from engine.explain.secrets import Secrets
from engine.plan import REPLACEMENTS, Change, Plan
from engine.views import progress
from engine.views.change_text import is_shown
from engine.views.diagnostics_json import diagnostic_document
from engine.views.json_values import dump, typed, without_empty
from engine.views.run import RunView
from engine.views.tally import Tally
from engine.views.terminal import Terminal
from language.addresses import InstanceAddress, key_text, module_text
from language.diagnostics import Diagnostic
from language.values.model import SENSITIVE, traits
from state import TERRAFORM_VERSION
from state.snapshot import StoredOutput

_ACTIONS = {"no-op": "noop", "forget": "remove"} | dict.fromkeys(REPLACEMENTS, "replace")
_REASONS = {
    "replace_because_tainted": "tainted",
    "replace_by_request": "requested",
    "replace_because_cannot_update": "cannot_update",
    "replace_by_triggers": "replace_triggered_by",
}
_FAMILIES = {"refresh": "refresh", "open": "ephemeral_op", "close": "ephemeral_op"}


def message(type_: str, text: str, level: str = "info", **members: object) -> str:
    timestamp = datetime.now().astimezone().isoformat(timespec="microseconds")
    head = {"@level": level, "@message": text, "@module": "terraform.ui", "@timestamp": timestamp}
    return dump({**head, **members, "type": type_}) + "\n"


def diagnostic_message(diagnostic: Diagnostic, place: Mapping[str, str] = {}) -> str:
    text, level = f"{diagnostic.severity.capitalize()}: {diagnostic.summary}", diagnostic.severity.removesuffix("ing")
    return message("diagnostic", text, level, **place, diagnostic=diagnostic_document(diagnostic))


class StreamView(RunView):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal)
        terminal.can_ask = False
        terminal.divert = self._diagnostics
        terminal.write(message("version", f"Terraform {TERRAFORM_VERSION}", terraform=TERRAFORM_VERSION, ui="1.3"))

    def _diagnostics(self, diagnostics: Sequence[Diagnostic]) -> None:
        for each in diagnostics:
            self.terminal.write(diagnostic_message(each))

    def _show_events(self, events: Sequence[Event], reminders: Sequence[progress.Running]) -> None:
        lines = []
        for event in events:
            if isinstance(event, Started | Finished) and event.operation != "import":
                lines.append(self._operation(event))
            elif isinstance(event, Provisioning):
                lines.append(self._provisioning(event))
            elif isinstance(event, Stopping):
                lines.append(message("log", progress.STOPPING))
        for each in reminders:
            if each.started.operation not in ("refresh", "import"):
                hook: dict[str, Any] = {"resource": _resource(each.started.address), "action": each.started.operation}
                hook["elapsed_seconds"] = round(each.seconds)
                family = _FAMILIES.get(each.started.operation, "apply")
                lines.append(message(f"{family}_progress", progress.running_line(each), hook=hook))
        self.terminal.write("".join(lines))
        self.terminal.report([event.diagnostic for event in events if isinstance(event, Warned)])

    def _operation(self, event: Started | Finished) -> str:
        hook: dict[str, Any] = {"resource": _resource(event.address)}
        if event.operation != "refresh":
            hook["action"] = event.operation
        if event.identifier and (isinstance(event, Started) or event.operation != "delete"):
            hook |= {"id_key": "id", "id_value": event.identifier}
        family = _FAMILIES.get(event.operation, "apply")
        if isinstance(event, Started):
            stage, text = "start", progress.started_line(str(event.address), event)
        else:
            stage = "errored" if event.failed and family != "refresh" else "complete"
            text = progress.finished_line(str(event.address), event)
            if family != "refresh":
                hook["elapsed_seconds"] = round(event.seconds)
        return message(f"{family}_{stage}", text, hook=hook)

    def _provisioning(self, event: Provisioning) -> str:
        hook: dict[str, Any] = {"resource": _resource(event.address), "provisioner": "local-exec"}
        lines = []
        if event.stage != "output":
            text = f"{event.address} (local-exec): Provisioning {event.stage}"
            lines.append(message(f"provision_{event.stage}", text, hook=hook))
        if event.stage in ("start", "output"):
            text = progress.provisioning_line(event)
            hook["output"] = "Executing: " * (event.stage == "start") + event.line
            lines.append(message("provision_progress", text, hook=hook))
        return "".join(lines)

    def saved_plan(self, plan: Plan) -> None:
        lines = []
        for change in plan.drift:
            document = _change(change)
            text = f"{change.address}: Drift detected ({document['action']})"
            lines.append(message("resource_drift", text, change=document))
        for change in filter(is_shown, plan.changes):
            document = _change(change)
            lines.append(message("planned_change", f"{change.address}: Plan to {document['action']}", change=document))
        lines += [message("log", f"{each.address}: Deferred, as {each.explanation}") for each in plan.deferred]
        self.terminal.write("".join(lines))

    def plan(self, plan: Plan) -> None:
        self.saved_plan(plan)
        tally = Tally.of_plan(plan)
        lines = [_summary(tally.planned, tally, "plan")]
        outputs = {
            each.name: {"sensitive": each.after_sensitive, "action": _ACTIONS.get(each.action, each.action)}
            for each in plan.outputs
        }
        if outputs:
            lines.append(message("outputs", f"Outputs: {len(outputs)}", outputs=outputs))
        self.terminal.write("".join(lines))

    def applied(self, tally: Tally, destroying: bool) -> None:
        self.terminal.write(_summary(tally.applied(destroying), tally, "destroy" if destroying else "apply"))

    def outputs(self, outputs: Mapping[str, StoredOutput], secrets: Secrets) -> None:
        documents = {}
        for name, output in sorted(outputs.items()):
            sensitive = output.sensitive or bool(traits(secrets.mask(output.value)) & SENSITIVE)
            documents[name] = {"sensitive": sensitive, **typed(output.value)}
            if sensitive:
                del documents[name]["value"]
        self.terminal.write(message("outputs", f"Outputs: {len(documents)}", outputs=documents))

    def note(self, text: str) -> None:
        """Programs have no use for remarks."""


def _resource(address: InstanceAddress) -> dict[str, Any]:
    resource = address.resource
    return {
        "addr": str(address),
        "module": module_text(address.module),
        "resource": f"{resource}{key_text(address.key)}",
        "implied_provider": resource.type.partition("_")[0],
        "resource_type": resource.type,
        "resource_name": resource.name,
        "resource_key": address.key,
    }


def _change(change: Change) -> dict[str, Any]:
    action = _ACTIONS.get(change.action, change.action)
    if action == "noop":
        action = "import" if change.importing else "move"
    return without_empty(
        resource=_resource(change.address),
        previous_resource=change.previous_address and _resource(change.previous_address),
        action=action,
        reason=_REASONS.get(change.reason, change.reason),
        importing=change.importing and {"id": change.importing.identifier},
        generated_config=change.importing and change.importing.generated_config,
    )


def _summary(text: str, tally: Tally, operation: str) -> str:
    counts = {"add": tally.added, "change": tally.changed, "import": tally.imported, "remove": tally.destroyed}
    return message("change_summary", text, changes={**counts, "action_invocation": 0, "operation": operation})
