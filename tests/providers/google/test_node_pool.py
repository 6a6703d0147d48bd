import json

import pytest

from providers.sandbox import controls, trouble

ADDRESS = "google_gkeonprem_vmware_node_pool.p"
POOL = "/v1/projects/p/locations/us-west1/vmwareClusters/c/vmwareNodePools/p"
AUTOSCALED = "node_pool_autoscaling {\nmin_replicas = 1\nmax_replicas = 9\n}"


def config(body="", cpus=4):
    return f"""
resource "google_gkeonprem_vmware_node_pool" "p" {{
  project        = "p"
  location       = "us-west1"
  vmware_cluster = "c"
  name           = "p"
  {body}
  config {{
    image_type = "cos"
    cpus       = {cpus}
  }}
}}
"""


def patch(rehearsal, **fields):
    rehearsal.behind_its_back("PATCH", f"{POOL}?updateMask={','.join(fields)}", fields)


def test_updates_and_deletes_send_the_etag(rehearsal):
    rehearsal.write(config()).apply()
    first = rehearsal.attributes(ADDRESS)["etag"]
    rehearsal.write(config(cpus=8)).apply()
    second = rehearsal.attributes(ADDRESS)["etag"]
    rehearsal.apply(mode="destroy")
    (update,), (delete,) = rehearsal.writes("PATCH"), rehearsal.writes("DELETE")
    assert (update.target, update.request["etag"]) == (f"{POOL}?updateMask=config", first)
    assert delete.target == f"{POOL}?etag={second}" and second != first


@pytest.mark.parametrize("mode", ["normal", "destroy"])
@pytest.mark.parametrize("theirs", [{"displayName": "theirs"}, {"config": {"imageType": "ubuntu", "cpus": "16"}}])
def test_a_concurrent_change_is_reported_and_kept(rehearsal, mode, theirs):
    rehearsal.write(config()).apply()
    plan = rehearsal.write(config(cpus=8)).plan(mode=mode)
    patch(rehearsal, **theirs)
    before = rehearsal.behind_its_back("GET", POOL)
    assert f"has changed since the plan ({next(iter(theirs))})" in rehearsal.refusal(rehearsal.apply, plan=plan)
    assert rehearsal.behind_its_back("GET", POOL) == before
    assert ADDRESS in rehearsal.stored()


def test_another_pool_of_the_same_name_is_not_deleted(rehearsal):
    rehearsal.write(config()).apply()
    plan = rehearsal.plan(mode="destroy")
    rehearsal.disturb(controls.delete, "p")
    rehearsal.behind_its_back("POST", f"{POOL[:-2]}?vmwareNodePoolId=p", rehearsal.writes("POST")[0].request)
    assert "(uid)" in rehearsal.refusal(rehearsal.apply, plan=plan)
    assert len(rehearsal.cloud.objects()) == 1


def test_the_autoscalers_size_is_no_change_and_is_kept(rehearsal):
    rehearsal.write(config(AUTOSCALED)).apply()
    rehearsal.disturb(controls.grow, "p", 4)
    assert not rehearsal.changes()
    plan = rehearsal.write(config(AUTOSCALED, cpus=8)).plan()
    rehearsal.disturb(controls.grow, "p", 6)
    rehearsal.apply(plan)
    assert [each.status for each in rehearsal.writes("PATCH")] == [409, 200]
    found = rehearsal.behind_its_back("GET", POOL)["config"]
    assert (found["cpus"], found["replicas"]) == ("8", "6")


def test_turning_autoscaling_off_converges_in_one_apply(rehearsal):
    rehearsal.write(config(AUTOSCALED)).apply()
    rehearsal.disturb(controls.grow, "p", 4)
    assert "replicas" in rehearsal.write(config()).changes()[ADDRESS].consequences[0]
    rehearsal.apply()
    assert rehearsal.behind_its_back("GET", POOL)["config"]["replicas"] == "1"
    assert not rehearsal.changes()


def test_other_peoples_annotations_are_kept(rehearsal):
    rehearsal.write(config('annotations = { ours = "1", old = "1" }')).apply()
    patch(rehearsal, annotations={"ours": "1", "old": "1", "theirs": "x"})
    assert not rehearsal.changes()
    rehearsal.write(config('annotations = { ours = "2" }')).apply()
    assert rehearsal.behind_its_back("GET", POOL)["annotations"] == {"ours": "2", "theirs": "x"}


@pytest.mark.parametrize("key", ["", "-a", "a.", "a b", "é", "a" * 64, "/a", "A.com/a", "a/b/c", "a" * 254 + "/a"])
def test_a_bad_annotation_key_is_refused_before_any_request(rehearsal, key):
    body = f"annotations = {{ {json.dumps(key)} = timestamp() }}"
    assert f'has the key "{key}"' in rehearsal.write(config(body)).refusal()
    assert not rehearsal.exchanges


def test_the_limit_on_the_size_of_annotations(rehearsal):
    key = "x" * 253 + "/" + "A_.-" * 15 + "abc"
    room = 256 * 1024 - len(key)
    assert "262144 bytes" in rehearsal.write(config(f'annotations = {{ "{key}" = "{"v" * (room + 1)}" }}')).refusal()
    assert rehearsal.write(config(f'annotations = {{ "{key}" = "{"v" * room}" }}')).apply() == {ADDRESS: "create"}


def test_a_version_that_the_server_chose_is_no_change(rehearsal):
    rehearsal.write(config()).apply()
    patch(rehearsal, onPremVersion="1.33.0-gke.1")
    assert not rehearsal.changes()


def test_failed_preflight_checks_are_shown(rehearsal):
    rehearsal.trouble(trouble.exhaust_capacity, "")
    assert "Resource pool capacity: The resource pool has no room" in rehearsal.write(config()).refusal(rehearsal.apply)
    assert rehearsal.stored() == {}


def test_the_data_source_has_every_annotation(rehearsal):
    rehearsal.write(config()).apply()
    patch(rehearsal, annotations={"theirs": "x"})
    lookup = 'project = "p"\nlocation = "us-west1"\nvmware_cluster = "c"\nname = "p"'
    rehearsal.write(config() + f'data "google_gkeonprem_vmware_node_pool" "p" {{\n{lookup}\n}}').apply()
    found = rehearsal.attributes(f"data.{ADDRESS}")
    assert (found["annotations"], found["config"][0]["cpus"], found["id"]) == ({"theirs": "x"}, 4, POOL[4:])
    assert "deletion_policy" not in found
