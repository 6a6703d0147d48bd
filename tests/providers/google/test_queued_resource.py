import json
import signal
import subprocess
import time
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

import pytest

from providers.sandbox import controls, trouble
from providers.sandbox.cloud import Reply
from tests.support.folder import ENGINE

ADDRESS = "google_tpu_v2_queued_resource.q"
NAME = "projects/p/locations/us-west4-a/queuedResources/q"
SLOW = 3600


def config(body="", spec="", node="", name="q"):
    return f"""
provider "google" {{
  project = "p"
  zone    = "us-west4-a"
}}
resource "google_tpu_v2_queued_resource" "q" {{
  name = "{name}"
  {body}
  tpu {{
    node_spec {{
      parent = "projects/p/locations/us-west4-a"
      {spec}
      node {{
        runtime_version = "tpu-vm-base"
        {node}
      }}
    }}
  }}
}}
"""


def state_of(rehearsal):
    return rehearsal.behind_its_back("GET", f"/v2alpha1/{NAME}")["state"]["state"]


def query_of(exchange):
    return {name: values[0] for name, values in parse_qs(urlsplit(exchange.target).query).items()}


def test_a_create_returns_once_queued_and_a_replacement_loses_its_place(rehearsal):
    rehearsal.slow_down(SLOW)
    rehearsal.write(config("spot {}")).apply()
    assert rehearsal.attributes(ADDRESS)["state"][0]["state"] == "WAITING_FOR_RESOURCES"
    assert rehearsal.attributes(ADDRESS)["spot"] == [{}]
    assert rehearsal.writes("POST")[0].request["spot"] == {}
    assert not rehearsal.changes()
    change = rehearsal.write(config("best_effort {}")).changes()[ADDRESS]
    assert change.action == "delete-then-create"
    assert "loses its place" in change.consequences[0]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"body": "spot {}\nguaranteed {}"}, '"guaranteed" or "spot"'),
        ({"body": "spot {}\nbest_effort {}"}, '"best_effort" or "spot"'),
        ({"body": 'spot {}\nprovisioning_model = "STANDARD"'}, "STANDARD"),
        ({"body": 'queueing_policy {\nvalid_until_duration = "1h"\nvalid_interval {}\n}'}, "not both"),
        ({"body": 'queueing_policy {\nvalid_until_time = "tomorrow"\n}'}, "must be a time"),
        ({"body": 'queueing_policy {\nvalid_after_duration = "soon"\n}'}, "must be a duration"),
        ({"spec": 'node_id = "a"\nmulti_node_params {\nnode_count = 2\n}'}, "not both"),
        ({"spec": "multi_node_params {\nnode_count = 1\n}"}, "at least 2"),
        ({"node": 'accelerator_type = "v2-8"\naccelerator_config {\ntype = "V2"\ntopology = "2x2"\n}'}, "not both"),
        ({"name": "a/b"}, "letters, digits"),
    ],
)
def test_faults_are_found_before_any_request(rehearsal, parts, words):
    refusal = rehearsal.write(config(**parts)).refusal()
    assert words in refusal and refusal.startswith("main.tf:")
    assert not rehearsal.exchanges


def test_a_wait_that_times_out_keeps_its_place_and_is_taken_up_again(rehearsal):
    rehearsal.trouble(trouble.exhaust_capacity, "")
    rehearsal.write(config('wait_for_active = true\ntimeouts {\ncreate = "200ms"\n}'))
    assert "WAITING_FOR_RESOURCES" in rehearsal.refusal(rehearsal.apply)
    assert not rehearsal.stored()[ADDRESS].tainted
    assert "keeps its place" in rehearsal.refusal(rehearsal.apply)
    plan = rehearsal.plan()
    rehearsal.trouble(trouble.restore, time.time())
    assert rehearsal.apply(plan) == {ADDRESS: "update"}
    assert rehearsal.attributes(ADDRESS)["state"][0]["state"] == "ACTIVE"
    assert (len(rehearsal.writes("POST")), rehearsal.writes("DELETE"), rehearsal.changes()) == (1, [], {})


