"""The sandbox: served as a user would serve it, and under a root module in this process."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from threading import Thread
from urllib.parse import parse_qsl

import httpx
import pytest
from msgspec import Struct

from engine.adoption.by_id import prepare, written
from engine.events import Warned
from engine.plan import PlanOptions
from engine.project import Project
from language.address_parsing import parse_instance
from language.diagnostics import EngineError
from providers.sandbox import Sandbox
from providers.sandbox.server import SandboxServer
from tests.support import discovery
from tests.support.folder import ENGINE

SOURCES = {"scaleway": "scaleway/scaleway", "yandex": "yandex-cloud/yandex", "portainer": "portainer/portainer"}
REQUIRED_PROVIDERS = {"terraform": {"required_providers": {name: {"source": each} for name, each in SOURCES.items()}}}


@contextmanager
def served(path, *arguments, delay=0):
    """The URL of `engine sandbox serve`, run in the folder `path` on a free port."""
    with subprocess.Popen(
        [ENGINE, "sandbox", "serve", *map(str, arguments)],
        cwd=path,
        env={**os.environ, "ENGINE_SANDBOX_DELAY": str(delay)},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def client_of(sandbox):
    """An HTTP client with credentials for every cloud."""
    headers = {"X-Auth-Token": "token", "Authorization": "Bearer token"}
    return httpx.Client(transport=sandbox.transport(), base_url="http://sandbox.invalid", headers=headers)


def actions(plan):
    return {str(change.address): change.action for change in plan.changes if change.action != "no-op"}


class Exchange(Struct):
    method: str
    target: str
    headers: dict
    request: object
    # Both are None for a dropped connection.
    status: object
    reply: object


class Rehearsal:
    """A root module under `-sandbox`. Each exchange is kept, and Google's are checked against its API descriptions."""

    def __init__(self, path, monkeypatch):
        self.path = path
        self.exchanges = []
        self.events = []
        self.after_request = lambda: None
        # May be set to a function of the method and target, whose reply, if it gives one, stands for the cloud's.
        self.intercept = lambda method, target: None
        self.sandboxed = True
        self.cloud = Sandbox(path / ".terraform/sandbox", delay=0)
        self.client = client_of(self.cloud)
        self._monkeypatch = monkeypatch
        self.slow_down(0)
        answer = Sandbox.answer

        def keep(sandbox, method, target, headers, content):
            if sandbox is self.cloud:
                return answer(sandbox, method, target, headers, content)
            reply = self.intercept(method, target) or answer(sandbox, method, target, headers, content)
            body = dict(parse_qsl(content.decode())) if target == "/token" else json.loads(content or "null")
            outcome = (reply.status, reply.body) if reply else (None, None)
            self.exchanges.append(Exchange(method, target, dict(headers), body, *outcome))
            self.after_request()
            return reply

        monkeypatch.setattr(Sandbox, "answer", keep)

    def close(self):
        self.cloud.close()
        for each in self.exchanges if discovery.FOLDER.exists() else ():
            if each.target.startswith(("/v1/", "/v2alpha1/")):
                assert not list(discovery.faults(each.method, each.target, each.request, each.status, each.reply)), each

    @contextmanager
    def as_if_real(self):
        """Run without `-sandbox`. Gives the URL at which the same clouds are served."""
        with Sandbox(self.path / ".terraform/sandbox") as sandbox, SandboxServer(sandbox, 0) as server:
            Thread(target=server.serve_forever, args=(0.01,)).start()
            self.sandboxed = False
            try:
                yield server.url
            finally:
                server.shutdown()

    def refusal(self, action=None, **options):
        """The text of the error that a plan, or another action, ends with."""
        with pytest.raises(EngineError) as caught:
            (action or self.plan)(**options)
        return str(caught.value)

    def slow_down(self, seconds):
        self._monkeypatch.setenv("ENGINE_SANDBOX_DELAY", str(seconds))

    def write(self, text):
        (self.path / "main.tf").write_text(text, "utf-8")
        return self

    def project(self, **options):
        return Project(self.path, sandbox=self.sandboxed, listener=self.events.extend, **options)

    @property
    def warnings(self):
        return [each.diagnostic for each in self.events if isinstance(each, Warned)]

    def plan(self, **options):
        with self.project() as project:
            return project.plan(PlanOptions(**options))

    def changes(self, **options):
        """The changes that are not no-ops, by address."""
        return {str(each.address): each for each in self.plan(**options).changes if each.action != "no-op"}

    def apply(self, plan=None, **options):
        """The action taken on each address that had one."""
        with self.project() as project:
            plan = plan or project.plan(PlanOptions(**options))
            project.apply(plan)
        return actions(plan)

    def stored(self):
        """The stored objects, by address."""
        with Project(self.path, sandbox=self.sandboxed) as project:
            return {str(address): each for address, each in project.state().objects.items()}

    def attributes(self, address):
        return json.loads(bytes(self.stored()[address].attributes))

    def forget(self, address):
        with self.project() as project, project.locked("forget"):
            state = project.state()
            del state.objects[parse_instance(address)]
            project.store.write(state)

    def adopt(self, address, identifier):
        with self.project() as project:
            project.import_objects({parse_instance(address): identifier})

    def adopt_alone(self, identifier):
        """Import by the id alone. Gives the new addresses."""
        with self.project() as project:
            adoption = prepare(project, identifier)
        with written(project.folder, adoption), self.project() as project:
            project.import_objects(adoption.identifiers)
        return list(adoption.identifiers)

    def behind_its_back(self, method, path, body=None):
        """Make a request as another client would, and get past any faults that are being injected."""
        for _ in range(20):
            reply = self.cloud.answer(method, path, self.client.headers, json.dumps(body or {}).encode())
            if reply and reply.status < 429:
                break
        assert reply.status in (200, 404), reply
        return reply.body

    def disturb(self, control, *arguments):
        with self.cloud.world() as world:
            control(world, *arguments)

    def trouble(self, cause, *arguments):
        with self.cloud.world() as world:
            cause(world.store, *arguments)

    def writes(self, method):
        return [each for each in self.exchanges if each.method == method]
