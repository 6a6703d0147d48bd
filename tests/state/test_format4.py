import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from language.addresses import InstanceAddress, ProviderAddress, ProviderSource, Resource
from language.diagnostics import EngineError
from language.values.model import Map, Object, Tuple
from language.values.types import STRING
from state import format4, paths
from state.errors import Damaged
from state.snapshot import Intent, Snapshot, StoredObject
from tests.support.states import at, holding, intent, thing

# Written by Terraform 1.15.5.
SAMPLE = (Path(__file__).parent / "samples/terraform.tfstate.json").read_bytes()


def edited(change):
    document = json.loads(SAMPLE)
    change(document)
    return json.dumps(document).encode()


def first_instance(document):
    return document["resources"][0]["instances"][0]


def test_terraforms_file_is_written_back_byte_for_byte():
    assert format4.encode(format4.decode(SAMPLE)) == SAMPLE


@pytest.mark.parametrize(
    "variant",
    [
        b"\xef\xbb\xbf" + SAMPLE.replace(b"\n", b"\r\n").rstrip(),
        json.dumps(json.loads(SAMPLE), ensure_ascii=False).encode(),
        SAMPLE.replace(b'"identity_schema_version": 0,', b""),
        edited(lambda document: document["resources"].reverse()).replace(b"\\u00e9", "é".encode()),
    ],
    ids=["bom-crlf", "unescaped", "opentofu", "reordered"],
)
def test_layout_makes_no_difference(variant):
    assert format4.same_content(format4.decode(variant), format4.decode(SAMPLE))
    assert format4.encode(format4.decode(variant)) == SAMPLE


def test_unknown_keys_are_kept_at_every_level():
    def add(document):
        document["later"] = {"a": 1}
        document["resources"][0]["note"] = [True]
        first_instance(document)["skip_destroy"] = True

    assert json.loads(format4.encode(format4.decode(edited(add)))) == json.loads(edited(add))


def test_long_numbers_keep_every_digit():
    text = SAMPLE.replace(b"1.5,", b"0.12345678901234567890123456789012345,")
    assert format4.encode(format4.decode(text)) == text


def test_provider_instance_keys_are_written_on_the_instances():
    provider = ProviderAddress(ProviderSource("registry.terraform.io", "hashicorp", "null"), (), "z", "a")
    text = format4.encode(Snapshot(objects={at("a", "a"): replace(thing("1"), provider=provider)}))
    [resource] = json.loads(text)["resources"]
    assert "provider" not in resource
    assert resource["instances"][0]["provider"] == 'provider["registry.terraform.io/hashicorp/null"].z["a"]'


def test_our_key_is_there_only_when_it_has_something_to_say():
    snapshot = holding(a="1")
    assert "engine" not in json.loads(format4.encode(snapshot))
    snapshot.pending[at("b")] = intent("b")
    assert json.loads(format4.encode(snapshot))["engine"]["version"] == 1


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE[:-20],
        b"[]",
        b"null",
        b"{}",
        b"\0" * 50,
        b'{"version": 4, "lineage": "\xff"}',
        b'{"version": 4, "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        edited(lambda document: document.update(resources={})),
        edited(lambda document: document["resources"].append(document["resources"][0])),
        edited(lambda document: document["resources"][0].update(provider="what")),
        edited(lambda document: document["resources"][0].update(module="module.")),
        edited(lambda document: first_instance(document).update(status="odd")),
        edited(lambda document: first_instance(document).pop("attributes")),
        edited(lambda document: document["outputs"]["p"].update(type="nonsense")),
    ],
    ids=lambda text: str(len(text)),
)
def test_damage_is_named(text):
    with pytest.raises(Damaged, match=r"x\.tfstate is not a valid state"):
        format4.decode(text, "x.tfstate")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"version": 5, "resources": 1}', "format 5"),
        (b'{"version": 3, "modules": []}', "0.11"),
        (edited(lambda document: document.update(engine={"version": 2, "pending": 1})), "format 2"),
        (b'{"encryption_version": "v0", "encrypted_data": ""}', "encrypted"),
    ],
    ids=["newer", "older", "newer-extras", "encrypted"],
)
def test_other_formats_are_refused_and_not_called_damaged(text, message):
    with pytest.raises(EngineError, match=message) as caught:
        format4.decode(text)
    assert not isinstance(caught.value, Damaged)


def test_sensitive_paths_tell_keys_from_attributes():
    value = Object({"input": Object({"a": "x", "l": Tuple([1, "x"]), "m": Map(STRING, {"k": "x"})})})
    marked = [("input", "a"), ("input", "l", 1), ("input", "m", "k")]
    written = first_instance(json.loads(SAMPLE))["sensitive_attributes"]
    assert paths.sensitive_to_json(marked, value) == tuple(written)
    assert paths.sensitive_from_json(written) == marked


names = st.sampled_from(["a", "b-c", "é"])
keys = st.none() | st.integers(0, 12) | st.text('a"\\\n${}%<é.[] ', max_size=4)
addresses = st.builds(
    InstanceAddress,
    st.lists(st.tuples(names, keys), max_size=2).map(tuple),
    st.builds(Resource, st.sampled_from(["managed", "data"]), st.just("x_y"), names),
    keys,
    st.sampled_from(["", "0a1b2c3d"]),
)
providers = st.builds(
    ProviderAddress,
    st.just(ProviderSource("example.com", "n", "x")),
    st.sampled_from([(), ("m",)]),
    st.sampled_from(["p", "q"]),
    st.sampled_from([None, None, "k"]),
)
objects = st.builds(
    StoredObject,
    providers,
    st.sampled_from([b"{}", b'{"id":"1","n":1e400}']),
    schema_version=st.integers(0, 3),
    tainted=st.booleans(),
    private=st.binary(max_size=4),
    dependencies=st.sampled_from([(), ("x_y.a",)]),
    create_before_destroy=st.booleans(),
    prevent_destroy=st.booleans(),
    identity=st.sampled_from([b"", b'{"k":1}']),
    identity_version=st.integers(0, 2),
)


@given(st.dictionaries(addresses, objects, max_size=6), st.dictionaries(addresses, objects, max_size=2))
def test_any_snapshot_survives_the_file(stored, planned):
    pending = {address: Intent(address, each, "r", 0.25, True) for address, each in planned.items()}
    snapshot = Snapshot("l", 7, stored, pending=pending)
    assert format4.decode(format4.encode(snapshot)) == snapshot
