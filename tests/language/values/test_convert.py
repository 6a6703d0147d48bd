import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.diagnostics import EngineError
from language.values.convert import convert
from language.values.model import NOT_NULL, SENSITIVE, List, Marked, Null, Refinement, Unknown, same, type_of
from language.values.operations import at_path, equals
from language.values.sets import make_set
from language.values.types import DYNAMIC, NUMBER, STRING, list_of, set_of, tuple_of
from language.values.unify import convertible, unify
from language.values.unknowns import unknown_as_null
from tests.support.values import TYPES, constraint, value_of, values, values_of


def failure(type_text, text):
    with pytest.raises(EngineError) as raised:
        constraint(type_text).apply(value_of(text))
    return raised.value.diagnostics[0]


def test_an_error_leads_to_the_part_at_fault():
    found = failure("map(list(number))", '{ a = [1], b = [2, "x"] }')
    assert found.path == ("b", 1)
    assert found.detail.startswith('at ["b"][1], a number is required')


def test_a_missing_attribute_names_its_near_miss():
    assert '"max_sise"' in failure("object({ max_size = number })", "{ max_sise = 1 }").detail


@pytest.mark.parametrize("type_text", ["map(number)", "object({ hunter3 = string })", "list(string)", "bool"])
def test_an_error_shows_nothing_of_a_sensitive_value(type_text):
    found = failure(type_text, 'sensitive({ hunter2 = "swordfish" })')
    assert "hunter2" not in found.detail and "swordfish" not in found.detail
    assert found.path == ()


def test_marks_stay_where_they_are_except_in_a_set():
    given = value_of("[sensitive(1), 2]")
    assert convert(given, list_of(STRING)) == List(STRING, [Marked("1", SENSITIVE), "2"])
    assert convert(given, set_of(STRING)) == Marked(make_set(STRING, ["1", "2"]), SENSITIVE)


def test_an_unknown_tuple_keeps_its_length():
    pair = tuple_of([STRING, NUMBER])
    assert convert(Unknown(pair, NOT_NULL), list_of(DYNAMIC)) == List(STRING, [Unknown(STRING)] * 2)
    assert convert(Unknown(pair), set_of(STRING)) == Unknown(set_of(STRING), Refinement(min_length=1, max_length=2))


def test_defaults_are_filled_in_at_every_depth():
    pools = constraint(
        "map(object({ size = optional(number, 1), disk = optional(object({ gb = optional(number, 20) }), {}) }))"
    )
    filled = pools.apply(value_of('{ a = {}, b = { size = null, disk = { gb = "5" } }, c = null }'))
    assert filled.items["a"] == value_of("{ size = 1, disk = { gb = 20 } }")
    assert filled.items["b"] == value_of("{ size = 1, disk = { gb = 5 } }")
    assert filled.items["c"] == Null(filled.element)


def test_a_constraint_does_not_confuse_one_value_with_the_last():
    names = constraint("list(string)")
    assert [names.apply(value_of(text)).items for text in ("[1]", "[true]", "[1]")] == [["1"], ["true"], ["1"]]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("list(strng)", "strng", 'Did you mean "string"'),
        ('"string"', '"string"', "no quotes"),
        ("list(map)", "map", "takes one argument"),
        ("list(optional(string))", "optional(string)", "Only an attribute"),
        ("object({ a = string, a = bool })", "a", "given twice"),
        ('object({ a = optional(number, "x") })', '"x"', "a number is required"),
        ("object({ a = optional(number, var.x) })", "var.x", "must be a constant"),
        ("object({ a = optional(number, try(1)) })", "try(1)", "can't call a function"),
        ("tuple(string)", "string", "tuple([string, number])"),
    ],
)
def test_a_bad_constraint_is_refused_at_its_place(text, place, words):
    with pytest.raises(EngineError) as raised:
        constraint(text)
    (found,) = raised.value.diagnostics
    assert found.span.text == place
    assert words in found.detail


def test_a_path_picks_up_the_marks_on_its_way():
    value = value_of("{ a = sensitive([{ b = 1 }]) }")
    assert at_path(value, ("a", 0, "b")) == Marked(1, SENSITIVE)
    assert at_path(value, ("a", 1)) is None


@given(values(unknowns=True), TYPES)
def test_a_conversion_that_succeeds_gives_the_type_and_is_final(value, target):
    try:
        converted = convert(value, target)
    except EngineError:
        return
    assert type_of(converted) is target
    assert convertible(type_of(value), target)
    assert same(convert(converted, target), converted)


@given(st.lists(TYPES, min_size=1, max_size=3))
def test_every_type_converts_to_what_they_unify_to(types):
    unified = unify(types)
    assert unified is None or all(convertible(each, unified) for each in types)


@given(TYPES.flatmap(lambda type_: st.tuples(st.just(type_), st.lists(values_of(type_), max_size=4))))
def test_a_set_ignores_order_and_repeats(pair):
    element, items = pair
    made = make_set(element, items)
    assert equals(made, make_set(element, items[::-1] + items)) is True
    assert len(made.items) == len(set(items))


@given(values(unknowns=True))
def test_equality_never_rules_out_what_an_unknown_could_become(value):
    assert equals(value, unknown_as_null(value)) is not False
