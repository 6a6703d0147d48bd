"""The code of docs/writing-a-driver.md, installed through its entry point, against a small service."""

import json
import re
import threading
import time
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.tools import ROOT

PAGE = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "writing-a-driver.md").read_text("utf-8"), re.DOTALL))


class Service(BaseHTTPRequestHandler):
    """Every POST takes effect, and is answered with a 502."""

    def answer(self):
        queues, key = self.server.queues, self.path.removeprefix("/queues").strip("/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, reply = 200, {}
        if self.headers["Authorization"] != "Bearer token":
            status = 401
        elif self.command == "POST":
            key, status = f"q-{time.time_ns()}", 502
            queues[key] = body | {"id": key, "status": "starting", "created": time.time()}
        elif not key:
            reply = {"queues": list(queues.values())}
        elif key not in queues:
            status, reply = 404, {"message": "no such queue"}
        elif self.command == "DELETE":
            del queues[key]
        else:
            reply = queues[key]
            queues[key] = reply | body | {"status": "ready"}
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = answer


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.queues = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def install(site, folder, location=None):
    [(group, entries)] = tomllib.loads(PAGE["toml"])["project"]["entry-points"].items()
    metadata = site / "acme_driver-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: acme-driver\nVersion: 1.0\n")
    lines = [f"{name} = {location or target}" for name, target in entries.items()]
    (metadata / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
    (site / "acme_driver.py").write_text(PAGE["python"])
    folder.environment |= {"PYTHONPATH": str(site), "ACME_TOKEN": "token", "NO_PROXY": "127.0.0.1"}


def test_the_pages_driver_works(folder, tmp_path, service):
    install(tmp_path / "site", folder)
    config = PAGE["hcl"].replace("https://api.acme.example", f"http://127.0.0.1:{service.server_port}")
    folder.write(config).run("apply", "-auto-approve")
    [(key, queue)] = service.queues.items()
    assert (queue["name"], queue["retention"], queue["status"]) == ("orders", {"days": 7}, "ready")

    folder.write(config.replace('name = "orders"', 'name = "orders"\ndays = 9'))
    assert "0 added, 1 changed, 0 destroyed" in folder.run("apply", "-auto-approve").stdout
    assert service.queues[key]["retention"] == {"days": 9}

    folder.run("state", "rm", "acme_queue.orders")
    (folder.path / "main.tf").write_text(config.partition("resource")[0])
    folder.run("import", key)
    folder.run("plan", "-detailed-exitcode")
    folder.run("destroy", "-auto-approve")
    assert service.queues == {}


def test_a_broken_entry_point_is_named(folder, tmp_path):
    install(tmp_path / "site", folder, "acme_driver:MISSING")
    assert "acme_driver:MISSING" in folder.write(PAGE["hcl"]).run("plan", status=1).stderr
