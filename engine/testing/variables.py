"""What `var` and `run` mean in a test file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from engine.config.inputs import automatic_files, root_values
from engine.config.model import Module, Variable, marks_of
from engine.config.static import missing_value
from engine.testing.model import RunBlock, TestFile
from engine.walk.named_values import variable_value
from language.diagnostics import EngineError, Span, error, suggest
from language.evaluator import Scope, evaluate
from language.functions import Environment
from language.stamps import utc_time
from language.syntax.nodes import Traversal
from language.values.constraints import ANY
from language.values.marks import mark
from language.values.model import Object, Value, is_known


class Inputs:
    """The values from the environment, variables files and flags. One that nothing declares is no fault."""

    def __init__(self, folder: str, flags: Sequence[tuple[str, str]]) -> None:
        self.folder = folder
        self._flags = flags

    def with_files_in(self, place: str) -> Inputs:
        """As in Terraform, the test folder's files win even over flags."""
        names = automatic_files(os.path.join(self.folder, place))
        return Inputs(self.folder, [*self._flags, *(("var-file", f"{place}/{name}") for name in names)])

    def values(self, module: Module) -> dict[str, Value]:
        flags = [
            (kind, text)
            for kind, text in self._flags
            if kind != "var" or "=" not in text or text.partition("=")[0] in module.variables
        ]
        return root_values(module, self.folder, flags, None, lambda _: None, require=False)

    def value(self, variable: Variable) -> Value | None:
        return self.values(Module(".", {variable.name: variable})).get(variable.name)

    def undeclared(self, name: str, span: Span) -> Value | None:
        """With no type to go by, text is an expression if it can be one."""
        try:
            return self.value(Variable(span, name, ANY, has_type=True))
        except EngineError:
            return self.value(Variable(span, name, ANY))


class FileScope(Scope):
    """A file's variables are evaluated once, when they are first needed, so they may use the runs before that."""

    def __init__(self, file: TestFile, inputs: Inputs, root: Module) -> None:
        self.environment = Environment(inputs.folder, applying=True, plan_timestamp=utc_time())
        self.file = file
        # The outputs of each run so far.
        self.outputs: dict[str, Object] = {}
        # The runs whose outputs have been used since this was last emptied.
        self.used: set[str] = set()
        self._inputs = inputs
        self._root = root
        self._values: dict[str, tuple[Value, set[str]]] = {}
        self._evaluating: set[str] = set()

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        if traversal.root not in ("var", "run") or not traversal.steps:
            raise error("Invalid reference", "Only var.NAME and run.NAME can be used here.", traversal.span)
        name = str(traversal.steps[0].key)
        if traversal.root == "var":
            return self.variable(name, traversal.span), 1
        if name not in self.outputs:
            detail = f'No run "{name}" has finished before this.{suggest(name, self.outputs)}'
            raise error("Reference to an unavailable run", detail, traversal.span)
        self.used.add(name)
        return self.outputs[name], 1

    def variable(self, name: str, span: Span) -> Value:
        # A variable that is set from its own name takes the value from outside.
        if name not in self.file.variables or name in self._evaluating:
            return self._from_outside(name, span)
        if name not in self._values:
            outer, self.used = self.used, set()
            self._evaluating.add(name)
            try:
                self._values[name] = evaluate(self.file.variables[name], self), self.used
            finally:
                self._evaluating.discard(name)
                self.used = outer
        value, used = self._values[name]
        self.used |= used
        return value

    def _from_outside(self, name: str, span: Span) -> Value:
        if declared := self.file.declared.get(name):
            given = self._inputs.value(declared)
            if given is None and declared.default is None:
                raise EngineError(missing_value(declared))
            return variable_value(declared, given, declared.span)
        in_module = self._root.variables.get(name)
        given = self._inputs.value(in_module) if in_module else self._inputs.undeclared(name, span)
        if given is None:
            hint = suggest(name, {*self.file.variables, *self.file.declared} - {name})
            detail = f'Neither this file, nor a flag, variables file or TF_VAR_{name}, gives "{name}" a value.{hint}'
            raise error("Reference to an unavailable variable", detail, span)
        return mark(given, marks_of(in_module) if in_module else 0)

    def own_values(self, run: RunBlock) -> dict[str, Value]:
        return {name: evaluate(expression, self) for name, expression in run.variables.items()}

    def values_for(self, module: Module, run: RunBlock, own: Mapping[str, Value]) -> dict[str, Value]:
        """The values of a module's variables in a run. One whose default applies is left out."""
        file = self.file
        in_file = (module.variables.keys() - own.keys()) & {*file.variables, *file.declared}
        others = {name: each for name, each in module.variables.items() if name not in own and name not in in_file}
        values = self._inputs.values(Module(".", others))
        values |= {name: self.variable(name, run.span) for name in sorted(in_file)}
        values |= {name: value for name, value in own.items() if name in module.variables}
        for name, value in values.items():
            if not is_known(value):
                detail = f'The value for "{name}" comes from a run that only planned, and is known only after apply.'
                raise error("Reference to an unknown value", detail, (file.variables | run.variables)[name].span)
        return values


class RunScope(Scope):
    """The file's names, with one run's variables in front of them."""

    def __init__(self, file_scope: FileScope, own: Mapping[str, Value]) -> None:
        self.environment = file_scope.environment
        self._file_scope = file_scope
        self._own = own

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        if traversal.root == "var" and traversal.steps and (name := str(traversal.steps[0].key)) in self._own:
            return self._own[name], 1
        return self._file_scope.resolve(traversal)
