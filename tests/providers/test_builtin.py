import pytest

from language.diagnostics import EngineError
from language.values.marks import mark
from language.values.model import SENSITIVE, Object, Unknown
from providers.builtin import BuiltinProvider, data, remote_state
from providers.changes import empty_object, plan_faults, proposed_new, result_faults
from providers.contract import Call, Remote
from tests.support.values import value_of

NULL_PROVIDER = "registry.terraform.io/hashicorp/null"
BLOCK = data.SCHEMA.block
provider = BuiltinProvider(lambda backend, config, workspace: Object({"a": mark(f"{backend} {workspace}", SENSITIVE)}))


def config_of(text, block=BLOCK):
    return Object(empty_object(block).items | value_of(text).items)


def converge(prior, text):
    """The plan and its result, both held to the contract."""
    config = config_of(text)
    planned = provider.plan("terraform_data", Remote(prior), proposed_new(BLOCK, prior, config), config, Call())
    result = provider.apply("terraform_data", Remote(prior), planned.remote, config, Call()).remote.value
    assert plan_faults(BLOCK, prior, config, planned.remote.value) == []
    assert result_faults(BLOCK, planned.remote.value, result) == []
    return planned, result


def test_input_changes_in_place_and_triggers_replace():
    _, first = converge(data.ABSENT, "{ input = [1], triggers_replace = 1 }")
    assert first.items["output"] == value_of("[1]")
    assert converge(first, "{ input = [1], triggers_replace = 1 }")[0].remote.value == first
    planned, second = converge(first, '{ input = "b", triggers_replace = 1 }')
    assert isinstance(planned.remote.value.items["output"], Unknown)
    assert (planned.requires_replace, second.items["id"], second.items["output"]) == ((), first.items["id"], "b")
    # Python holds that 1 == True.
    planned, third = converge(first, "{ input = [1], triggers_replace = true }")
    assert list(planned.requires_replace) == [("triggers_replace",)]
    assert third.items["id"] != first.items["id"]


def test_a_null_resource_can_become_one_without_a_replacement():
    stored = b'{"id": "7", "triggers": {"a": "b"}}'
    moved = provider.move("terraform_data", NULL_PROVIDER, "null_resource", 0, stored, b"", Call()).value
    assert converge(moved, '{ triggers_replace = { a = "b" } }')[1] == moved
    with pytest.raises(EngineError, match="Unsupported move"):
        provider.move("terraform_data", NULL_PROVIDER, "random_id", 0, stored, b"", Call())


def test_remote_outputs_cover_the_defaults():
    config = config_of('{ backend = "local", defaults = { a = 1, b = 2 } }', remote_state.SCHEMA.block)
    outputs = provider.read_data("terraform_remote_state", config, Call()).items["outputs"]
    assert outputs == value_of('{ a = "local default", b = 2 }')


@pytest.mark.parametrize(
    ("mode", "text", "name"),
    [
        ("managed", '{ id = "x" }', "id"),
        ("data", "{}", "backend"),
        ("data", '{ backend = "local", config = 1 }', "config"),
    ],
)
def test_invalid_arguments_are_named(mode, text, name):
    ((type_name, schema),) = provider.schema().types[mode].items()
    with pytest.raises(EngineError) as raised:
        provider.validate(mode, type_name, config_of(text, schema.block), Call())
    assert raised.value.diagnostics[0].path == (name,)
