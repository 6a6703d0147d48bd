import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.diagnostics import EngineError
from language.values import json_codec, msgpack_codec
from language.values.model import NOT_NULL, NULL, UNKNOWN, Null, Object, Refinement, Unknown, same, type_of
from language.values.numbers import from_float, parse
from language.values.types import DYNAMIC, NUMBER, STRING, list_of, object_of
from tests.support.values import TYPES, constraint, value_of, values

ANY_TREE = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5) | st.just(0.5) | st.sampled_from(["a", "list", "object", "string"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "type", "value"]), inner),
    max_leaves=6,
)


@given(values(), st.booleans())
def test_json_reads_back(value, dynamic):
    type_ = DYNAMIC if dynamic else type_of(value)
    assert same(json_codec.decode(json_codec.encode(value, type_), type_), value)


@given(values(unknowns=True), st.booleans())
def test_msgpack_reads_back(value, dynamic):
    type_ = DYNAMIC if dynamic else type_of(value)
    assert same(msgpack_codec.decode(msgpack_codec.encode(value, type_), type_), value)


@given(TYPES)
def test_a_type_reads_back(type_):
    assert json_codec.type_from_json(json.loads(json_codec.type_text(type_))) is type_


@given(ANY_TREE, TYPES | st.just(DYNAMIC))
def test_any_data_gives_a_value_of_the_type_or_a_clear_error(tree, type_):
    for codec, data in (json_codec, json.dumps(tree).encode()), (msgpack_codec, msgspec.msgpack.encode(tree)):
        try:
            value = codec.decode(data, type_)
        except EngineError as problem:
            assert problem.diagnostics[0].summary == "Malformed value"
        else:
            assert type_ in (DYNAMIC, type_of(value))


def test_json_is_written_as_go_writes_it():
    value = value_of('{ b = "<é>\\u2028", a = [0.1, 1e21, sensitive(null)], c = tostring(null) }')
    type_ = object_of({"a": type_of(value.items["a"]), "b": STRING, "c": DYNAMIC})
    wanted = '{"a":[0.1,1000000000000000000000,null],"b":"\\u003cé\\u003e\\u2028","c":{"value":null,"type":"string"}}'
    assert json_codec.encode(value, type_).decode() == wanted


def test_stored_json_may_lag_behind_its_schema():
    type_ = constraint("object({ port = string, added = bool, name = string })").type
    value = json_codec.decode(b'{"port": 80, "removed": 1, "name": "e\\u0301"}', type_)
    assert value == value_of('{ port = "80", added = tobool(null), name = "é" }')


@pytest.mark.parametrize("text", ["[unknown]", "1 / 0"])
def test_json_refuses_what_it_cannot_hold(text):
    with pytest.raises(EngineError):
        json_codec.encode(value_of(text), DYNAMIC)


@pytest.mark.parametrize("data", [b"", b"{", b'"\xff"', b"[" * 100_000])
def test_damaged_json_is_a_clear_error(data):
    with pytest.raises(EngineError, match="Malformed value"):
        json_codec.decode(data, STRING)


@pytest.mark.parametrize(
    ("value", "type_", "data"),
    [
        (NULL, DYNAMIC, b"\xc0"),
        (UNKNOWN, DYNAMIC, b"\xd4\x00\x00"),
        (Null(STRING), DYNAMIC, b'\x92\xc4\x08"string"\xc0'),
        (Unknown(STRING, NOT_NULL), STRING, b"\xc7\x03\x0c\x81\x01\xc2"),
        (Unknown(STRING, Refinement(prefix="a-")), STRING, b"\xc7\x05\x0c\x81\x02\xa2a-"),
        (Unknown(NUMBER, Refinement(lower=(1, True))), NUMBER, b"\xc7\x05\x0c\x81\x03\x92\x01\xc3"),
        (Unknown(list_of(STRING), Refinement(max_length=2)), list_of(STRING), b"\xc7\x03\x0c\x81\x06\x02"),
        (parse("0.5"), NUMBER, b"\xcb\x3f\xe0\0\0\0\0\0\0"),
        (parse("0.1"), NUMBER, b"\xa30.1"),
        (2**63, NUMBER, b"\xb39223372036854775808"),
    ],
)
def test_msgpack_bytes(value, type_, data):
    assert msgpack_codec.encode(value, type_) == data
    assert same(msgpack_codec.decode(data, type_), value)


def test_a_plugins_float_equals_the_number_that_was_written():
    assert same(msgpack_codec.decode(msgpack_codec.encode(from_float(0.1), NUMBER), NUMBER), parse("0.1"))


def test_plain_data():
    data = {"a": [1, 0.1, None, True], "b": {"c": "d"}}
    assert json_codec.from_plain(data) == value_of('{ a = [1, 0.1, null, true], b = { c = "d" } }')
    assert json_codec.to_plain(json_codec.from_plain(data)) == data
    assert json_codec.to_plain(Object({"a": UNKNOWN})) == {"a": None}
    with pytest.raises(EngineError, match="bytes"):
        json_codec.from_plain([b"x"])
