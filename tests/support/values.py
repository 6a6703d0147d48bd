"""Values for tests: written as expressions, or drawn by hypothesis."""

from hypothesis import strategies as st

from language.diagnostics import Source
from language.evaluator import Scope, evaluate
from language.syntax.parser import parse_expression
from language.values import numbers
from language.values.constraints import parse_constraint
from language.values.model import UNKNOWN, List, Map, Null, Object, Tuple, Unknown
from language.values.sets import make_set
from language.values.strings import normalized
from language.values.types import BOOL, NUMBER, STRING, list_of, map_of, object_of, set_of, tuple_of


def parsed(text):
    return parse_expression(Source("test.tf", text))


def value_of(text, **symbols):
    """The name `unknown` stands for an unknown value of unknown type."""
    return evaluate(parsed(text), Scope(), {"unknown": UNKNOWN, **symbols})


def constraint(text):
    return parse_constraint(parsed(text))


TEXTS = st.text(st.characters(codec="utf-8"), max_size=4).map(normalized)
NUMBERS = st.one_of(
    st.integers(-3, 3),
    st.integers(-(10**30), 10**30),
    st.decimals(-1000, 1000, places=6).map(lambda number: numbers.parse(f"{number + 0:f}")),
)
TYPES = st.recursive(
    st.sampled_from([STRING, NUMBER, BOOL]),
    lambda inner: st.one_of(
        inner.map(list_of),
        inner.map(set_of),
        inner.map(map_of),
        st.lists(inner, max_size=2).map(tuple_of),
        st.dictionaries(st.sampled_from("abc"), inner, max_size=2).map(object_of),
    ),
    max_leaves=4,
)


def values_of(type_, unknowns=False):
    present = _present(type_, lambda inner: values_of(inner, unknowns))
    absent = st.sampled_from([Null(type_), Unknown(type_)] if unknowns else [Null(type_)])
    return st.integers(0, 5).flatmap(lambda roll: absent if roll == 5 else present)


def values(unknowns=False):
    return TYPES.flatmap(lambda type_: values_of(type_, unknowns))


def _present(type_, inner):
    match type_.kind:
        case "list":
            return st.lists(inner(type_.element), max_size=3).map(lambda items: List(type_.element, items))
        case "set":
            return st.lists(inner(type_.element), max_size=3).map(lambda items: make_set(type_.element, items))
        case "map":
            return st.dictionaries(TEXTS, inner(type_.element), max_size=3).map(lambda items: Map(type_.element, items))
        case "tuple":
            return st.tuples(*map(inner, type_.elements)).map(Tuple)
        case "object":
            return st.fixed_dictionaries({name: inner(each) for name, each in type_.attributes.items()}).map(Object)
    return {STRING: TEXTS, NUMBER: NUMBERS, BOOL: st.booleans()}[type_]
