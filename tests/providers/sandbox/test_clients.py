"""The clouds' own clients against `engine sandbox serve`. They run in a process of their own, as they are heavy."""

import subprocess
import sys
from importlib.util import find_spec

from tests.support.sandbox import served
from tests.support.tools import need, need_offline

SCALEWAY = """
import sys
from scaleway import Client, ScalewayException
from scaleway.k8s.v1 import CNI, K8SV1API
from scaleway.vpc.v2 import VpcV2API
from scaleway_core.utils import WaitForOptions

UUID = "11111111-1111-1111-1111-111111111111"
client = Client(
    access_key="SCWXXXXXXXXXXXXXXXXX", secret_key=UUID, api_url=sys.argv[1],
    default_project_id=UUID, default_region="fr-par", default_zone="fr-par-1",
)
k8s, vpc, quickly = K8SV1API(client), VpcV2API(client), lambda: WaitForOptions(min_delay=1, max_delay=1)
network = vpc.create_private_network(name="n", default_route_propagation_enabled=False)
cluster = k8s.create_cluster(
    type_="kapsule", name="c", description="", cni=CNI.CILIUM, private_network_id=network.id,
    version=k8s.list_versions().versions[0].name,
)
print(cluster.status, k8s.wait_for_cluster(cluster_id=cluster.id, options=quickly()).status)
pool = k8s.create_pool(
    cluster_id=cluster.id, name="p", node_type="DEV1-M", size=1,
    autoscaling=False, autohealing=False, public_ip_disabled=False,
)
print(pool.status, k8s.wait_for_pool(pool_id=pool.id, options=quickly()).status)
k8s.update_pool(pool_id=pool.id, size=3)
k8s.wait_for_pool(pool_id=pool.id, options=quickly())
print(*[f"{each.name}:{each.status}" for each in k8s.list_clusters_all()])
print(*[f"{each.node_type}:{each.size}" for each in k8s.list_pools_all(cluster_id=cluster.id)])
print(*[each.status for each in k8s.list_nodes_all(cluster_id=cluster.id)])
print(k8s.delete_pool(pool_id=pool.id).status)
print(k8s.delete_cluster(cluster_id=cluster.id, with_additional_resources=True).status)
try:
    k8s.wait_for_cluster(cluster_id=cluster.id, options=quickly())
except ScalewayException as gone:
    print(gone.status_code)
"""

GOOGLE = """
import sys, time
from google.api_core.exceptions import NotFound
from google.cloud import tpu_v2 as tpu
from google.oauth2.credentials import Credentials

client = tpu.TpuClient(credentials=Credentials("token"), transport="rest", client_options={"api_endpoint": sys.argv[1]})
parent = "projects/p/locations/us-west4-a"
node = {"runtime_version": "tpu-vm-base", "accelerator_config": {"type_": "V5LITE_POD", "topology": "4x4"}}
spec = {"parent": parent, "node": node, "multislice_params": {"node_count": 2}}
made = client.create_queued_resource(
    parent=parent, queued_resource_id="q", queued_resource={"spot": {}, "tpu": {"node_spec": [spec]}}
).result(60)
print(made.state.state.name, "spot" in made, made.tpu.node_spec[0].multislice_params.node_count)
while client.get_queued_resource(name=made.name).state.state.name != "ACTIVE":
    time.sleep(0.05)
print(*[each.name.rpartition("/")[2] for each in client.list_queued_resources(parent=parent)])
print(*[each.accelerator_type for each in client.list_nodes(parent=parent)])
client.delete_queued_resource({"name": made.name, "force": True}).result(60)
try:
    client.get_queued_resource(name=made.name)
except NotFound:
    print("gone")
"""


def lines_of(script, package, folder):
    need_offline()
    need(find_spec(package), package)
    with served(folder.path, delay=0.2) as url:
        done = subprocess.run([sys.executable, "-c", script, url], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert folder.json("sandbox", "list", "-json") == []
    return done.stdout.splitlines()


def test_scaleways_sdk(folder):
    assert lines_of(SCALEWAY, "scaleway", folder) == [
        "creating pool_required",
        "scaling ready",
        "c:ready",
        "dev1_m:3",
        "ready ready ready",
        "deleting",
        "deleting",
        "404",
    ]


def test_googles_client(folder):
    expected = ["WAITING_FOR_RESOURCES True 2", "q", "v5litepod-16 v5litepod-16", "gone"]
    assert lines_of(GOOGLE, "google.api_core", folder) == expected
