import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.durations import seconds
from language.values.model import UNKNOWN
from language.values.types import BOOL, NUMBER, STRING
from providers.driver.checks import faults, one_of
from providers.driver.diff import overlay, plan_object, replaced_paths
from providers.driver.fields import STRINGS, block, computed, optional, required, schema_block
from providers.driver.mapping import camel_case, from_api, to_api
from providers.driver.plain import to_data, to_value

DISK = {"size_gb": optional(NUMBER, default=10, to_api=str), "kind": optional(STRING, replaces=True)}
RULE = {"port": required(NUMBER), "id": computed(STRING)}
FIELDS = {
    "name": required(STRING, replaces=True, same=lambda before, after: before.lower() == after.lower()),
    "zone": optional(STRING, computed=True, replaces=True, api="place.zone", check=one_of("north", "south")),
    "share": optional(NUMBER, fractional=True),
    "on": optional(BOOL, api="enabled", send="enable"),
    "tags": optional(STRINGS),
    "spot": block({}, replaces=True, conflicts=("disk",)),
    "disk": block(DISK),
    "rules": block(RULE, shape="set"),
}
TYPE = schema_block(FIELDS).type


def whole(**given):
    return to_data(to_value({"name": "a", **given}, TYPE), FIELDS)


def changes(prior, config):
    planned = plan_object(FIELDS, prior, config)
    return [name for name in FIELDS if planned[name] != prior[name]], list(replaced_paths(FIELDS, prior, planned))


@pytest.mark.parametrize(
    ("prior", "config", "changed", "replaced"),
    [
        ({"zone": "north", "tags": [], "on": False, "share": 0}, {"name": "A"}, [], []),
        ({"zone": "north"}, {"zone": ""}, [], []),
        ({"zone": "north"}, {"zone": "south"}, ["zone"], [("zone",)]),
        ({"zone": "north"}, {"zone": UNKNOWN}, ["zone"], [("zone",)]),
        ({"zone": None}, {"zone": UNKNOWN}, ["zone"], [("zone",)]),
        ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, ["tags"], []),
        ({}, {"spot": {}}, ["spot"], [("spot",)]),
        ({"spot": {}}, {}, ["spot"], [("spot",)]),
        ({"disk": {"size_gb": 10, "kind": ""}}, {"disk": {}}, [], []),
        ({"disk": {"size_gb": 20}}, {"disk": {}}, ["disk"], []),
        ({"disk": {"size_gb": 10}}, {"disk": {"kind": "ssd"}}, ["disk"], [("disk", 0, "kind")]),
        ({}, {"disk": {"size_gb": 5}}, ["disk"], []),
        ({"disk": {"kind": "ssd"}}, {}, ["disk"], [("disk",)]),
        ({"disk": {"kind": "ssd"}}, {"disk": UNKNOWN}, ["disk"], [("disk",)]),
        ({"rules": [{"port": 2, "id": "a"}, {"port": 1, "id": "b"}]}, {"rules": [{"port": 1}, {"port": 2}]}, [], []),
        ({"rules": [{"port": 2, "id": "a"}, {"port": 1, "id": "b"}]}, {"rules": [{"port": 1}]}, ["rules"], []),
    ],
)
def test_what_changes_and_what_replaces(prior, config, changed, replaced):
    assert changes(whole(**prior), whole(**config)) == (changed, replaced)


def test_a_request_follows_the_fields():
    config = whole(zone="north", on=False, spot={}, disk={"size_gb": 0})
    assert to_api(FIELDS, config, camel_case) == {
        "name": "a",
        "place": {"zone": "north"},
        "enable": False,
        "spot": {},
        "disk": {"sizeGb": "0"},
        "rules": [],
    }


CONFIGS = st.fixed_dictionaries(
    {"name": st.text(min_size=1)},
    optional={
        "zone": st.sampled_from(["north", "south"]),
        "share": st.floats(allow_nan=False, allow_infinity=False, min_value=0, max_value=1000),
        "tags": st.lists(st.text()),
        "spot": st.just({}),
        "disk": st.fixed_dictionaries({}, optional={"size_gb": st.integers(0, 2**62), "kind": st.text()}),
        "rules": st.lists(st.fixed_dictionaries({"port": st.integers(0, 9)})),
    },
)


@given(CONFIGS)
def test_what_was_sent_and_read_back_plans_no_change(given):
    config = whole(**given)
    planned = plan_object(FIELDS, None, config)
    state = overlay(FIELDS, planned, from_api(FIELDS, to_api(FIELDS, planned, camel_case), camel_case))
    assert changes(to_data(to_value(state, TYPE), FIELDS), config) == ([], [])


@pytest.mark.parametrize(
    ("config", "found"),
    [
        ({"zone": "nort"}, [(("zone",), '"zone" must be one of "north", "south". Did you mean "north"?')]),
        ({"zone": UNKNOWN, "disk": UNKNOWN, "spot": {}, "share": 0.5}, []),
        ({"disk": {"size_gb": 1.5}}, [(("disk", 0, "size_gb"), '"size_gb" must be a whole number.')]),
        ({"disk": {}, "spot": {}}, [(("spot",), 'Set "spot" or "disk", not both.')]),
        ({"tags": ["a", None]}, [(("tags",), '"tags" must not hold null.')]),
    ],
)
def test_faults(config, found):
    assert [(each.path, each.detail) for each in faults(FIELDS, whole(**config))] == found


def test_durations():
    assert [seconds(each) for each in ("1h30m", "1.5s", "250ms", "0", "5", "1d", "")] == [
        *(5400, 1.5, 0.25, 0),
        *(None, None, None),
    ]
