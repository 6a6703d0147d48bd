"""Scaleway's examples, and a rehearsal for editing and applying them."""

from engine.plan import PlanOptions
from tests.support.sandbox import Rehearsal, actions
from tests.support.tools import ROOT

SCALEWAY = 'terraform {\n  required_providers {\n    scaleway = { source = "scaleway/scaleway" }\n  }\n}\n'


def example(name):
    return (ROOT / "examples" / name / "main.tf").read_text("utf-8")


def consequences(plan):
    return "\n".join(f"{change.address}: {each}" for change in plan.changes for each in change.consequences)


class Stack(Rehearsal):
    def write(self, text):
        return super().write(text if "required_providers" in text else SCALEWAY + text)

    def edit(self, old, new):
        text = (self.path / "main.tf").read_text("utf-8")
        assert old in text
        return self.write(text.replace(old, new, 1))

    def project(self, **options):
        """Exchanges and events are only those of the last plan or apply."""
        self.exchanges.clear()
        self.events.clear()
        return super().project(**options)

    def converge(self, mode="normal", **options):
        """The plan that was applied. The next one must be empty."""
        with self.project(**options) as project:
            plan = project.plan(PlanOptions(mode=mode))
            project.apply(plan)
        seen = list(self.exchanges), list(self.events)
        with self.project(**options) as project:
            assert actions(project.plan(PlanOptions(mode=mode))) == {}
        self.exchanges[:], self.events[:] = seen
        return plan

    @property
    def sent(self):
        """Each request but the GETs, as its method, the last word of its path that isn't an id, and its body."""
        return [
            (
                each.method,
                [word for word in each.target.partition("?")[0].split("/") if len(word) != 36][-1],
                each.request,
            )
            for each in self.exchanges
            if each.method != "GET"
        ]
