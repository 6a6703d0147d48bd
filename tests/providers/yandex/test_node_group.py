import pytest

from providers.sandbox import controls, trouble
from providers.sandbox.cloud import Reply

ADDRESS = "yandex_kubernetes_node_group.g"
FIXED = "fixed_scale { size = 1 }"


def config(body="", template="", scale=FIXED):
    return f"""
resource "yandex_kubernetes_node_group" "g" {{
  cluster_id = "cat1"
  {body}
  scale_policy {{
    {scale}
  }}
  instance_template {{
    {template}
  }}
}}
"""


def windows(*each):
    blocks = "".join(
        f'maintenance_window {{\n{day}\nstart_time = "{start}"\nduration = "3h"\n}}\n' for day, start in each
    )
    return f"maintenance_policy {{\nauto_upgrade = true\nauto_repair = false\n{blocks}}}"


def test_the_request_has_the_apis_own_form(rehearsal):
    template = 'resources { memory = 0.5 }\nnetwork_interface { subnet_ids = ["s"] }'
    body = f'version = "1.32"\nnode_taints = ["k=:NoExecute"]\n{windows(("", "00:00"))}'
    rehearsal.write(config(body, template, "fixed_scale { size = 0 }")).apply()
    (create,) = rehearsal.writes("POST")
    daily = {"startTime": {"hours": 0, "minutes": 0, "seconds": 0}, "duration": "10800s"}
    assert create.request == {
        "clusterId": "cat1",
        "version": "1.32",
        "nodeTaints": [{"key": "k", "value": "", "effect": "NO_EXECUTE"}],
        "scalePolicy": {"fixedScale": {}},
        "maintenancePolicy": {"autoUpgrade": True, "maintenanceWindow": {"dailyMaintenanceWindow": daily}},
        "nodeTemplate": {
            "resourcesSpec": {"memory": "536870912"},
            "networkInterfaceSpecs": [{"subnetIds": ["s"], "primaryV4AddressSpec": {}}],
        },
    }
    assert len(create.headers["idempotency-key"]) == 36
    stored = rehearsal.attributes(ADDRESS)
    window = {"day": "", "start_time": "00:00:00.000000000", "duration": "3h0m0s"}
    assert stored["maintenance_policy"][0]["maintenance_window"] == [window]
    assert (stored["status"], len(stored["created_at"]), stored["instance_template"][0]["gpu_settings"]) == (
        "running",
        20,
        [],
    )


def test_an_update_masks_only_what_changed(rehearsal):
    rehearsal.write(config('version = "1.32"\nnode_labels = { a = "b" }', "resources { cores = 4 }")).apply()
    template = 'resources { cores = 8 }\nnetwork_acceleration_type = "software_accelerated"'
    rehearsal.write(config('version = "1.33"', template, "fixed_scale { size = 2 }"))
    assert "restarted or rebuilt" in rehearsal.changes()[ADDRESS].consequences[0]
    rehearsal.apply()
    (update,) = rehearsal.writes("PATCH")
    assert update.request["updateMask"].split(",") == [
        "version",
        "nodeLabels",
        "scalePolicy.fixedScale.size",
        "nodeTemplate.resourcesSpec.cores",
        "nodeTemplate.networkSettings",
    ]
    assert update.request["version"] == {"version": "1.33"}


def test_the_container_runtime_is_masked_by_its_leaf(rehearsal):
    rehearsal.write(config()).apply()
    rehearsal.write(config(template='container_runtime { type = "docker" }')).apply()
    assert rehearsal.writes("PATCH")[0].request["updateMask"] == "nodeTemplate.containerRuntimeSettings.type"


def test_an_empty_block_makes_no_call_and_converges(rehearsal):
    rehearsal.write(config()).apply()
    rehearsal.write(config(template="gpu_settings {}\ncontainer_network {}")).apply()
    assert (rehearsal.writes("PATCH"), rehearsal.writes("DELETE"), rehearsal.changes()) == ([], [], {})


def test_a_disk_of_30_gib_and_labels_with_placeholders_are_accepted(rehearsal):
    template = 'boot_disk { size = 30 }\nlabels = { host = "{instance.short_id}", team = "Web" }'
    assert rehearsal.write(config(template=template)).apply() == {ADDRESS: "create"}
    assert (rehearsal.changes(), rehearsal.warnings) == ({}, [])


def test_a_smaller_disk_is_warned_of_and_left_to_the_cloud_to_refuse(rehearsal):
    assert rehearsal.write(config(template="boot_disk { size = 29 }")).changes()
    assert "under the 30 GiB" in rehearsal.warnings[0].detail
    assert "diskSize" in rehearsal.refusal(rehearsal.apply)


def test_a_map_value_that_turns_out_null_is_left_out(rehearsal):
    later = 'resource "terraform_data" "later" {}'
    labels = 'node_labels = { a = "b", late = terraform_data.later.id == "" ? "x" : null }'
    rehearsal.write(config(labels) + later).apply()
    assert (rehearsal.writes("POST")[0].request["nodeLabels"], rehearsal.changes()) == ({"a": "b"}, {})


def test_windows_compare_by_meaning(rehearsal):
    rehearsal.write(config(windows(('day = "MONDAY"', "5:00"), ('day = "friday"', "15:00")))).apply()
    assert not rehearsal.write(config(windows(('day = "Friday"', "15:00:00"), ('day = "monday"', "05:00")))).changes()


