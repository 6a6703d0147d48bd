"""The values behind an error, so that people needn't work out what a name stood for."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from language.diagnostics import Diagnostic, Span
from language.evaluator.evaluation import Evaluation
from language.evaluator.scope import Scope
from language.syntax.nodes import Expression
from language.syntax.references import traversals
from language.values.display import display
from language.values.model import Keyed, Marked, Null, Sequential, Unknown, Value
from language.values.strings import quote

_MOST_VALUES = 6
# A longer string is left out whole, since part of a copied secret would not be recognised as one.
_LONGEST_STRING = 200


def with_values(
    diagnostic: Diagnostic, expression: Expression, scope: Scope, symbols: Mapping[str, Value], about: Span | None
) -> Diagnostic:
    """The diagnostic, with the value of each reference that the expression makes on the lines of `about`."""
    whole = expression.span
    if not about or about.source is not whole.source or not whole.start <= about.start <= whole.end:
        return diagnostic
    lines = range(about.line, about.source.position(about.end)[0] + 1)
    values: dict[str, str] = {}
    for traversal in traversals(expression):
        name = traversal.span.text
        if name not in values and len(values) < _MOST_VALUES and traversal.span.line in lines:
            value, problems = Evaluation(scope, symbols).attempt(traversal)
            if not problems and not isinstance(value, Unknown):
                values[name] = _described(value)
    return replace(diagnostic, values=tuple(values.items()))


def _described(value: Value) -> str:
    if isinstance(value, Marked):
        return "secret"
    if isinstance(value, str):
        return quote(value) if len(value) <= _LONGEST_STRING else f"a string of {len(value)} characters"
    if isinstance(value, Keyed | Sequential):
        kind, count = value.type.kind, len(value.items)
        return f"{'an' if kind == 'object' else 'a'} {kind} with {count} item{'s' * (count != 1)}"
    return "null" if isinstance(value, Null) else display(value)
