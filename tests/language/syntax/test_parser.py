import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.diagnostics import EngineError, Source
from language.evaluator import Scope, evaluate
from language.syntax import files, nodes
from language.syntax.json_bodies import as_template
from language.syntax.json_parser import parse_json
from language.syntax.limits import MAX_NESTING
from language.syntax.parser import parse_expression, parse_file
from language.syntax.references import calls, descendants, traversals
from language.values.json_codec import to_plain
from tests.support.fuzzing import check_text

SAMPLE = (Path(__file__).parent / "samples" / "awkward.tf").read_text("utf-8")


def parsed(text):
    return parse_expression(Source("text", text))


def value_of(text):
    return to_plain(evaluate(parsed(text), Scope()))


def test_each_node_spans_exactly_its_text():
    text = 'f( a.b [0] , -c[d].e )+ [ for x in y [*].z : "<${ x }>" ]'
    assert [node.span.text for node in descendants(parsed(text))] == [
        text,
        "f( a.b [0] , -c[d].e )",
        "a.b [0]",
        *["-c[d].e", "c[d].e", "c[d]", "c", "d"],
        '[ for x in y [*].z : "<${ x }>" ]',
        *["y [*].z", "y", "[*].z", "[*]"],
        *['"<${ x }>"', "<", "x", ">"],
    ]


def test_references_leave_out_the_names_that_loops_bind():
    expression = parsed('[for k, v in v : "%{ for w in k }${w}${g(u.a)}%{ endfor }" if f(w)]')
    assert [each.span.text for each in traversals(expression)] == ["v", "u.a", "w"]
    assert [each.name for each in calls(expression)] == ["g", "f"]


def test_the_type_in_a_conversion_refers_to_nothing():
    expression = parsed("convert(var.a, list(string))")
    assert [each.span.text for each in traversals(expression)] == ["var.a"]
    assert [each.name for each in calls(expression)] == ["convert"]


LEVELS = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, ">=": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
TREES = st.recursive(st.just("a"), lambda inner: st.tuples(st.sampled_from(list(LEVELS)), inner, inner))


def with_fewest_parentheses(tree, floor=0):
    if tree == "a":
        return tree
    operator, left, right = tree
    level = LEVELS[operator]
    text = f"{with_fewest_parentheses(left, level)} {operator} {with_fewest_parentheses(right, level + 1)}"
    return f"({text})" if level < floor else text


def tree_of(node):
    if isinstance(node, nodes.Parenthesized):
        return tree_of(node.inner)
    return (node.operator, tree_of(node.left), tree_of(node.right)) if isinstance(node, nodes.Binary) else node.root


@given(TREES)
def test_operators_group_by_precedence_and_to_the_left(tree):
    assert tree_of(parsed(with_fewest_parentheses(tree))) == tree


def test_an_operator_chain_may_be_of_any_length():
    assert value_of(" + ".join(["1"] * 50_000)) == 50_000


NESTINGS = {
    "tuple": ("[", "1", "]"),
    "object": ("{ a = ", "1", "}"),
    "call": ("abs(", "1", ")"),
    "string": ('"a${', "1", '}"'),
    "negation": ("!", "true", ""),
    "conditional": ("false ? 0 : ", "1", ""),
    "splat": ("", "[1]", ".*[0][*][0]"),
}


@pytest.mark.parametrize(("opener", "core", "closer"), NESTINGS.values(), ids=NESTINGS)
def test_nesting_is_refused_past_the_limit(opener, core, closer):
    with pytest.raises(EngineError, match="Nested too deeply"):
        parsed(opener * 10_000 + core + closer * 10_000)


def test_nesting_works_up_to_the_limit():
    assert value_of("abs(" * MAX_NESTING + "1" + ")" * MAX_NESTING) == 1
    assert value_of('"' + "%{ if true }" * 490 + "x" + "%{ endif }" * 490 + '"') == "x"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.tf", "a {\n" * 10_000),
        ("main.tf", 'a = "' + "%{ if b }" * 10_000),
        ("main.tf", "a = " + "(" * 100 + "b" + (")" + "[c]" * 100) * 100),
        ("main.tf.json", "[" * 10_000),
    ],
    ids=["blocks", "directives", "indexes", "json"],
)
def test_a_file_that_nests_too_deeply_is_refused(name, text):
    with pytest.raises(EngineError, match="Nested too deeply"):
        files.parse_body(Source(name, text))


def test_a_file_past_the_limit_of_size_is_refused(tmp_path):
    with open(tmp_path / "main.tf", "wb") as file:
        file.truncate(2**33)
    with pytest.raises(EngineError, match="File too large"):
        files.read_source(tmp_path / "main.tf", "main.tf")


@pytest.mark.parametrize("change", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), str.rstrip])
def test_a_mark_line_endings_and_the_last_newline_change_nothing(change):
    text = '# c\nb "l" { // c\n}\na = {\n  k = [1, # c\n  2]\n}\nz = trimspace(<<E\n x\nE\n)\nlast = <<E\nE\n'
    body = parse_file(files.decode_source(change(text).encode(), "main.tf"))
    found = {name: to_plain(evaluate(each.expression, Scope())) for name, each in body.attributes.items()}
    assert (found, body.blocks[0].labels) == ({"a": {"k": [1, 2]}, "z": "x", "last": ""}, ("l",))


def test_a_heredoc_keeps_its_line_endings_as_in_terraform():
    assert value_of("<<-E\r\n  a\r\n\r\n   b\r\n  E\r\n") == "a\r\n\r\n b\r\n"


def test_independent_syntax_errors_are_reported_together():
    text = 'a {\n  b = "open\n  c = 1\n  d = [1 2,\n    3]\n  e = 1; \n}\nf "x" {\n  g = 1\n  g = 2\n}\n'
    with pytest.raises(EngineError) as caught:
        parse_file(Source("main.tf", text))
    assert [each.span.line for each in caught.value.diagnostics] == [2, 4, 6, 10]


PLAIN_TEXT = st.text(st.sampled_from('a"\\/\n\t é😀${'))
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | PLAIN_TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(PLAIN_TEXT, inner),
    max_leaves=10,
)


@given(JSON_VALUES, st.booleans())
def test_json_reads_as_the_standard_library_writes_it(value, escaped):
    expression = parse_json(Source("a.json", json.dumps(value, ensure_ascii=escaped, indent=1)))
    assert to_plain(evaluate(expression, Scope())) == value


def test_a_reference_in_a_json_string_points_past_its_escapes():
    expression = as_template(parse_json(Source("a.json", '[\n"\\u00e9\\n\\ud83d\\ude00 ${f(\\"x\\", var.a)}"]')))
    assert [(each.span.line, each.span.text) for each in traversals(expression)] == [(2, "var.a")]


PIECES = [*'{}[]()"\n,.*=?:~\\#', "${", "%{", "<<E\n", "\nE\n", "/*", "for ", " in ", "if ", "...", "a", "1", "é"]


@settings(max_examples=300)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 20), st.lists(st.sampled_from(PIECES), max_size=4).map("".join))
def test_damaged_text_gives_a_tree_or_an_error(start, removed, added):
    check_text(SAMPLE[:start] + added + SAMPLE[start + removed :])
    check_text(SAMPLE[start : start + removed] + added)
