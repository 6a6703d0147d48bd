"""The summary that ends a plan, as text."""

from __future__ import annotations

from engine.explain.summary import Section, Summary
from engine.views.style import Colour, Style, printable
from language.diagnostics import plural

_COLOURS: dict[str, Colour] = {"delete": "red", "replace": "red", "update": "yellow", "create": "green"}
_MOST_RENAMES = 50


def render_summary(summary: Summary, style: Style) -> str:
    if not summary.sections:
        return ""
    lines = [style("Summary:", "bold")]
    for section in summary.sections:
        lines += _section(section, style)
    if summary.renames:
        lines += ["", "Some of what is destroyed is created again under another address. To keep it, add:"]
        for source, destination in summary.renames[:_MOST_RENAMES]:
            lines += ["", "  moved {", f"    from = {source}", f"    to   = {destination}", "  }"]
        if more := len(summary.renames[_MOST_RENAMES:]):
            lines += ["", f"  The next plan will show {plural(more, 'more block')}."]
    return "\n".join([*lines, ""])


def _section(section: Section, style: Style) -> list[str]:
    lines = ["  " + style(f"{section.title} ({section.objects})", "bold", _COLOURS.get(section.action, "cyan"))]
    lines += [f"    {style('Root cause:', 'bold')} {printable(each)}" for each in section.root_causes]
    pad = " " * (6 if section.root_causes else 4)
    for line in section.lines:
        count = f" ({line.objects})" if line.objects > 1 else ""
        lines.append(f"{pad}{line.subject}{count}{', ' if line.remark else ''}{printable(line.remark)}")
        lines += [f"{pad}  {style('! ' + printable(each), 'yellow')}" for each in line.consequences]
    if section.left_out:
        lines.append(f"{pad}and {section.left_out} more")
    return lines
