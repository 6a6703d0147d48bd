import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.values.convert import convert
from language.values.marks import mark_paths, marked_paths, strip
from language.values.model import EPHEMERAL, SENSITIVE, Null, Object, Refinement, Unknown, same, type_of
from language.values.types import NUMBER, STRING, list_of
from language.values.unknowns import unknown_as_null
from providers.changes import (
    empty_object,
    mark_sensitive,
    normalize_legacy,
    null_write_only,
    plan_faults,
    planned_data,
    proposed_new,
    result_faults,
    write_only_paths,
)
from providers.schema import Attribute, Block, Nested
from tests.support.values import value_of, values, values_of

ARGUMENT = Attribute(STRING, optional=True)
COMPUTED = Attribute(STRING, computed=True)
INNER = Block({"name": ARGUMENT, "id": COMPUTED})
SECRETS = Block({"key": Attribute(STRING, optional=True, sensitive=True), "once": Attribute(STRING, write_only=True)})
BLOCK = Block(
    {
        "id": COMPUTED,
        "name": ARGUMENT,
        "zone": Attribute(STRING, optional=True, computed=True),
        "password": Attribute(STRING, optional=True, write_only=True),
        "tags": Attribute(list_of(STRING), optional=True, sensitive=True),
        "disk": Attribute(INNER.type, optional=True, computed=True, nested=Nested("single", INNER)),
    },
    {
        "ordered": Nested("list", INNER),
        "unordered": Nested("set", INNER),
        "keyed": Nested("map", INNER),
        "login": Nested("list", SECRETS),
    },
)
ABSENT = Null(BLOCK.type)


def thing(text=""):
    """An object of BLOCK. `o(NAME, ID)` is shorthand for one of INNER."""
    given_ = value_of("{" + re.sub(r"o\((.*?), (.*?)\)", r"{name = \1, id = \2}", text) + "}").items
    return Object(
        empty_object(BLOCK).items | {name: convert(each, BLOCK.type.attributes[name]) for name, each in given_.items()}
    )


@pytest.mark.parametrize(
    ("prior", "config", "proposed"),
    [
        ('id = "1", name = "a", zone = "z"', "", 'id = "1", zone = "z"'),
        ('zone = "z"', "zone = unknown", "zone = unknown"),
        ('ordered = [o("a", "1")]', 'ordered = [o("b", null), o("a", null)]', 'ordered = [o("b", "1"), o("a", null)]'),
        (
            'unordered = [o("a", "1"), o("b", "2")]',
            'unordered = [o("b", null), o("c", null)]',
            'unordered = [o("b", "2"), o("c", null)]',
        ),
        ('unordered = [o("a", "1")]', "unordered = [o(unknown, null)]", "unordered = [o(unknown, null)]"),
        ('keyed = {x = o("a", "1"), y = o("b", "2")}', 'keyed = {y = o("c", null)}', 'keyed = {y = o("c", "2")}'),
        ('ordered = [o("a", "1")]', "ordered = unknown", "ordered = unknown"),
        ('disk = o(null, "1")', "", 'disk = o(null, "1")'),
        ('disk = o("a", "1")', "", ""),
        ('disk = o("a", "1")', 'disk = o("b", null)', 'disk = o("b", "1")'),
    ],
)
def test_only_computed_attributes_are_carried_over(prior, config, proposed):
    assert proposed_new(BLOCK, thing(prior), thing(config)) == thing(proposed)


def test_a_data_source_that_is_read_later_has_unknown_results():
    expected = 'id = unknown, name = "a", zone = unknown, disk = unknown, ordered = [o("a", unknown)]'
    assert planned_data(BLOCK, thing('name = "a", ordered = [o("a", null)]')) == thing(expected)