def test_a_subnet_that_the_cloud_chose_is_not_sent_to_another_zone(rehearsal):
    def zones(*names):
        return config("allocation_policy {\n" + "".join(f'location {{ zone = "{name}" }}\n' for name in names) + "}")

    rehearsal.write(zones("a", "b")).apply()
    chosen = {"locations": [{"zoneId": "a", "subnetId": "in-a"}, {"zoneId": "b", "subnetId": "in-b"}]}
    path = f"/managed-kubernetes/v1/nodeGroups/{rehearsal.attributes(ADDRESS)['id']}"
    rehearsal.behind_its_back("PATCH", path, {"updateMask": "allocation_policy", "allocationPolicy": chosen})
    assert not rehearsal.changes()
    assert rehearsal.write(zones("b")).apply() == {ADDRESS: "update"}
    assert rehearsal.writes("PATCH")[0].request["allocationPolicy"] == {"locations": [{"zoneId": "b"}]}


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"scale": ""}, '"fixed_scale" or "auto_scale"'),
        ({"scale": "auto_scale {\nmin = 2\nmax = 1\ninitial = 1\n}"}, '"min" above "max"'),
        ({"body": 'node_taints = ["a:NoSchedule"]'}, "key=value:Effect"),
        ({"body": 'labels = { A = "b" }'}, 'the label "A"'),
        ({"body": windows(("", "1:00"), ('day = "monday"', "2:00"))}, 'no "day"'),
        ({"body": windows(('day = "Monday"', "1:00"), ('day = "monday"', "2:00"))}, "a different one"),
        ({"body": windows(("", "24:00"))}, "time of day"),
        ({"body": "deploy_policy {\nmax_expansion = 0\nmax_unavailable = 0\n}"}, "0 for both"),
        ({"template": "boot_disk { size = 5000 }"}, "from 0 to 4096"),
        ({"body": 'labels = { a = "B" }'}, "a value is up to 63"),
        ({"template": f'labels = {{ a = "{"x" * 129}" }}'}, "a value is up to 128"),
    ],
)
def test_faults_are_found_before_any_request(rehearsal, parts, words):
    assert words in rehearsal.write(config(**parts)).refusal()
    assert not rehearsal.exchanges


def test_growth_is_no_change(rehearsal):
    rehearsal.write(config('name = "g"', scale="auto_scale {\nmin = 0\nmax = 3\ninitial = 1\n}")).apply()
    rehearsal.disturb(controls.grow, "g")
    assert not rehearsal.changes()


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ((trouble.exhaust_capacity, "ru-central1-a"), "Not enough resources"),
        ((trouble.set_quota, "", 0), "Quota limit"),
    ],
)
def test_a_shortage_leaves_nothing(rehearsal, cause, words):
    rehearsal.trouble(*cause)
    assert words in rehearsal.write(config()).refusal(rehearsal.apply)
    assert (rehearsal.stored(), len(rehearsal.writes("POST"))) == ({}, 1)


def test_an_operation_is_waited_for_though_it_is_unseen_or_has_an_early_error(rehearsal):
    replies = [
        Reply(404, {"code": 5}),
        Reply(200, {"error": {"code": 13}}),
        Reply(200, {"done": True, "error": {"code": 13, "message": "It broke"}}),
    ]
    rehearsal.intercept = lambda _, target: replies.pop(0) if target.startswith("/operations/") else None
    assert "It broke" in rehearsal.write(config()).refusal(rehearsal.apply)
    assert rehearsal.stored()[ADDRESS].tainted


def test_the_data_source_by_id_and_by_name(rehearsal):
    def lookup(label, argument):
        return f'data "yandex_kubernetes_node_group" "{label}" {{\n{argument}\n}}\n'

    by_id, by_name = lookup("a", f"node_group_id = {ADDRESS}.id"), lookup("b", f"name = {ADDRESS}.name")
    rehearsal.write(config('name = "g"') + by_id + by_name).apply()
    first, second = (rehearsal.attributes(f"data.yandex_kubernetes_node_group.{label}") for label in "ab")
    assert first == second and "version" not in first
    assert first["node_group_id"] == first["id"] == rehearsal.attributes(ADDRESS)["id"]
    assert 'no node groups named "h"' in rehearsal.write(lookup("a", 'name = "h"')).refusal()
    assert "There is no node group" in rehearsal.write(lookup("a", 'node_group_id = "a/../b"')).refusal()
    assert "Set only one" in rehearsal.write(lookup("a", 'name = "g"\nnode_group_id = "x"')).refusal()


def test_a_reply_that_says_little_imports_to_an_empty_plan(rehearsal):
    template = {"containerRuntimeSettings": {"type": "TYPE_UNSPECIFIED"}, "networkSettings": None}
    template |= {"resourcesSpec": {"memory": str(2**31), "cores": "2"}, "bootDiskSpec": {"diskSize": str(2**36 + 5)}}
    group = {"id": "cat" + "0" * 17, "clusterId": "cat1", "scalePolicy": {"fixedScale": {"size": "0"}}}
    group |= {"status": "RUNNING", "deployPolicy": {"maxExpansion": "3"}, "nodeTemplate": template}
    rehearsal.intercept = lambda *_: Reply(200, group)
    rehearsal.adopt_alone(group["id"])
    (stored,) = rehearsal.stored()
    (machines,) = rehearsal.attributes(stored)["instance_template"]
    assert (machines["network_acceleration_type"], machines["container_runtime"]) == ("type_unspecified", [])
    assert (machines["scheduling_policy"], machines["boot_disk"][0]["size"]) == ([{"preemptible": False}], 64)
    assert not rehearsal.changes()
