"""Modules pass "", 0, [], {} and null for what their callers leave out. No such value may keep a plan from settling."""

import json
from copy import deepcopy
from uuid import uuid4

import pytest

from language.diagnostics import EngineError
from providers.contract import Remote
from providers.driver.errors import ApiError
from providers.driver.fields import zero_of
from providers.driver.registry import BUILT_IN, load_driver
from tests.providers.contract.subject import edit
from tests.providers.contract.test_contract import CASES, KINDS
from tests.support.drivers import Direct

DRIVERS = {kind.name: load_driver(source) for source in BUILT_IN for kind in load_driver(source).resources}
# The blanks that leave a configuration invalid.
REFUSED = {
    "scaleway_k8s_cluster": {"private_network_id", "region"},
    "scaleway_k8s_pool": {"region"},
    "scaleway_k8s_acl": {"acl_rules", "acl_rules.ip", "acl_rules.scaleway_ranges", "region"},
    "google_tpu_v2_queued_resource": {"tpu"},
    "yandex_kubernetes_node_group": {
        "scale_policy",
        *(f"instance_template.{name}" for name in ("resources.memory", "resources.cores", "container_network.pod_mtu")),
    },
}


def blanks(field):
    if field.fields is not None:
        return [] if any(member.required for member in field.fields.values()) else [{}]
    return [] if field.required else [zero_of(field), *([{"a": None}] if field.type.kind == "map" else [])]


def blank_configs(case):
    """Each argument and block with each of its blanks, in the first configuration of the case that has it."""
    arguments, seen = deepcopy(case.first), set()
    for _, step in case.steps:
        edit(arguments, {path: value for path, value in step.items() if not path.startswith("var.")})
        fields, names = KINDS[case.type].fields, next(iter(step)).split(".")
        for depth, name in enumerate(names, 1):
            path, field = ".".join(names[:depth]), fields[name]
            for blank in () if path in seen else blanks(field):
                config = deepcopy(arguments)
                edit(config, {path: blank})
                yield path, config
            seen.add(path)
            fields = field.fields


@pytest.mark.parametrize("name", CASES)
def test_an_object_made_or_imported_with_a_blank_plans_no_change(rehearsal, name):
    rehearsal.write(CASES[name].around).apply()
    ids = {f"${{{at}.id}}": json.loads(bytes(each.attributes))["id"] for at, each in rehearsal.stored().items()}
    settings = {"project": "first", "zone": "us-central2-b"}
    driver = Direct(DRIVERS[name], rehearsal.cloud.transport(), name, **settings if "google" in name else {})
    refused = set()
    for path, written in blank_configs(CASES[name]):
        config = {key: ids.get(item, item) if isinstance(item, str) else item for key, item in written.items()}
        if name == "scaleway_k8s_pool" and config.get("version"):
            config["version"] = "1.34.6"
        driver.call.request_id = str(uuid4())
        try:
            driver.validate(config)
            state = driver.read(driver.apply(None, config))
        except EngineError as refusal:
            assert not isinstance(refusal, ApiError), path
            refused.add(path)
            continue
        imported = Remote(driver.value(driver.imported(state["id"])))
        imported = driver.provider.complete_import(name, imported, driver.value(config), driver.call)
        for prior in (state, driver.data(imported)):
            assert driver.data(driver.plan(prior, config).remote) == prior, path
        driver.call.request_id = str(uuid4())
        doomed = driver.value(state | {"force_delete": True, "deletion_policy": "DELETE"})
        driver.provider.apply(name, Remote(doomed), Remote(driver.value(None)), driver.value(None), driver.call)
    assert refused == REFUSED.get(name, set())
