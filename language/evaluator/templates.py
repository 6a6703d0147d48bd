"""String templates."""

from __future__ import annotations

from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.syntax.nodes import Literal, Template, TemplateFor
from language.values.marks import mark, unmark
from language.values.model import Refinement, Sequential, Unknown, Value
from language.values.strings import normalized, safe_prefix
from language.values.types import STRING

_LONGEST_PREFIX = 128


@evaluates(Template)
def _template(expression: Template, run: Evaluation) -> Value:
    text = ""
    prefix: str | None = None
    marks = 0
    for part in expression.parts:
        value = part.value if type(part) is Literal else HANDLERS[type(part)](part, run)
        if type(value) is str:
            text += value
        elif type(value) is int:
            text += str(value)
        else:
            piece, part_marks = unmark(value)
            marks |= part_marks
            if isinstance(piece, Unknown):
                prefix = text if prefix is None else prefix
            else:
                converted = run.required(piece, STRING, "Invalid template interpolation value", part.span)[0]
                text += converted if isinstance(converted, str) else ""
    if prefix is not None:
        start = prefix.encode()[:_LONGEST_PREFIX].decode(errors="ignore")
        return mark(Unknown(STRING, Refinement(not_null=True, prefix=safe_prefix(start))), marks)
    return text if not marks and text.isascii() else mark(normalized(text), marks)


@evaluates(TemplateFor)
def _template_for(expression: TemplateFor, run: Evaluation) -> Value:
    results, marks = unmark(run.value(expression.loop))
    if not isinstance(results, Sequential):
        return Unknown(STRING)
    pieces: list[str] = []
    all_marks = marks
    for item in results.items:
        if type(item) is str:
            pieces.append(item)
            continue
        piece, item_marks = run.required(item, STRING, "Invalid template interpolation value", expression.span)
        if not isinstance(piece, str):
            return mark(Unknown(STRING), marks)
        pieces.append(piece)
        all_marks |= item_marks
    return mark(normalized("".join(pieces)), all_marks)
