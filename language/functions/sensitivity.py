"""Functions that put marks on values, take them off, or ask about them."""

from __future__ import annotations

from language.functions.arguments import ANYTHING
from language.functions.catalog import builtin
from language.values.marks import map_items, mark, unmark
from language.values.model import EPHEMERAL, SENSITIVE, Null, Unknown, Value, traits, type_of
from language.values.types import BOOL, DYNAMIC


@builtin(ANYTHING, returns=DYNAMIC, never_null=False)
def sensitive(value: Value) -> Value:
    return mark(value, SENSITIVE)


@builtin(ANYTHING, returns=DYNAMIC, never_null=False)
def nonsensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    return mark(bare, marks & ~SENSITIVE)


@builtin(ANYTHING, returns=BOOL, never_null=False)
def issensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    if marks & SENSITIVE:
        return True
    # A value may yet turn out to be sensitive when it becomes known.
    return Unknown(BOOL) if isinstance(bare, Unknown) else False


@builtin(ANYTHING, returns=DYNAMIC, never_null=False)
def ephemeralasnull(value: Value) -> Value:
    if not traits(value) & EPHEMERAL:
        return value
    bare, marks = unmark(value)
    if not marks & EPHEMERAL:
        return mark(map_items(bare, lambda _, item: ephemeralasnull(item)), marks)
    return mark(Unknown(bare.type) if isinstance(bare, Unknown) else Null(type_of(bare)), marks & ~EPHEMERAL)