@pytest.mark.parametrize(
    ("prior", "config", "planned", "paths"),
    [
        ("", 'name = "a"', 'name = "a", id = unknown, zone = "z"', []),
        ('name = "A"', 'name = "a"', 'name = "A"', []),
        ('name = "A"', 'name = "a"', 'name = "b"', [("name",)]),
        ('name = "a"', "", 'name = "a"', [("name",)]),
        ("", 'zone = "z"', "zone = unknown", [("zone",)]),
        ("", 'password = "p"', "", []),
        ("", 'password = "p"', 'password = "p"', [("password",)]),
        ("", 'ordered = [o("a", null)]', 'ordered = [o("a", unknown)]', []),
        ("", 'ordered = [o("a", null)]', 'ordered = [o("b", null)]', [("ordered", 0, "name")]),
        ("", 'ordered = [o("a", null)]', "", [("ordered",)]),
        ("", 'keyed = {x = o("a", null)}', 'keyed = {y = o("a", null)}', [("keyed", "y")]),
        ("", 'unordered = [o("a", null)]', "unordered = [unknown]", [("unordered",)]),
        ("", 'disk = o("a", null)', 'disk = o("a", "1")', []),
    ],
)
def test_a_plan_must_honour_the_configuration(prior, config, planned, paths):
    assert [each.path for each in plan_faults(BLOCK, thing(prior), thing(config), thing(planned))] == paths


@pytest.mark.parametrize(
    ("planned", "actual", "paths"),
    [
        ("id = unknown", 'id = "1"', []),
        ('name = "a"', 'name = "b"', [("name",)]),
        ('name = "a"', "name = unknown", [("name",)]),
        ("", 'name = "a"', [("name",)]),
        ('ordered = [o("a", "1")]', "", [("ordered", 0)]),
        ('unordered = [o(unknown, "1"), o(unknown, "1")]', 'unordered = [o("a", "1")]', []),
        ('unordered = [o(unknown, "1")]', 'unordered = [o("a", "1"), o("b", "1")]', [("unordered",)]),
        ('unordered = [o("a", unknown)]', 'unordered = [o("b", "1")]', [("unordered",)]),
        ('tags = ["hunter2"]', 'tags = ["hunter3"]', [("tags",)]),
    ],
)
def test_a_result_may_differ_only_where_the_plan_was_unknown(planned, actual, paths):
    faults = result_faults(BLOCK, thing(planned), thing(actual))
    assert [each.path for each in faults] == paths
    assert "hunter" not in str(faults)


def test_a_result_must_keep_to_what_was_certain():
    def fits(unknown, actual):
        return not result_faults(Block(), unknown, actual)

    assert [fits(Unknown(STRING, Refinement(True, "ab")), each) for each in ("abc", "b", Null(STRING), 1)] == [
        1,
        0,
        0,
        0,
    ]
    assert [fits(Unknown(NUMBER, Refinement(lower=(1, False))), each) for each in (2, 1)] == [True, False]


def test_flags_reach_nested_blocks():
    value = thing('password = "p", login = [{key = "k", once = "o"}, {key = null, once = null}]')
    marked = mark_sensitive(BLOCK, value)
    assert list(marked_paths(marked, SENSITIVE)) == [("login", 0, "key"), ("login", 1, "key"), ("tags",)]
    marked = mark_paths(marked, [("password",), ("login", 0, "once")], EPHEMERAL)
    assert write_only_paths(BLOCK, marked) == [("login", 0, "once"), ("password",)]
    stored = null_write_only(BLOCK, marked)
    assert stored == mark_sensitive(BLOCK, thing('login = [{key = "k", once = null}, {key = null, once = null}]'))


def test_legacy_blocks_are_never_null():
    assert normalize_legacy(BLOCK, thing("ordered = null, unordered = null")) == thing()


OBJECTS = values_of(BLOCK.type).filter(lambda each: isinstance(each, Object))


@given(OBJECTS, OBJECTS)
def test_a_proposal_keeps_its_type_and_is_stable(prior, config):
    assert proposed_new(BLOCK, ABSENT, config) is config
    assert type_of(proposed_new(BLOCK, prior, config)) is BLOCK.type
    assert same(proposed_new(BLOCK, config, config), config)


@given(OBJECTS)
def test_nothing_write_only_survives_and_marks_change_nothing(value):
    assert write_only_paths(BLOCK, null_write_only(BLOCK, value)) == []
    assert same(strip(mark_sensitive(BLOCK, value)), value)


@given(st.one_of(values(unknowns=True), values_of(BLOCK.type, unknowns=True)))
def test_unknown_parts_may_turn_out_null(planned):
    assert result_faults(BLOCK, planned, unknown_as_null(planned)) == []
