"""Values and blocks in the notation of a plan."""

import re
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.views.alignment import align_lists
from engine.views.block_diff import BlockDiff
from engine.views.style import PLAIN, Style
from language.diagnostics import Source
from language.evaluator import Scope, evaluate
from language.syntax.parser import parse_expression
from language.values.convert import convert
from language.values.json_codec import from_plain
from language.values.model import UNKNOWN, same
from language.values.types import NUMBER, STRING
from providers.schema import Attribute, Block, Nested

DIFF = BlockDiff(PLAIN)
RULE = Block({"port": Attribute(NUMBER, optional=True), "note": Attribute(STRING, optional=True)})
JSON_DATA = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["a", "b\n", "b\r\n", "b\nc", "[1]", "[ 1]", ""]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", "b c", "id"]), inner),
    max_leaves=8,
)


def value(text):
    return evaluate(parse_expression(Source("test", text)), Scope(), {"unknown": UNKNOWN})


def entry(before, after, paths=()):
    return DIFF.entry("x = ", tuple(None if side is None else value(side) for side in (before, after)), "", paths)


def blocks(nesting, before, after, paths=()):
    block = Block({"id": Attribute(STRING, optional=True)}, {"rule": Nested(nesting, RULE)})
    sides = [convert(value(f'{{ id = "i", rule = {side} }}'), block.type) for side in (before, after)]
    return DIFF.changed_body(block, *sides, "", paths)


def text(expected):
    return dedent(expected).lstrip("\n")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (None, '"a\\"$${b}"', '+ x = "a\\"${b}"'),
        ("1.5", None, "- x = 1.5 -> null"),
        ("1", "true", "~ x = 1 -> true"),
        ('"a"', "unknown", '~ x = "a" -> (known after apply)'),
        ('sensitive("a")', 'sensitive("b")', "~ x = (sensitive value)"),
        ('"a\\n"', '"a"', '~ x = "a\\n" -> "a"'),
        (None, '"\\u001b[2J"', '+ x = "\\x1b[2J"'),
        (None, '"[not json"', '+ x = "[not json"'),
        (None, f'"{"[" * 60}{"]" * 60}"', f'+ x = "{"[" * 60}{"]" * 60}"'),
        (None, '"{}"', "+ x = jsonencode({})"),
    ],
)
def test_one_line(before, after, expected):
    assert entry(before, after) == expected + "\n"


def test_list_shows_one_neighbour_of_each_change():
    assert entry('["a", "b", "c", "d", "e", "f"]', '["a", "b", "c", "x", "y", "e", "f"]') == text("""
        ~ x = [
              # (2 unchanged elements hidden)
              "c",
            - "d",
            + "x",
            + "y",
              "e",
              # (1 unchanged element hidden)
          ]
        """)


def test_set_and_map_hide_what_stays():
    before, after = (
        '{ s = toset(["a", "b"]), m = tomap({ a = 1, b = 2, c = 3 }) }',
        '{ s = toset(["b", "c"]), m = tomap({ a = 1, b = 4 }) }',
    )
    assert entry(before, after, [("m", "b")]) == text("""
        ~ x = {
            ~ m = {
                ~ "b" = 2 -> 4 # forces replacement
                - "c" = 3 -> null
                  # (1 unchanged element hidden)
              }
            ~ s = [
                - "a",
                + "c",
                  # (1 unchanged element hidden)
              ]
          }
        """)


def test_multi_line_string_is_diffed_by_line():
    assert entry('"one\\ntwo\\nthree\\n"', '"one\\n2\\nthree\\n"') == text("""
        ~ x = <<-EOT
              one
            - two
            + 2
              three
          EOT
        """)


def test_json_string_is_diffed_as_data():
    assert entry("jsonencode({ a = 1, b = 2 })", "jsonencode({ a = 1, b = 3 })") == text("""
        ~ x = jsonencode(
            ~ {
                ~ b = 2 -> 3
                  # (1 unchanged attribute hidden)
              }
          )
        """)
    assert "# whitespace changes" in entry('"[1]"', '"[ 1 ]"')


def test_a_change_with_nothing_to_show_says_what_it_is():
    assert "# only its type changes: tuple to list" in entry('["a"]', 'tolist(["a"])')
    assert (
        entry('"old"', 'sensitive("old")')
        == "# This becomes sensitive. Its value stays the same.\n~ x = (sensitive value)\n"
    )


def test_replacement_is_flagged_where_its_path_is_hidden():
    assert entry("{ a = 1 }", "sensitive({ a = 2 })", [("a",)]).endswith("(sensitive value) # forces replacement\n")


def test_list_of_blocks():
    same_rule = "{ port = 1, note = null }"
    before, after = (
        f'[{same_rule}, {{ port = 2, note = "n" }}]',
        f'[{same_rule}, {{ port = 3, note = "n" }}, {same_rule}]',
    )
    assert blocks("list", before, after, [("rule", 1, "port")]) == (
        '  id = "i"\n\n'
        "~ rule {\n    ~ port = 2 -> 3 # forces replacement\n      # (1 unchanged attribute hidden)\n  }\n"
        "+ rule {\n    + port = 1\n  }\n\n"
        "  # (1 unchanged block hidden)\n"
    )


def test_other_nestings_of_blocks():
    one, two = "{ port = 1, note = null }", "{ port = 2, note = null }"
    assert "- rule {\n    - port = 1 -> null\n  }\n+ rule {\n    + port = 2\n" in blocks("set", f"[{one}]", f"[{two}]")
    assert '~ rule "k" {\n    ~ port = 1 -> 2\n' in blocks("map", f"{{ k = {one} }}", f"{{ k = {two} }}")
    assert "- rule {\n" in blocks("single", one, "null")
    assert "+ rule (known after apply)\n" in blocks("list", f"[{one}]", "unknown")
    assert "port" not in blocks("set", f"[{one}]", f"sensitive([{two}])")


@given(JSON_DATA, JSON_DATA)
def test_every_difference_shows_and_colour_adds_nothing_else(before, after):
    pair = from_plain(before), from_plain(after)
    plain = DIFF.entry("x = ", pair, "")
    assert re.sub(r"\x1b\[[0-9;]*m", "", BlockDiff(Style(True)).entry("x = ", pair, "")) == plain
    assert bool(re.search(r"(?m)^ *[-+] | -> |# whitespace", plain)) != same(*pair)


@given(st.lists(st.sampled_from([0, 1, True, "a"])), st.lists(st.sampled_from([0, 1, True, "a"])), st.booleans())
def test_alignment_keeps_both_lists_whole_and_in_order(before, after, edits):
    pairs = align_lists(before, after, edits)
    assert repr([old for old, _ in pairs if old is not None]) == repr(before)
    assert repr([new for _, new in pairs if new is not None]) == repr(after)
