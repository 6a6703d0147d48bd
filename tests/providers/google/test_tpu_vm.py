import pytest

from providers.sandbox import controls, trouble
from providers.sandbox.cloud import Reply

ADDRESS = "google_tpu_v2_vm.v"
NODE = "/v2alpha1/projects/p/locations/us-west4-a/nodes/v"
ATTRIBUTION = {"goog-terraform-provisioned": "true"}


def config(body="", provider=""):
    return f"""
provider "google" {{
  project = "p"
  zone    = "us-west4-a"
  {provider}
}}
resource "google_tpu_v2_vm" "v" {{
  name            = "v"
  runtime_version = "tpu-vm-base"
  {body}
}}
"""


@pytest.mark.parametrize(("accelerator", "workers"), [("tpu7x-2", 1), ("tpu7x-8", 1), ("tpu7x-16", 2)])
def test_an_accelerator_that_has_only_a_name_settles(rehearsal, accelerator, workers):
    rehearsal.write(config(f'accelerator_type = "{accelerator}"')).apply()
    assert (len(rehearsal.attributes(ADDRESS)["network_endpoints"]), rehearsal.changes()) == (workers, {})


def test_an_empty_list_of_scopes_replaces_nothing(rehearsal):
    rehearsal.write(config()).apply()
    assert not rehearsal.write(config("service_account { scope = [] }")).changes()


def test_no_capacity_leaves_no_phantom_and_other_work_finishes(rehearsal):
    rehearsal.trouble(trouble.exhaust_capacity, "us-west4-a")
    rehearsal.write(config() + 'resource "scaleway_vpc" "other" {}')
    assert "no more capacity in the zone" in rehearsal.refusal(rehearsal.apply)
    assert list(rehearsal.stored()) == ["scaleway_vpc.other"]
    assert [each["type"] for each in rehearsal.cloud.objects()] == ["scaleway_vpc"]


@pytest.mark.parametrize("visible", [True, False])
def test_a_create_that_times_out_keeps_its_id(rehearsal, visible):
    rehearsal.slow_down(3600)
    missing = Reply(404, {"error": {"code": 404, "status": "NOT_FOUND", "message": "Not yet"}})
    rehearsal.intercept = lambda method, target: None if visible or method == "POST" else missing
    assert "timed out" in rehearsal.write(config('timeouts {\ncreate = "100ms"\n}')).refusal(rehearsal.apply)
    assert rehearsal.attributes(ADDRESS)["id"] == NODE.removeprefix("/v2alpha1/")


def test_a_node_that_is_still_being_made_is_waited_for(rehearsal):
    rehearsal.write(config()).apply()
    with rehearsal.cloud.world() as world:
        (node,) = world.store.find("google_tpu_v2_vm")
        node.body |= {"state": "CREATING", "networkEndpoints": []}
        world.store.put(node)
    plan = rehearsal.plan()
    with rehearsal.cloud.world() as world:
        world.begin_change(node, 0.3)
    assert rehearsal.apply(plan) == {ADDRESS: "update"}
    assert rehearsal.attributes(ADDRESS)["network_endpoints"][0]["port"] == 8470
    assert not rehearsal.writes("PATCH")


def test_what_the_server_fills_in_is_no_change(rehearsal):
    body = """
network_config { network = "default" }
scheduling_config { spot = false }
shielded_instance_config { enable_secure_boot = false }
service_account { scope = ["https://www.googleapis.com/auth/cloud-platform"] }
"""
    rehearsal.write(config(body)).apply()
    assert rehearsal.attributes(ADDRESS)["network_config"][0]["network"] == "projects/p/global/networks/default"
    assert rehearsal.attributes(ADDRESS)["accelerator_type"] == "v2-8"
    assert not rehearsal.changes()
    rehearsal.forget(ADDRESS)
    rehearsal.adopt(ADDRESS, "v")
    assert rehearsal.attributes(ADDRESS)["scheduling_config"] == []
    assert not rehearsal.changes()


def test_other_peoples_labels_are_kept(rehearsal):
    rehearsal.write(config('labels = { a = "1", b = "1" }', 'default_labels = { a = "0", team = "t" }')).apply()
    assert rehearsal.attributes(ADDRESS)["terraform_labels"] == ATTRIBUTION | {"a": "1", "b": "1", "team": "t"}
    plan = rehearsal.write(config('labels = { a = "2" }')).plan()
    theirs = {"labels": rehearsal.behind_its_back("GET", NODE)["labels"] | {"theirs": "x"}}
    rehearsal.behind_its_back("PATCH", f"{NODE}?updateMask=labels", theirs)
    rehearsal.apply(plan)
    assert rehearsal.behind_its_back("GET", NODE)["labels"] == ATTRIBUTION | {"a": "2", "theirs": "x"}
    assert rehearsal.attributes(ADDRESS)["labels"] == {"a": "2"}
    assert not rehearsal.changes()


def test_the_attribution_label_is_added_later_only_if_asked(rehearsal):
    rehearsal.write(config(provider="add_terraform_attribution_label = false")).apply()
    assert "labels" not in rehearsal.behind_its_back("GET", NODE)
    assert not rehearsal.write(config()).changes()
    rehearsal.write(config(provider='terraform_attribution_label_addition_strategy = "PROACTIVE"')).apply()
    assert rehearsal.behind_its_back("GET", NODE)["labels"] == ATTRIBUTION


def test_labels_that_are_known_only_at_apply(rehearsal):
    rehearsal.write(config()).apply()
    rehearsal.write(config("labels = { a = terraform_data.d.id }") + 'resource "terraform_data" "d" {}').apply()
    assert rehearsal.behind_its_back("GET", NODE)["labels"]["a"] == rehearsal.attributes("terraform_data.d")["id"]


def test_a_preempted_node_is_pointed_out(rehearsal):
    rehearsal.write(config()).apply()
    rehearsal.disturb(controls.preempt, "v")
    assert not rehearsal.changes()
    assert "is PREEMPTED" in rehearsal.warnings[-1].detail


def test_an_abandoned_node_stays(rehearsal):
    rehearsal.write(config(provider='deletion_policy = "ABANDON"')).apply()
    assert "only forgotten" in rehearsal.changes(mode="destroy")[ADDRESS].consequences[0]
    assert "name is taken" in rehearsal.write(config('accelerator_type = "v3-8"')).refusal()
    rehearsal.apply(mode="destroy")
    assert (rehearsal.stored(), len(rehearsal.cloud.objects())) == ({}, 1)


def test_a_name_stays_text_in_urls(rehearsal):
    rehearsal.write(config().replace('= "v"', '= "a%2F+b"')).apply()
    assert [each["name"] for each in rehearsal.cloud.objects()] == ["a%2F+b"]
    assert not rehearsal.changes()


def test_import_ids_that_fit_no_form(rehearsal):
    rehearsal.write(config())
    assert "{project}/{zone}/{name}" in rehearsal.refusal(rehearsal.adopt, address=ADDRESS, identifier="a/b/c/d")
    assert rehearsal.refusal(rehearsal.adopt, address=ADDRESS, identifier="absent")
    assert rehearsal.stored() == {}


def test_a_missing_zone_is_named(rehearsal):
    assert "GOOGLE_ZONE" in rehearsal.write(config().replace('zone    = "us-west4-a"', "")).refusal()
