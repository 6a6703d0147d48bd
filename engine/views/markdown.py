"""A plan as a pull request's comment. All that a user wrote is inside code fences, where it stays text."""

from __future__ import annotations

import re

from engine.explain.secrets import Secrets
from engine.explain.summary import summarize
from engine.plan import REPLACEMENTS, Plan
from engine.views.change_text import ChangeText, is_shown
from engine.views.plan_text import NO_CHANGES, render_output_changes, shown_drift
from engine.views.style import PLAIN
from engine.views.summary_text import render_summary
from engine.views.tally import Tally
from language.diagnostics import plural

# GitHub takes 65,536 characters. The rest is left for the headings, and for what a bot adds.
_MOST_BYTES = 60_000
_MOST_SUMMARY_BYTES = 20_000
_MOST_ENTRY_BYTES = 8_000


def render_markdown(plan: Plan, secrets: Secrets) -> str:
    if not plan.has_changes and not plan.deferred:
        return f"### {NO_CHANGES[plan.options.mode]}\n"
    text = ChangeText(PLAIN)
    parts = [f"### {Tally.of_plan(plan).planned}\n"]
    if summary := render_summary(summarize(plan, secrets), PLAIN):
        parts.append(_fenced(_cut(summary, _MOST_SUMMARY_BYTES), "text"))
    changes = [change for change in plan.changes if is_shown(change)]
    destructive = ("delete", *REPLACEMENTS)
    groups = {
        "Destructive changes": [text.planned(secrets.mask_change(c)) for c in changes if c.action in destructive],
        "Changes to outputs": list(filter(None, [render_output_changes(plan, text, secrets)])),
        "Other changes": [text.planned(secrets.mask_change(c)) for c in changes if c.action not in destructive],
        "Changed outside this configuration": [text.drifted(secrets.mask_change(c)) for c in shown_drift(plan)],
    }
    left_out = 0
    for title, entries in groups.items():
        kept = _fitting(entries, _MOST_BYTES - len("".join(parts).encode()))
        left_out += len(entries) - len(kept)
        if kept:
            start = "<details open>" if title == "Destructive changes" else "<details>"
            parts.append(f"{start}<summary>{title}</summary>\n\n{_fenced(chr(10).join(kept), 'diff')}\n</details>\n")
    if left_out:
        parts.append(f"Left out to fit in a comment: {plural(left_out, 'diff')}. `engine show` has them all.\n")
    return "\n".join(parts)


def _fitting(entries: list[str], room: int) -> list[str]:
    kept = []
    for entry in entries:
        entry = _cut(_as_diff(entry), _MOST_ENTRY_BYTES)
        room -= len(entry.encode()) + 1
        if room < 0:
            break
        kept.append(entry)
    return kept


def _as_diff(text: str) -> str:
    """A diff is coloured by the first character of each line."""
    return re.sub(r"(?m)^( +)([-+~]) ", lambda found: f"{found[2].replace('~', '!')}{found[1]} ", text)


def _cut(text: str, most: int) -> str:
    data = text.encode()
    return text if len(data) <= most else data[:most].decode(errors="ignore") + "\n  ... cut short\n"


def _fenced(text: str, language: str) -> str:
    """Only a line that starts with a fence can end one, so such lines are indented too far to count."""
    return f"```{language}\n{re.sub(r'(?m)^ {0,3}(?=```)', '    ', text)}```\n"
