"""`tostring` and its like."""

from __future__ import annotations

from language.diagnostics import EngineError
from language.functions.arguments import ANYTHING
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import Unknown, Value
from language.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, list_of, map_of, set_of


def _define(name: str, wanted: Type) -> None:
    @builtin(ANYTHING, returns=wanted, name=name, never_null=False)
    def converted(value: Value) -> Value:
        try:
            result = convert(value, wanted)
        except EngineError as problem:
            raise ArgumentError.of(0, problem) from None
        bare, marks = unmark(value)
        # Terraform forgets what it knew about an unknown value here.
        return mark(Unknown(wanted), marks) if isinstance(bare, Unknown) else result


for _type in (STRING, NUMBER, BOOL, list_of(DYNAMIC), set_of(DYNAMIC), map_of(DYNAMIC)):
    _define(f"to{_type.kind}", _type)
