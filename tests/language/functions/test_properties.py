"""Laws that hold for any input, and agreement with Python's own libraries."""

import base64
import gzip
import ipaddress
import json
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from language.values.json_codec import from_plain, to_plain
from language.values.strings import normalized
from tests.support.console import value_of

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
texts = st.text(st.characters(codec="utf-8"), max_size=30).map(normalized)
scalars = st.none() | st.booleans() | st.integers() | texts
keys = texts.filter(lambda key: key != "<<")
trees = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)
small_lists = st.lists(st.integers(0, 30), min_size=1, max_size=40)


def plain(expression, **symbols):
    return to_plain(value_of(expression, **{name: from_plain(each) for name, each in symbols.items()}))


@seeded
@given(trees)
def test_decoding_undoes_encoding(tree):
    assert json.loads(plain("jsonencode(v)", v=tree)) == tree
    assert plain("jsondecode(jsonencode(v))", v=tree) == tree
    assert plain("yamldecode(yamlencode(v))", v=tree) == tree


@seeded
@given(texts, st.integers(1, 50))
def test_text_survives_each_encoding(text, times):
    text = normalized(text * times)
    assert gzip.decompress(base64.b64decode(plain("base64gzip(t)", t=text))).decode() == text
    for call in ("base64gunzip(base64gzip(t))", "base64decode(base64encode(t))", "urldecode(urlencode(t))"):
        assert plain(call, t=text) == text
    assert plain("provider::terraform::decode_tfvars(provider::terraform::encode_tfvars({ a = t })).a", t=text) == text


@seeded
@given(texts, st.integers(1, 30))
def test_a_string_is_its_two_parts(text, cut):
    assert plain('"${substr(t, 0, n)}${substr(t, n, -1)}"', t=text, n=cut) == text


@seeded
@given(small_lists, small_lists, st.integers(0, 30))
def test_collections_behave_like_pythons(first, second, wanted):
    given_ = {"a": first, "b": second, "n": wanted}
    assert plain("setunion(a, b)", **given_) == sorted({*first, *second})
    assert plain("setintersection(a, b)", **given_) == sorted(set(first) & set(second))
    assert plain("setsubtract(a, b)", **given_) == sorted(set(first) - set(second))
    assert plain("distinct(a)", **given_) == sorted(set(first), key=first.index)
    assert plain("flatten(chunklist(a, n))", **given_) == first
    assert plain("[contains(a, n), contains(a, true)]", **given_) == [wanted in first, False]
    assert plain("try(index(a, n), null)", **given_) == (first.index(wanted) if wanted in first else None)


@seeded
@given(
    st.ip_addresses().filter(lambda address: int(address) >> 48 or address.version == 4),
    st.integers(0, 20),
    st.lists(st.integers(4, 12), min_size=1, max_size=8),
)
def test_subnets_lie_in_order_inside_their_network(address, length, new_bits):
    network = ipaddress.ip_network((address, length), strict=False)
    assume(int(network[0]))
    subnets = list(map(ipaddress.ip_network, plain("cidrsubnets(p, b...)", p=f"{address}/{length}", b=new_bits)))
    assert [each.prefixlen - length for each in subnets if each.subnet_of(network)] == new_bits
    assert all(first[-1] < second[0] for first, second in pairwise(subnets))
    assert plain("cidrhost(p, -1)", p=str(network)) == str(network[-1])


@seeded
@given(st.datetimes(datetime(300, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC)), st.integers(-(10**9), 10**9))
def test_adding_time_agrees_with_datetime(start, seconds):
    end = (start + timedelta(seconds=seconds)).replace(microsecond=0).isoformat().replace("+00:00", "Z")
    assert plain('timeadd(t, "${n}s")', t=start.isoformat(), n=seconds) == end
