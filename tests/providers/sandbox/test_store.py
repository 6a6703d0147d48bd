import random
import shutil
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from language.diagnostics import EngineError
from providers.sandbox import Sandbox
from tests.support.sandbox import client_of

VPCS = "/vpc/v2/regions/fr-par/vpcs"
# Each request makes a cluster, a pool and three nodes. Its id is printed once it has been answered.
WRITER = """
import json, sys
from providers.sandbox import Sandbox

body = {"name": "c", "type": "multicloud", "version": "1.35.3", "cni": "kilo"}
body = json.dumps(body | {"pools": [{"name": "p", "node_type": "DEV1-M", "size": 3}]}).encode()
sandbox = Sandbox(sys.argv[1], delay=0)
for _ in range(int(sys.argv[2])):
    reply = sandbox.answer("POST", "/k8s/v1/regions/fr-par/clusters", {"x-auth-token": "t"}, body)
    print(reply.body["id"], flush=True)
"""


def writer(folder, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, folder, str(count)], stdout=subprocess.PIPE, text=True)


def test_a_kill_loses_no_answered_change_and_leaves_none_half_made(tmp_path):
    answered, chance = set(), random.Random(1)
    for _ in range(4):
        with writer(tmp_path, 10**6) as process:
            answered.add(process.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.05))
            process.kill()
            answered |= set(process.stdout.read().split())
    with Sandbox(tmp_path) as sandbox, sandbox.world() as world:
        clusters = {each.body["id"] for each in world.store.find("scaleway_k8s_cluster")}
        assert answered <= clusters
        assert world.store.count("scaleway_k8s_pool") == len(clusters)
        assert world.store.count("scaleway_k8s_node") == 3 * len(clusters)


def test_processes_and_threads_share_a_new_store(tmp_path):
    processes = [writer(tmp_path / "new", 30) for _ in range(3)]
    with Sandbox(tmp_path / "new") as sandbox, ThreadPoolExecutor(8) as threads:
        client = client_of(sandbox)
        statuses = set(threads.map(lambda n: client.post(VPCS, json={"name": str(n)}).status_code, range(200)))
        assert [len(each.communicate()[0].split()) for each in processes] == [30] * 3
        assert (statuses, len(sandbox.objects())) == ({200}, 200 + 2 * 90)


def test_reading_one_object_takes_no_more_work_among_thousands(sandbox, client):
    def steps_to_read(path):
        steps = []
        with sandbox.world() as world:
            world.store._connection.set_progress_handler(lambda: steps.append(1), 1)
        assert client.get(path).status_code == 200
        with sandbox.world() as world:
            world.store._connection.set_progress_handler(None, 1)
        return len(steps)

    path = f"{VPCS}/{client.post(VPCS, json={'name': 'first'}).json()['id']}"
    few = steps_to_read(path)
    for _ in range(2000):
        sandbox.answer("POST", VPCS, client.headers, b'{"name": "more"}')
    assert steps_to_read(path) < 2 * few


def test_a_store_of_version_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cloud.sqlite")) as connection:
        connection.executescript((Path(__file__).parent / "cloud-v1.sql").read_text())
    with Sandbox(tmp_path) as sandbox:
        found = {each["type"]: each["id"] for each in sandbox.objects()}
        assert len(found) == 7
        client = client_of(sandbox)

        assert client.get(f"/v2alpha1/{found['google_tpu_v2_queued_resource']}").json()["state"]["state"] == "ACTIVE"
        # The pool was stored in the middle of a change, which has since come due.
        assert client.get(f"/k8s/v1/regions/fr-par/pools/{found['scaleway_k8s_pool'][7:]}").json()["status"] == "ready"


@pytest.mark.parametrize("fault", ["newer", "damaged"])
def test_a_store_that_cannot_be_read_is_left_alone(tmp_path, fault):
    path = tmp_path / "cloud.sqlite"
    if fault == "newer":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 2")
    else:
        shutil.copy(__file__, path)
    before = path.read_bytes()
    with Sandbox(tmp_path) as sandbox, pytest.raises(EngineError, match=f"(?s){fault}.*start afresh"):
        sandbox.objects()
    assert path.read_bytes() == before


def test_its_files_are_private_and_listing_makes_none(tmp_path, sandbox, client):
    assert (sandbox.objects(), list(tmp_path.iterdir())) == ([], [])
    client.post(VPCS, json={"name": "a"})
    assert {stat.S_IMODE(each.stat().st_mode) for each in (tmp_path / "cloud").iterdir()} == {0o600}


@pytest.mark.parametrize("text", ["-1", "nan", "inf", "2s"])
def test_a_bad_delay_is_refused(tmp_path, monkeypatch, text):
    monkeypatch.setenv("ENGINE_SANDBOX_DELAY", text)
    with pytest.raises(EngineError, match="number of seconds"):
        Sandbox(tmp_path)
