import json

import pytest

from engine.config.bodies import body_traversals, span_of_path
from engine.config.decode import decode
from engine.config.modules import read_module
from engine.config.report import Report
from language.diagnostics import EngineError, Source
from language.evaluator import Scope
from language.values.json_codec import to_plain
from language.values.marks import marked_paths
from language.values.model import SENSITIVE, UNKNOWN, Unknown, type_of
from language.values.types import NUMBER, STRING, list_of, object_of, set_of
from providers.schema import Attribute, Block, Nested

TEXT = Attribute(STRING, optional=True)
INNER = Block({"name": Attribute(STRING, required=True), "note": TEXT})
RULE = object_of({"port": NUMBER, "peers": list_of(object_of({"id": STRING}))})
SCHEMA = Block(
    {
        "node_type": TEXT,
        "id": Attribute(STRING, computed=True),
        "rule": Attribute(set_of(RULE), optional=True, computed=True),
        "members": Attribute(list_of(INNER.type), optional=True, nested=Nested("list", INNER)),
    },
    {
        "disk": Nested("list", Block({"size": Attribute(NUMBER, optional=True)}, {"tag": Nested("set", INNER)}), 0, 3),
        "one": Nested("single", INNER),
        "group": Nested("group", Block({"note": TEXT})),
        "named": Nested("map", INNER),
    },
)


def body_of(written):
    """A resource's body, from native text or from a dictionary for the JSON syntax."""
    if isinstance(written, str):
        source = Source("main.tf", f'resource "a_b" "c" {{\n{written}\n}}')
    else:
        source = Source("main.tf.json", json.dumps({"resource": {"a_b": {"c": written}}}))
    report = Report()
    [resource] = read_module(".", [source], report).resources.values()
    report.raise_errors()
    return resource.body


def decoded(written, **symbols):
    value = decode(body_of(written), SCHEMA, Scope(), symbols)
    assert type_of(value) is SCHEMA.type
    return value


def errors(written):
    with pytest.raises(EngineError) as caught:
        decoded(written)
    return caught.value.diagnostics


def test_what_is_not_written_is_null_or_empty():
    absent = {"node_type": None, "id": None, "rule": None, "members": None, "one": None}
    assert to_plain(decoded("")) == {**absent, "disk": [], "group": {"note": None}, "named": {}}


NATIVE = """
    disk { size = "1" }
    dynamic "disk" {
      for_each = [2, 3]
      content {
        size = disk.value
        dynamic "tag" {
          for_each = { a = limit }
          iterator = each_tag
          content { name = "${disk.key}${each_tag.key}${each_tag.value}" }
        }
      }
    }
    dynamic "named" {
      for_each = toset(["x"])
      labels   = [named.key]
      content { name = named.value }
    }
    members = [{ name = 5 }]
"""
TAG = {"for_each": {"a": "${limit}"}, "iterator": "t", "content": {"name": "${disk.key}${t.key}${t.value}"}}
JSON = {
    "disk": {"size": "1"},
    "dynamic": {
        "disk": {"for_each": [2, 3], "content": {"size": "${disk.value}", "dynamic": {"tag": TAG}}},
        "named": {"for_each": '${toset(["x"])}', "labels": ["${named.key}"], "content": {"name": "${named.value}"}},
    },
    "members": [{"name": 5}],
}


@pytest.mark.parametrize("written", [NATIVE, JSON])
def test_dynamic_blocks_nest_and_keep_their_place(written):
    value = to_plain(decoded(written, limit=9))
    assert [(each["size"], [tag["name"] for tag in each["tag"]]) for each in value["disk"]] == [
        (1, []),
        (2, ["0a9"]),
        (3, ["1a9"]),
    ]
    assert value["named"] == {"x": {"name": "x", "note": None}}
    assert value["members"] == [{"name": "5", "note": None}]
    assert [each.root for each in body_traversals(body_of(written))] == ["limit"]


def test_an_unknown_collection_makes_all_blocks_of_its_type_unknown():
    value = decoded('disk {}\ndynamic "disk" {\nfor_each = later\ncontent {}\n}', later=UNKNOWN)
    assert value.items["disk"] == Unknown(SCHEMA.blocks["disk"].type)


def test_a_sensitive_collection_marks_the_arguments_that_it_makes():
    value = decoded('disk { size = 1 }\ndynamic "disk" {\nfor_each = sensitive([1])\ncontent { size = 2 }\n}')
    assert list(marked_paths(value, SENSITIVE)) == [("disk", 1, "size")]


def test_a_list_of_objects_may_be_written_as_blocks():
    value = to_plain(decoded('rule { port = 1 }\nrule {\npeers { id = "a" }\n}'))
    assert sorted(value["rule"], key=str) == [{"peers": None, "port": 1}, {"peers": [{"id": "a"}], "port": None}]


def test_an_attribute_that_no_block_sets_is_null_rather_than_empty():
    assert to_plain(decoded('dynamic "rule" {\nfor_each = []\ncontent {}\n}'))["rule"] is None
    assert to_plain(decoded("rule = []"))["rule"] == []


def test_all_of_a_bodys_errors_come_together_with_hints():
    found = errors('nodeType = "a"\nid = "b"\ndisk { size = "big" }\none {}\ngroup = {}')
    assert sorted(each.span.line for each in found) == [2, 3, 4, 5, 6]
    assert 'Did you mean "node_type"?' in found[0].detail


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("disk {}\n" * 4, 5),
        ("group {}\ngroup {}", 3),
        ('named "a" { name = 1 }\nnamed "a" { name = 2 }', 3),
        ("named { name = 1 }", 2),
        ("members = [{}]", 2),
        ("rule = []\nrule {}", 3),
    ],
)
def test_blocks_that_do_not_fit_are_refused_at_their_line(written, line):
    assert [each.span.line for each in errors(written)] == [line]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (("node_type",), 'node_type = "a"'),
        (("members", 1), "{ name = 2 }"),
        (("disk", 1, "size"), "size = 2"),
        (("disk", 0, "size"), "disk"),
        (("named", "k", "name"), "name = 3"),
    ],
)
def test_a_path_leads_to_the_closest_text(path, text):
    body = body_of('node_type = "a"\nmembers = [{}, { name = 2 }]\ndisk {}\ndisk { size = 2 }\nnamed "k" { name = 3 }')
    assert span_of_path(body, path).text == text
