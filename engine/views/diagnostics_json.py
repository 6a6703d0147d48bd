"""A diagnostic as `validate -json` and the event stream hold it."""

from __future__ import annotations

from typing import Any

from engine.views.diagnostics import enclosing_block, excerpt
from engine.views.json_values import without_empty
from language.diagnostics import Diagnostic, Source


def diagnostic_document(diagnostic: Diagnostic) -> dict[str, Any]:
    document: dict[str, Any] = {
        "severity": diagnostic.severity,
        "summary": diagnostic.summary,
        "detail": diagnostic.detail,
        **without_empty(address=diagnostic.address),
    }
    if span := diagnostic.span:
        source, shown = span.source, excerpt(span)
        start, end = _position(source, span.start), _position(source, span.end)
        document["range"] = {"filename": source.name, "start": start, "end": end}
        document["snippet"] = {
            "context": enclosing_block(span) or None,
            "code": shown.text,
            "start_line": span.line,
            "highlight_start_offset": len(source.text[shown.start : span.start].encode()),
            "highlight_end_offset": len(source.text[shown.start : min(span.end, shown.end)].encode()),
            "values": [{"traversal": name, "statement": f"is {value}"} for name, value in diagnostic.values],
        }
    return document


def _position(source: Source, offset: int) -> dict[str, int]:
    line, column = source.position(offset)
    return {"line": line, "column": column, "byte": len(source.text[:offset].encode())}
