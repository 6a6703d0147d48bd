from engine.adoption.hcl import resource_text
from language.addresses import Resource
from language.values.json_codec import from_tree
from language.values.marks import mark_paths
from language.values.model import SENSITIVE
from language.values.types import NUMBER, STRING, list_of, map_of
from providers.schema import Attribute, Block, Nested, Schema
from tests.support.sandbox import actions
from tests.support.stack import SCALEWAY, Stack, example

INNER = Block({"port": Attribute(NUMBER, required=True), "made": Attribute(STRING, computed=True)})
LISTED = Nested("list", INNER)
BLOCK = Block(
    {
        "id": Attribute(STRING, optional=True, computed=True),
        "old": Attribute(STRING, optional=True, deprecated=True),
        "password": Attribute(STRING, required=True, sensitive=True),
        "names": Attribute(list_of(STRING), optional=True),
        "tags": Attribute(map_of(STRING), optional=True),
        "marked": Attribute(map_of(STRING), optional=True),
        "blank": Attribute(STRING, optional=True),
        "absent": Attribute(NUMBER, optional=True),
        "policy": Attribute(STRING, optional=True),
        "spaced": Attribute(STRING, optional=True),
        "rules": Attribute(LISTED.type, optional=True, nested=LISTED),
    },
    {"door": Nested("map", INNER), "hidden": LISTED, "timeouts": Nested("single", INNER)},
)
EXPECTED = """\
resource "a_b" "c" {
  provider = a.west
  absent   = null
  blank    = null
  marked   = null # sensitive
  names    = ["$${x}", "\\"\\n"]
  password = null # sensitive
  policy = jsonencode({
    a = [1, 2]
  })
  rules = [
    {
      port = 1
    },
  ]
  spaced = "{ }"
  tags = {
    "a b" = "c"
  }
  door "front" {
    port = 2
  }
  hidden {} # sensitive
}
"""


def test_every_argument_is_written_and_no_secret():
    stored = {
        **dict.fromkeys(("id", "old", "password"), "hunter2"),
        "names": ["${x}", '"\n'],
        "tags": {"a b": "c"},
        "marked": {"a": "hunter2"},
        "blank": "",
        "policy": '{"a":[1,2]}',
        "spaced": "{ }",
        "rules": [{"port": 1, "made": "x"}],
        "door": {"front": {"port": 2}},
        "hidden": [{"port": 3}],
    }
    value = mark_paths(from_tree(stored, BLOCK.type), [("marked", "a"), ("hidden",)], SENSITIVE)
    assert resource_text(Resource("managed", "a_b", "c"), Schema(BLOCK), value, "a.west") == EXPECTED


def test_generated_configuration_for_a_cluster_plans_no_change(folder, monkeypatch):
    stack = Stack(folder.path, monkeypatch).write(example("cluster-settings"))
    wanted = {address: stack.attributes(address)["id"] for address in actions(stack.converge())}
    folder.run("-sandbox", "state", "rm", *wanted)
    stack.write(SCALEWAY + "".join(f'import {{\nto = {to}\nid = "{id}"\n}}\n' for to, id in wanted.items()))
    done = folder.run("-sandbox", "plan", "-generate-config-out=generated.tf")
    assert "4 to import, 0 to add, 0 to change, 0 to destroy" in done.stdout
    assert actions(stack.converge()) == {}