def test_a_wait_that_loses_the_api_does_not_taint(rehearsal):
    denied = Reply(401, {"error": {"code": 401, "status": "UNAUTHENTICATED", "message": "The token has expired."}})
    rehearsal.intercept = lambda method, target: denied if target.endswith("/q") else None
    assert "expired" in rehearsal.write(config("wait_for_active = true")).refusal(rehearsal.apply)
    assert not rehearsal.stored()[ADDRESS].tainted


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_wait_that_is_interrupted_keeps_its_place(rehearsal, stop):
    rehearsal.trouble(trouble.exhaust_capacity, "")
    rehearsal.write(config("wait_for_active = true"))
    command = [ENGINE, "-sandbox", "apply", "-auto-approve"]
    with subprocess.Popen(command, cwd=rehearsal.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while not rehearsal.cloud.objects():
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(stop)
    rehearsal.trouble(trouble.restore, time.time())
    assert rehearsal.apply() == {}
    assert not rehearsal.stored()[ADDRESS].tainted
    assert state_of(rehearsal) == "ACTIVE"


def test_a_preempted_request_is_replaced_and_the_plan_says_why(rehearsal):
    rehearsal.write(config()).apply()
    rehearsal.disturb(controls.preempt, "q")
    change = rehearsal.changes()[ADDRESS]
    assert change.action == "delete-then-create"
    assert "SUSPENDED (preempted)" in change.replace_because and "quota" in change.replace_because
    # The dead request is all that the quota has room for.
    rehearsal.trouble(trouble.set_quota, "", 1)
    rehearsal.apply()
    assert state_of(rehearsal) == "ACTIVE"


def test_a_request_that_expires_fails_and_is_replaced(rehearsal):
    rehearsal.trouble(trouble.exhaust_capacity, "v2-8")
    policy = 'queueing_policy {\nvalid_until_duration = "100ms"\n}'
    assert "No TPU capacity" in rehearsal.write(config(f"wait_for_active = true\n{policy}")).refusal(rehearsal.apply)
    (failure,) = rehearsal.attributes(ADDRESS)["state"][0]["failed_data"][0]["error"]
    assert failure["code"] == 8
    rehearsal.forget(ADDRESS)
    rehearsal.adopt(ADDRESS, "q")
    assert "FAILED (No capacity was found" in rehearsal.changes()[ADDRESS].replace_because


def test_a_dead_request_that_may_not_be_deleted_only_warns(rehearsal):
    rehearsal.write(config('deletion_policy = "PREVENT"')).apply()
    rehearsal.disturb(controls.preempt, "q")
    assert not rehearsal.changes()
    assert "SUSPENDED" in rehearsal.warnings[-1].detail
    assert "PREVENT" in rehearsal.refusal(mode="destroy")


def test_destroying_an_active_request_takes_its_nodes(rehearsal):
    rehearsal.write(config(spec="multi_node_params {\nnode_count = 3\n}")).apply()
    nodes = "/v2alpha1/projects/p/locations/us-west4-a/nodes"
    assert [node["name"][-3:] for node in rehearsal.behind_its_back("GET", nodes)["nodes"]] == ["q-0", "q-1", "q-2"]
    assert "running nodes (3) are deleted" in rehearsal.changes(mode="destroy")[ADDRESS].consequences[0]
    rehearsal.apply(mode="destroy")
    assert rehearsal.behind_its_back("GET", nodes) == {}
    (create,), (delete,) = rehearsal.writes("POST"), rehearsal.writes("DELETE")
    assert query_of(delete)["force"] == "true"
    assert UUID(query_of(create)["requestId"]) != UUID(query_of(delete)["requestId"])


def test_without_force_an_active_request_is_kept(rehearsal):
    rehearsal.trouble(trouble.exhaust_capacity, "")
    rehearsal.write(config("force_delete = false")).apply()
    while_waiting = rehearsal.plan(mode="destroy")
    rehearsal.trouble(trouble.restore, time.time())
    assert "force_delete = true" in rehearsal.refusal(mode="destroy")
    assert "force_delete = true" in rehearsal.refusal(rehearsal.apply, plan=while_waiting)
    assert state_of(rehearsal) == "ACTIVE"


def test_a_delete_waits_out_provisioning(rehearsal):
    rehearsal.write(config()).apply()
    plan = rehearsal.plan(mode="destroy")
    with rehearsal.cloud.world() as world:
        request = world.store.get("google_tpu_v2_queued_resource", NAME)
        request.body["state"] = {"state": "PROVISIONING"}
        world.begin_change(request, 0.4)
    rehearsal.apply(plan)
    assert [each.status for each in rehearsal.writes("DELETE")] == [200]
    assert rehearsal.cloud.objects() == []


@pytest.mark.parametrize(
    "refusal",
    [
        Reply(400, {"error": {"code": 400, "status": "FAILED_PRECONDITION", "message": "Not in this state"}}),
        Reply(200, {"name": "projects/p/locations/z/operations/o", "done": True, "error": {"code": 9}}),
    ],
)
def test_a_delete_that_is_refused_for_its_state_is_sent_again_with_a_new_id(rehearsal, refusal):
    rehearsal.write(config()).apply()
    rehearsal.intercept = lambda method, _: refusal if method == "DELETE" and not rehearsal.writes(method) else None
    rehearsal.apply(mode="destroy")
    assert len({query_of(each)["requestId"] for each in rehearsal.writes("DELETE")}) == 2
    assert rehearsal.cloud.objects() == []


def test_a_create_whose_reply_is_lost_is_repeated_with_the_same_id(rehearsal):
    rehearsal.trouble(trouble.inject, trouble.Faults(kinds=("drop",), match="POST", count=2, after_effect=True))
    rehearsal.write(config()).apply()
    assert len(rehearsal.writes("POST")) == 3
    assert len({each.target for each in rehearsal.writes("POST")}) == 1


def test_a_network_block_that_asks_for_nothing_replaces_nothing(rehearsal):
    rehearsal.write(config()).apply()
    assert not rehearsal.write(config(node="network_config { enable_external_ips = false }")).changes()
    changes = rehearsal.write(config(node="network_config { enable_external_ips = true }")).changes()
    assert changes[ADDRESS].action == "delete-then-create"


def test_no_quota_is_final_and_leaves_nothing(rehearsal):
    rehearsal.trouble(trouble.set_quota, "google_tpu_v2_queued_resource", 0)
    rehearsal.write(config() + 'resource "terraform_data" "other" {}')
    assert "Quota limit" in rehearsal.refusal(rehearsal.apply)
    assert (list(rehearsal.stored()), len(rehearsal.writes("POST"))) == (["terraform_data.other"], 1)


@pytest.mark.parametrize("inside_the_operation", [False, True])
def test_a_request_of_the_same_name_is_never_taken_over(rehearsal, inside_the_operation):
    rehearsal.write(config()).apply()
    rehearsal.forget(ADDRESS)
    if inside_the_operation:
        failed = Reply(200, {"name": "o", "done": True, "error": {"code": 6, "message": "It already exists"}})
        rehearsal.intercept = lambda method, _: failed if method == "POST" else None
    assert "already exists" in rehearsal.refusal(rehearsal.apply)
    assert rehearsal.stored() == {}


def test_what_only_this_driver_knows_is_no_change_when_left_out(rehearsal):
    """So it is with a configuration that was written for the real provider."""
    rehearsal.write(config("spot {}", "multi_node_params {\nnode_count = 2\n}", 'tags = ["a"]')).apply()
    assert not rehearsal.write(config()).changes()
    assert rehearsal.warnings[-1].summary == "The TPU request keeps its tier"


def test_times_and_durations_compare_by_value(rehearsal):
    def written(length, moment):
        body = f'guaranteed {{\nmin_duration = "{length}"\n}}\nqueueing_policy {{\nvalid_after_time = "{moment}"\n}}'
        return rehearsal.write(config(body))

    written("90m", "2020-01-01T01:00:00+01:00").apply()
    assert rehearsal.writes("POST")[0].request["guaranteed"] == {"minDuration": "5400s"}
    assert not written("1.5h", "2020-01-01T00:00:00.000Z").changes()
    assert written("91m", "2020-01-01T00:00:00Z").changes()


def test_a_policy_that_the_server_rewrote_is_no_change(rehearsal):
    rehearsal.write(config('queueing_policy {\nvalid_until_duration = "1h"\n}')).apply()
    with rehearsal.cloud.world() as world:
        request = world.store.get("google_tpu_v2_queued_resource", NAME)
        request.body["queueingPolicy"] = {"validUntilTime": "2999-01-01T00:00:00Z"}
        world.store.put(request)
    assert not rehearsal.changes()
    rehearsal.forget(ADDRESS)
    rehearsal.adopt(ADDRESS, NAME)
    assert not rehearsal.changes()


def test_create_before_destroy_needs_new_names(rehearsal):
    overlap = "lifecycle {\ncreate_before_destroy = true\n}"
    rehearsal.write(config(overlap, 'node_id = "n"')).apply()
    assert "name is taken" in rehearsal.write(config(overlap, 'node_id = "m"')).refusal()
    assert "still has the node n" in rehearsal.write(config(overlap, 'node_id = "n"', name="r")).refusal()
    assert rehearsal.write(config(overlap, 'node_id = "m"', name="r")).apply() == {ADDRESS: "create-then-delete"}


def test_a_state_of_the_real_provider_plans_no_change(rehearsal):
    rehearsal.write(config(spec='node_id = "n"')).apply()
    path = rehearsal.path / ".terraform/sandbox/terraform.tfstate"
    state = json.loads(path.read_text())
    node = {"runtime_version": "tpu-vm-base", "accelerator_type": "", "description": "", "network_config": []}
    spec = {"parent": "projects/123/locations/us-west4-a", "node_id": "n", "node": [node]}
    attributes = {"id": NAME, "name": "q", "project": "p", "zone": None, "tpu": [{"node_spec": [spec]}]}
    state["resources"][0]["instances"] = [{"schema_version": 0, "attributes": attributes | {"timeouts": None}}]
    path.write_text(json.dumps(state))
    rehearsal.write(config(spec='node_id = "n"').replace('zone    = "us-west4-a"', 'zone = "europe-west4-a"'))
    assert not rehearsal.changes()


def test_the_data_sources(rehearsal):
    lookups = """
data "google_tpu_v2_queued_resource" "q" { name = google_tpu_v2_queued_resource.q.name }
data "google_tpu_v2_vm" "n" { name = data.google_tpu_v2_queued_resource.q.tpu[0].node_spec[0].node_id }
data "google_tpu_v2_runtime_versions" "all" {}
data "google_tpu_v2_accelerator_types" "all" { zone = "europe-west4-a" }
"""
    rehearsal.write(config("spot {}", 'node_id = "n"', 'accelerator_type = "v4-32"\nlabels = { a = "b" }') + lookups)
    rehearsal.apply()
    request, node = rehearsal.attributes(f"data.{ADDRESS}"), rehearsal.attributes("data.google_tpu_v2_vm.n")
    assert (request["id"], request["state"][0]["state"], request["spot"]) == (NAME, "ACTIVE", [{}])
    assert (node["labels"], len(node["network_endpoints"]), node["zone"]) == ({"a": "b"}, 4, "us-west4-a")
    types = rehearsal.attributes("data.google_tpu_v2_accelerator_types.all")
    assert types["id"] == "projects/p/zones/europe-west4-a"
    assert types["types"] == sorted(types["types"]) and "v5p-8" in types["types"]
    assert "tpu-vm-base" in rehearsal.attributes("data.google_tpu_v2_runtime_versions.all")["versions"]
    rehearsal.write(config() + 'data "google_tpu_v2_vm" "n" { name = "absent" }')
    assert "There is no google_tpu_v2_vm" in rehearsal.refusal()
