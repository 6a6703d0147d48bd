"""A plan as one self-contained HTML page. The page's script draws it from JSON, and only ever as text."""

from __future__ import annotations

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from engine.explain.causes import Causes
from engine.explain.dependencies import direct_dependencies
from engine.explain.secrets import Secrets
from engine.explain.summary import summarize
from engine.plan import REPLACEMENTS, Change, Plan
from engine.views.change_text import ChangeText, is_shown
from engine.views.page.layout import lay_out
from engine.views.plan_text import NO_CHANGES, render_output_changes, shown_drift
from engine.views.style import PLAIN
from engine.views.summary_text import render_summary
from engine.views.tally import Tally
from engine.views.why_text import explanation
from language.addresses import ConfigAddress, path_of
from language.values.json_codec import dumps

_MOST_EXPLANATION_LINES = 8


def render_page(plan: Plan, secrets: Secrets) -> str:
    folder = files(__name__)
    page, style, script = ((folder / name).read_text("utf-8") for name in ("page.html", "page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    # `dumps` writes "<" as an escape, so no value can end the element that holds the data.
    data = dumps(_document(plan, secrets)).decode()
    return Template(page).substitute(style=style, script=script, digest=digest, data=data)


def _document(plan: Plan, secrets: Secrets) -> dict[str, Any]:
    entries = _entries(plan, secrets)
    needs = {str(node): [str(each) for each in needed] for node, needed in direct_dependencies(plan.graph).items()}
    # What is destroyed or deferred may have no block in the graph.
    for entry in entries:
        if entry["block"]:
            needs.setdefault(entry["block"], [])
    pending = plan.has_changes or plan.deferred
    return {
        "title": Tally.of_plan(plan).planned if pending else NO_CHANGES[plan.options.mode],
        "timestamp": plan.timestamp,
        "summary": render_summary(summarize(plan, secrets), PLAIN).partition("\n")[2],
        "entries": entries,
        "blocks": [{"name": name, "needs": needs[name], "cell": cell} for name, cell in lay_out(needs).items()],
    }


def _entries(plan: Plan, secrets: Secrets) -> list[dict[str, str]]:
    text, causes = ChangeText(PLAIN), Causes(plan, secrets)
    entries = []
    for change in plan.changes:
        if is_shown(change):
            traced = change.action in ("update", *REPLACEMENTS) or change.consequences
            why = explanation(causes.of(change), PLAIN, secrets, _MOST_EXPLANATION_LINES) if traced else ""
            entries.append(_entry(change, _kind(change), text.planned(secrets.mask_change(change)), why))
        elif change.action == "no-op":
            entries.append(_entry(change, "unchanged", ""))
    entries += [_entry(change, "drift", text.drifted(secrets.mask_change(change))) for change in shown_drift(plan)]
    for each in plan.deferred:
        target = each.address
        block = str(ConfigAddress(path_of(target.module), target.resource)) if target.resource else str(target)
        why = f"Deferred to a later round, because {each.explanation}"
        entries.append({"address": str(target), "block": block, "kind": "deferred", "diff": "", "why": why})
    if outputs := render_output_changes(plan, text, secrets):
        entries.append({"address": "Outputs", "block": "", "kind": "output", "diff": outputs, "why": ""})
    return entries


def _entry(change: Change, kind: str, diff: str, why: str = "") -> dict[str, str]:
    return {
        "address": change.address.label,
        "block": str(change.address.config),
        "kind": kind,
        "diff": diff,
        "why": why,
    }


def _kind(change: Change) -> str:
    if change.action == "no-op":
        return "import" if change.importing else "move"
    return "replace" if change.action in REPLACEMENTS else "destroy" if change.action == "delete" else change.action
