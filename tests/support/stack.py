"""A root module that is planned and applied in this process, against a sandbox that notes every request."""

import json

from engine.events import Warned
from engine.plan import PlanOptions
from engine.project import Project
from language.address_parsing import parse_instance
from providers.sandbox import Sandbox
from tests.support.tools import ROOT

SCALEWAY = 'terraform {\n  required_providers {\n    scaleway = { source = "scaleway/scaleway" }\n  }\n}\n'


def example(name):
    return (ROOT / "examples" / name / "main.tf").read_text("utf-8")


def actions(plan):
    return {str(change.address): change.action for change in plan.changes if change.action != "no-op"}


def consequences(plan):
    return "\n".join(f"{change.address}: {each}" for change in plan.changes for each in change.consequences)


class Stack:
    def __init__(self, path, monkeypatch):
        self.path = path
        # Of the last plan or apply: each request as (method, path, body), and each event.
        self.requests, self.events = [], []
        self.after_request = lambda: None
        answer = Sandbox.answer

        def noted(sandbox, method, target, headers, content):
            self.requests.append((method, target, json.loads(content or "null")))
            reply = answer(sandbox, method, target, headers, content)
            self.after_request()
            return reply

        monkeypatch.setattr(Sandbox, "answer", noted)
        monkeypatch.setenv("ENGINE_SANDBOX_DELAY", "0")

    def write(self, text):
        (self.path / "main.tf").write_text(text if "required_providers" in text else SCALEWAY + text, "utf-8")
        return self

    def edit(self, old, new):
        text = (self.path / "main.tf").read_text("utf-8")
        assert old in text
        return self.write(text.replace(old, new, 1))

    def project(self, **options):
        self.requests.clear()
        self.events.clear()
        return Project(self.path, sandbox=True, listener=self.events.extend, **options)

    def plan(self, **options):
        with self.project() as project:
            return project.plan(PlanOptions(**options))

    def apply(self, mode="normal", **options):
        """The plan that was applied. The next one must be empty."""
        with self.project(**options) as project:
            plan = project.plan(PlanOptions(mode=mode))
            project.apply(plan)
        seen = list(self.requests), list(self.events)
        with self.project(**options) as project:
            assert actions(project.plan(PlanOptions(mode=mode))) == {}
        self.requests[:], self.events[:] = seen
        return plan

    def sandbox(self):
        return Sandbox(self.path / ".terraform" / "sandbox")

    def objects(self):
        with self.sandbox() as sandbox:
            return sandbox.objects()

    def control(self, action, *arguments):
        with self.sandbox() as sandbox, sandbox.world() as world:
            action(world, *arguments)

    def state(self, address):
        with Project(self.path, sandbox=True) as project:
            return json.loads(project.state().objects[parse_instance(address)].attributes)

    @property
    def writes(self):
        """Each request but the GETs, as its method and the last word of its path that isn't an id."""
        return [
            (method, [word for word in target.partition("?")[0].split("/") if len(word) != 36][-1], body)
            for method, target, body in self.requests
            if method != "GET"
        ]

    @property
    def warnings(self):
        return "\n".join(str(event.diagnostic) for event in self.events if isinstance(event, Warned))
