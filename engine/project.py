"""The Python API: one root module, with its variables, state and providers. The command line is built on it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from engine.backend import current_workspace, data_dir_of, open_workspaces, read_remote_state
from engine.config import loader
from engine.config.inputs import root_values
from engine.config.model import Configuration, Module, Variable
from engine.events import Event, Listener, Warned
from engine.garbage import rare_collections
from engine.plan import Change, Outcome, Plan, PlanOptions, schema_key
from language.addresses import InstanceAddress, ProviderAddress, ProviderSource
from language.diagnostics import Diagnostic, EngineError, error
from language.syntax.files import check_path
from language.syntax.limits import make_room_on_stack
from language.values import json_codec
from language.values.marks import mark
from language.values.model import SENSITIVE, Value
from state.backends.local import StatePaths
from state.snapshot import Snapshot
from state.store import Store
from state.workspaces import Workspaces

if TYPE_CHECKING:
    from engine.catalog import Catalog
    from engine.graph.model import Graph
    from engine.walk.pool import Pool
    from engine.walk.run import Run
    from language.evaluator import Scope
    from providers.contract import Provider
    from providers.schema import Schema

_DEFAULT_OPTIONS = PlanOptions()


class Project:
    """Files are read once, when they are first needed. Use it in a `with` block, which stops its plugins."""

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        sandbox: bool = False,
        variables: Mapping[str, object] | None = None,
        inputs: Sequence[tuple[str, str]] = (),
        ask: Callable[[Variable], str] | None = None,
        lock: bool = True,
        lock_timeout: float = 0.0,
        parallelism: int | None = None,
        listener: Listener | None = None,
        state_paths: StatePaths | None = None,
        original_folder: str = "",
    ) -> None:
        # A value can be deep though no file is.
        make_room_on_stack()
        self.folder = os.path.abspath(folder)
        if not os.path.isdir(self.folder):
            raise error("No such folder", f"{self.folder} is not a folder.")
        self.data_dir = data_dir_of(self.folder)
        for path in self.folder, self.data_dir:
            check_path(path)
        self.sandbox = sandbox
        self.listener = listener
        self._given = {name: json_codec.from_plain(value) for name, value in (variables or {}).items()}
        self._inputs = inputs
        self._ask = ask
        self._needs_lock = lock
        self._lock_timeout = lock_timeout
        self._parallelism = parallelism
        self._state_paths = state_paths
        self._original_folder = original_folder or self.folder
        self._warned: set[tuple[object, ...]] = set()
        self._answers: dict[str, str] = {}
        self._known_variables: dict[str, Value] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        vars(self).pop("_pool", None)
        if catalog := vars(self).pop("catalog", None):
            catalog.close()

    @cached_property
    def configuration(self) -> Configuration:
        configuration = loader.load(self.folder, self.data_dir, partial(self._values_for, require=False))
        self._notify([Warned(each) for each in configuration.warnings])
        return configuration

    @cached_property
    def workspace(self) -> str:
        return current_workspace(self.data_dir)

    @cached_property
    def workspaces(self) -> Workspaces:
        return open_workspaces(
            self.folder, self.data_dir, self._settings, self._early_values, self.sandbox, self._state_paths, self._warn
        )

    @cached_property
    def store(self) -> Store:
        return self.workspaces.store(self.workspace)

    @cached_property
    def catalog(self) -> Catalog:
        from engine.catalog import Catalog

        read = partial(read_remote_state, self.folder, self.data_dir, self._settings, self._early_values, self.sandbox)
        return Catalog(self.folder, self.data_dir, self.sandbox, read, self._warn)

    @contextmanager
    def locked(self, operation: str) -> Iterator[None]:
        """Hold the state's lock, as from a plan to its apply. The methods that need it take it by themselves."""
        needed, self._needs_lock = self._needs_lock, False
        try:
            with self.store.lock(operation, self._lock_timeout) if needed else nullcontext():
                yield
        finally:
            self._needs_lock = needed

    def state(self) -> Snapshot:
        return self.store.read()

    def outputs(self) -> dict[str, object]:
        """The stored root outputs as plain Python values, sensitive ones too."""
        return {name: json_codec.to_plain(output.value) for name, output in self.state().outputs.items()}

    def known_variables(self) -> dict[str, Value]:
        """The root variables that have been read so far, with the secret ones marked."""
        return self._known_variables

    def graph(self) -> Graph:
        from engine.graph.build import build

        return build(self.configuration)

    @rare_collections()
    def validate(self) -> None:
        from engine.validation import validate

        validate(self._run(self.configuration, Snapshot(), {}))

    def plan(self, options: PlanOptions = _DEFAULT_OPTIONS) -> Plan:
        return self._plan(options, {})

    @rare_collections()
    def apply(self, plan: Plan) -> Outcome:
        """Refused if the state has changed since the plan was made."""
        from engine.applying.steps import apply_plan

        with self.locked("apply"):
            return apply_plan(self._run_on(plan.graph, self._values_to_apply(plan)), plan, self.store)

    def rounds(self, options: PlanOptions = _DEFAULT_OPTIONS) -> Iterator[Plan]:
        """A plan, and more for as long as the last one deferred something. Apply each before taking the next."""
        settled: dict[InstanceAddress, Change] = {}
        done: set[tuple[InstanceAddress, str]] = set()
        while True:
            plan = self._plan(options, settled)
            yield plan
            if not plan.deferred:
                return
            work = {(each.address, each.action) for each in plan.changes if each.action != "no-op" or each.importing}
            if work <= done:
                raise _no_progress(plan)
            done |= work
            settled |= {change.address: change for change in plan.changes if change.action != "read"}

    def save_plan(self, plan: Plan, path: str | os.PathLike[str]) -> None:
        from engine import saved_plan
        from state import files

        target = os.path.join(self.folder, path)
        saved_plan.check_destination(target, self.store.storage.place)
        data = saved_plan.encode(plan, self.sandbox, self.workspace, self.catalog.selections())
        files.write(target, self.store.seal(data))

    @rare_collections()
    def load_plan(self, path: str | os.PathLike[str]) -> Plan:
        from engine import saved_plan
        from engine.planning.schemas import schemas_of
        from state import files

        name = os.fspath(path)
        data = files.read(os.path.join(self.folder, name))
        if data is None:
            raise error("No such plan", f"There is no file {name}.")
        contents = saved_plan.open_contents(
            data if data.startswith(saved_plan.MAGIC) else self.store.unseal(data), name
        )
        stored, prior = saved_plan.states_in(contents, name)
        run = self._run(loader.reload(contents.sources, dict(contents.folders)), prior, {})
        plan = saved_plan.decode(contents, run, stored, prior)
        plan.schemas = schemas_of(run, prior)
        plan.objection = saved_plan.objection(contents, self.sandbox, self.workspace, self.catalog.selections())
        return plan

    @rare_collections()
    def import_objects(self, identifiers: Mapping[InstanceAddress, str]) -> None:
        """All of them are imported, or none."""
        from engine.importing import Importer
        from engine.stored import with_configured_hosts

        variables = self._values_for(self.configuration.root)
        with self.locked("import"):
            state = self.state()
            run = self._run(self.configuration, state, variables)
            importer = Importer(
                run, with_configured_hosts(state, (each.source for each in run.graph.providers)), identifiers
            )
            importer.import_all()
            self.store.write(importer.state)

    def configured_provider(self, source: ProviderSource) -> Provider:
        """The root module's default configuration of a provider, or an empty one."""
        from engine.importing import connect

        variables, state = self._values_for(self.configuration.root), self.state()
        address = ProviderAddress(source)
        return connect(self._run(self.configuration, state, variables, address), state, address)

    def schemas(self, snapshot: Snapshot) -> dict[tuple[str, str, str], Schema]:
        """The schema of each type in a state, by `schema_key`."""
        from language.registries import canonical

        self.catalog.prepare(self._configuration_if_valid(), snapshot)
        kinds = {
            (each.provider, address.resource.mode, address.resource.type): address
            for address, each in snapshot.objects.items()
        }
        return {
            schema_key(provider, address.resource): self._pool.schema(canonical(provider.source), mode, type_name)
            for (provider, mode, type_name), address in kinds.items()
        }

    def scope(self) -> Scope:
        """The root module with the values in the state. A variable that has none is unknown."""
        from engine.walk.from_state import console_scope

        variables, state = self._values_for(self.configuration.root, require=False), self.state()
        return console_scope(self._run(self.configuration, state, variables), state)

    @rare_collections()
    def _plan(self, options: PlanOptions, settled: Mapping[InstanceAddress, Change]) -> Plan:
        configuration = self.configuration
        if not configuration.sources and options.mode != "destroy":
            detail = 'The folder has no .tf files. To destroy everything in its state, run "engine destroy".'
            raise error("No configuration files", detail)
        self.catalog.prepare(configuration)
        variables = self._values_for(configuration.root)
        from engine.planning.steps import make_plan

        with self.locked("plan"):
            state = self.state()
            run = self._run(configuration, state, variables)
            if not options.generate_config_out:
                return make_plan(run, options, state, settled)
            from engine.planning.generation import plan_with_generated

            return plan_with_generated(run, options, state)

    def _run(
        self, configuration: Configuration, state: Snapshot, variables: Mapping[str, Value], *extra: ProviderAddress
    ) -> Run:
        from engine.graph.build import build
        from engine.stored import providers_in, with_configured_hosts

        self.catalog.prepare(configuration, state)
        required = {each.source for module in configuration.modules.values() for each in module.requirements.values()}
        providers = providers_in(with_configured_hosts(state, required))
        return self._run_on(build(configuration, [*providers, *extra]), variables)

    def _run_on(self, graph: Graph, variables: Mapping[str, Value]) -> Run:
        from engine.walk.run import Run

        return Run(
            graph=graph,
            pool=self._pool,
            folder=self.folder,
            original_folder=self._original_folder,
            workspace=self.workspace,
            sandbox=self.sandbox,
            listener=self._notify,
            parallelism=self._parallelism,
            variables=variables,
        )

    @cached_property
    def _pool(self) -> Pool:
        from engine.walk.pool import Pool

        return Pool(self.catalog)

    @cached_property
    def _settings(self) -> Module:
        return self.configuration.root if "configuration" in vars(self) else loader.load_settings(self.folder)

    def _configuration_if_valid(self) -> Configuration:
        """The state can be shown while the files are half edited."""
        try:
            return self.configuration
        except EngineError:
            return Configuration({(): self._settings}, {})

    def _early_values(self) -> Mapping[str, Value]:
        return self._values_for(self._settings, require=False)

    def _values_for(self, root: Module, require: bool = True) -> dict[str, Value]:
        ask = self._ask_once if self._ask else None
        values = root_values(root, self.folder, self._inputs, ask, self._warn, self._given, require)
        for name, value in values.items():
            variable = root.variables[name]
            self._known_variables[name] = mark(value, SENSITIVE * (variable.sensitive or variable.ephemeral))
        return values

    def _ask_once(self, variable: Variable) -> str:
        if variable.name not in self._answers and self._ask:
            self._answers[variable.name] = self._ask(variable)
        return self._answers[variable.name]

    def _values_to_apply(self, plan: Plan) -> Mapping[str, Value]:
        if plan.withheld is None:
            return plan.variables
        from engine.saved_plan import variables_to_apply

        explicit = {text.partition("=")[0] for kind, text in self._inputs if kind == "var"} | self._given.keys()
        return variables_to_apply(plan, self._values_for(plan.configuration.root, require=False), explicit)

    def _warn(self, diagnostic: Diagnostic) -> None:
        self._notify([Warned(diagnostic)])

    def _notify(self, events: Sequence[Event]) -> None:
        """A warning is given once, however many walks and instances meet it."""
        if self.listener:
            self.listener([each for each in events if not isinstance(each, Warned) or self._is_new(each.diagnostic)])

    def _is_new(self, warning: Diagnostic) -> bool:
        key = warning.summary, warning.detail, warning.span, warning.is_condition and warning.address
        is_new = key not in self._warned
        self._warned.add(key)
        return is_new


def _no_progress(plan: Plan) -> EngineError:
    causes = [each for each in plan.deferred if each.reason != "deferred_prereq"] or plan.deferred
    detail = "{} is deferred because {}, and nothing that is left to apply would change that."
    return EngineError(
        *(
            Diagnostic("Deferred work can't go on", detail.format(each.address, each.explanation), each.span)
            for each in causes[:20]
        )
    )
