import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.address_parsing import parse_instance, parse_provider_address, parse_provider_source, parse_target
from language.addresses import InstanceAddress, ProviderAddress, ProviderSource, Resource, Target
from language.diagnostics import EngineError

NAMES = st.sampled_from(["a", "my-name", "_1", "größe", "data", "module", "null"])
TEXTS = st.text(st.sampled_from('a."\\$%{}[]\n é')) | st.text().map(lambda text: unicodedata.normalize("NFC", text))
KEYS = st.none() | st.integers(0, 10**20) | TEXTS
MODULES = st.lists(st.tuples(NAMES, KEYS), max_size=3).map(tuple)
RESOURCES = st.builds(Resource, st.sampled_from(["managed", "data", "ephemeral"]), st.just("a_b"), NAMES)


@given(st.builds(InstanceAddress, MODULES, RESOURCES, KEYS))
def test_an_address_reads_back_as_it_was_written(address):
    assert parse_instance(str(address)) == address


@given(st.lists(NAMES, max_size=2).map(tuple), NAMES, KEYS)
def test_a_provider_address_reads_back_as_it_was_written(path, alias, key):
    address = ProviderAddress(ProviderSource("example.com:8443", "acme", "x-y"), path, alias, key)
    assert parse_provider_address(str(address)) == address


def test_a_target_may_be_a_module():
    assert parse_target('module.a["x"].module.b') == Target((("a", "x"), ("b", None)))


@pytest.mark.parametrize(
    "text", ["", "a", "a.", "a.b.c", "a[0].b", "a.b[0][1]", "a.b[x]", "a.b[1.5]", "data.a", "module"]
)
def test_malformed_addresses_are_refused(text):
    with pytest.raises(EngineError, match="Invalid address"):
        parse_target(text)


def test_provider_sources_get_their_defaults_and_lose_their_case():
    assert str(parse_provider_source("AWS")) == "registry.terraform.io/hashicorp/aws"
    assert str(parse_provider_source("Example.com:443/Acme/x")) == "example.com/acme/x"
