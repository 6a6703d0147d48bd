"""Errors and warnings as text, each with the source line that caused it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from engine.views.style import Colour, Style, printable
from language.diagnostics import Diagnostic, Span, plural

_MAX_LINES = 5
# A minified JSON file is one line, so only this much is shown on either side of a fault.
_MARGIN = 120
_BLOCK_HEADER = (
    r"((?:resource|data|ephemeral|module|variable|output|provider|check|run|locals|terraform|moved|removed|import)"
    r'(?: +"[^"\n]*")*) *\{'
)


def render_all(
    diagnostics: Iterable[Diagnostic], style: Style, compact: bool = False, consolidated: Sequence[str] = ("warning",)
) -> str:
    """Warnings, and then errors. Similar ones are shown once if their severity is among the `consolidated`."""
    errors: list[Diagnostic] = []
    warnings: dict[str, list[Diagnostic]] = {}
    for each in diagnostics:
        group = errors if each.severity == "error" else warnings.setdefault(each.summary, [])
        group.append(each)
    if compact and warnings and not errors:
        return _compact(warnings.values(), style)
    parts: list[str] = []
    for group in filter(None, (*warnings.values(), errors)):
        merges = group[0].severity in consolidated
        parts += _similar(group, style) if merges else dict.fromkeys(render(each, style) for each in group)
    return "".join(parts)


def _similar(group: Sequence[Diagnostic], style: Style) -> list[str]:
    """Those that differ in their wording each have something to say. The rest are only counted."""
    by_detail: dict[tuple[str, str], list[Diagnostic]] = {}
    for each in group:
        by_detail.setdefault((each.summary, each.detail), []).append(each)
    return [render(first, style, len(rest)) for first, *rest in by_detail.values()]


def render(diagnostic: Diagnostic, style: Style, more: int = 0) -> str:
    colour: Colour = "red" if diagnostic.severity == "error" else "yellow"
    label = style(f"{diagnostic.severity.capitalize()}: ", "bold", colour)
    place = [f"  with {diagnostic.address},"] if diagnostic.address else []
    if diagnostic.span:
        place += _place(diagnostic.span, style)
    place += [printable(f"    │ {name} is {value}") for name, value in diagnostic.values]
    paragraphs = [
        label + style(printable(diagnostic.summary), "bold"),
        "\n".join(place).removesuffix("," if not diagnostic.span else ""),
        printable(diagnostic.detail).rstrip(),
        f"(and {plural(more, f'more similar {diagnostic.severity}')})" if more else "",
    ]
    text = "\n\n".join(filter(None, paragraphs))
    if not style.coloured:
        return f"\n{text}\n"
    bar = style("│", colour)
    boxed = "".join([f"{bar} {line}\n" for line in text.split("\n")])
    return f"{style('╷', colour)}\n{boxed}{style('╵', colour)}\n"


def _compact(groups: Iterable[Sequence[Diagnostic]], style: Style) -> str:
    lines = ["", style("Warnings:", "bold", "yellow"), ""]
    for first, *rest in groups:
        lines.append(f"- {printable(first.summary)}")
        more = f" (and {len(rest)} more)" if rest else ""
        if first.span:
            lines.append(f"  on {printable(first.span.source.name)} line {first.span.line}{more}")
        elif more:
            lines.append(f" {more}")
    return "\n".join([*lines, "", "Leave out -compact-warnings to see them in full.", ""])


def enclosing_block(span: Span) -> str:
    """The header of the top-level block around a span, such as `resource "a" "b"`, or ""."""
    text, starts = span.source.text, span.source.line_starts
    header = re.compile(_BLOCK_HEADER)
    for line in range(span.line - 1, -1, -1):
        if found := header.match(text, starts[line]):
            return found[1]
        if text.startswith("}", starts[line]) and line < span.line - 1:
            break
    return ""


def excerpt(span: Span) -> Span:
    """The lines that a span touches, cut short where they are very many or very long."""
    text, starts = span.source.text, span.source.line_starts
    first = span.line
    last = min(span.source.position(max(span.start, span.end - 1))[0], first + _MAX_LINES - 1)
    end = starts[last] - 1 if last < len(starts) else len(text)
    end = min(end, span.end + _MARGIN, span.start + _MARGIN * _MAX_LINES)
    return Span(span.source, max(starts[first - 1], span.start - _MARGIN), end)


def _place(span: Span, style: Style) -> list[str]:
    block = enclosing_block(span)
    lines = [printable(f"  on {span.source.name} line {span.line}{f', in {block}' if block else ''}:")]
    shown = excerpt(span)
    offset = shown.start
    for number, line in enumerate(shown.text.split("\n"), span.line):
        start, end = max(span.start - offset, 0), max(span.end - offset, 0)
        before, fault, after = (printable(part) for part in (line[:start], line[start:end], line[end:]))
        lines.append(f"{number:4}: {before}{style(fault, 'underline')}{after}")
        offset += len(line) + 1
    return lines
