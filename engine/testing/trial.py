"""One run's module, variables and state, as a project that can plan and apply."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from engine.config.model import Configuration, Local, Module
from engine.events import Listener
from engine.graph.model import Graph
from engine.plan import Plan, PlanOptions
from engine.project import Project
from engine.testing.substitutes import Substitutes
from engine.walk.frame import Frame
from engine.walk.from_state import ConsoleWalk, StateWalk
from engine.walk.run import Run
from language.addresses import Target
from language.stamps import utc_time
from language.values.model import Value, is_known
from state.store import Store

# No name in a configuration can start with this.
EPHEMERAL_OUTPUT = "output "


class Trial(Project):
    """It borrows the plugins of `project`, so it needs no closing, and never opens that project's state."""

    def __init__(
        self,
        project: Project,
        substitutes: Substitutes,
        values: dict[str, Value],
        store: Store,
        listener: Listener | None,
    ) -> None:
        super().__init__(
            project.folder,
            sandbox=project.sandbox,
            lock=False,
            parallelism=project._parallelism,
            listener=listener,
            original_folder=project._original_folder,
        )
        self.configuration = _without_ephemeral_outputs(substitutes.configuration)
        self.catalog, self._pool, self.store = project.catalog, project._pool, store
        self.substitutes = substitutes
        self.values = values

    def planned(self, options: PlanOptions) -> Plan:
        self.substitutes.begin(self.state(), destroying=False)
        return self.plan(options)

    def destroy(self) -> None:
        """A test's objects go even if they have prevent_destroy."""
        state = self.state()
        self.substitutes.begin(state, destroying=True)
        everything = tuple({Target(address.module, address.resource) for address in state.objects})
        for plan in self.rounds(PlanOptions(mode="destroy", allow_destroy=everything)):
            self.apply(plan)

    def applied_frame(self, applied: StateWalk) -> Frame:
        """The root module as the state now has it. What a failure or targeting left out is unknown."""
        state = self.state()
        run = self._run(self.configuration, state, self.values)
        walk = ConsoleWalk(
            run, {node for node in run.graph.nodes if node.kind != "check"}, state, utc_time(), applying=True
        )
        walk.checks.failures = dict.fromkeys(("precondition", "postcondition", "validation"), "skip")
        walk.planned_outputs = applied.planned_outputs
        root = walk.start()
        walk.scheduler.run()
        # Evaluating again may give another timestamp or UUID than the objects were given.
        for node, value in applied.frames[()].values.items():
            if node.kind in ("local", "result") and is_known(value):
                root.values[run.graph.named[()][node.name]] = value
        return root

    def _values_for(self, root: Module, require: bool = True) -> dict[str, Value]:
        return self.values

    def _run_on(self, graph: Graph, variables: Mapping[str, Value]) -> Run:
        return replace(super()._run_on(graph, variables), hooks=self.substitutes)


def _without_ephemeral_outputs(configuration: Configuration) -> Configuration:
    """A child module may have them, and be tested as a root. As local values, they stay out of the state."""
    root = configuration.root
    hidden = {EPHEMERAL_OUTPUT + name: each for name, each in root.outputs.items() if each.ephemeral}
    root = replace(
        root,
        outputs={name: each for name, each in root.outputs.items() if not each.ephemeral},
        locals=root.locals | {name: Local(each.span, name, each.expression) for name, each in hidden.items()},
    )
    return replace(configuration, modules=configuration.modules | {(): root})
