"""Values that are needed before there is a plan: constants, and what variables and local values alone decide."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from engine.config.model import Module, ModuleCall, Variable, marks_of
from language.diagnostics import Diagnostic, EngineError, error, suggest
from language.evaluator import ConstantScope, Scope, evaluate
from language.functions import Environment
from language.syntax.nodes import Expression, Literal, Traversal
from language.syntax.references import traversals
from language.values.convert import convert
from language.values.marks import mark
from language.values.model import Null, Value
from language.values.types import STRING

_CONSTANTS = ConstantScope()


def constant(expression: Expression) -> Value:
    return expression.value if type(expression) is Literal else evaluate(expression, _CONSTANTS)


def missing_value(variable: Variable) -> Diagnostic:
    name = variable.name
    detail = f'"{name}" has no default. Set it with -var, -var-file, a .tfvars file or TF_VAR_{name}.'
    return Diagnostic("No value for required variable", detail, variable.span)


class StaticScope(Scope):
    """The scope of module sources, backends and encryption settings.

    `variables` gives the root module's values as `inputs.root_values` does, and is called only if one is used.
    """

    def __init__(
        self,
        module: Module,
        variables: Callable[[], Mapping[str, Value]],
        folder: str | os.PathLike[str] = ".",
        caller: tuple[StaticScope, ModuleCall] | None = None,
    ) -> None:
        self.module = module
        self.variables = variables
        self.caller = caller
        self.environment = Environment(os.fspath(folder), applying=False, plan_timestamp="")
        self._locals: dict[str, Value] = {}
        self._variables: dict[str, Value] = {}

    def child(self, call: ModuleCall, module: Module) -> StaticScope:
        return StaticScope(module, self.variables, self.environment.folder, (self, call))

    def text(self, expression: Expression) -> str:
        """Null is the empty string."""
        try:
            value = convert(evaluate(expression, self), STRING)
        except EngineError as failure:
            raise failure.at(expression.span) from None
        if isinstance(value, Null):
            return ""
        if not isinstance(value, str):
            detail = "This must be a string that is known at once, and is neither sensitive nor ephemeral."
            raise error("Invalid static value", detail, expression.span)
        return value

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        root = traversal.root
        name = str(traversal.steps[0].key) if traversal.steps else ""
        if root == "var" and name in self.module.variables:
            if name not in self._variables:
                self._variables[name] = self._variable(self.module.variables[name])
            return self._variables[name], 1
        if root == "local" and name in self.module.locals:
            return self._local(name), 1
        if root == "path" and name in ("module", "root", "cwd"):
            return {"module": self.module.folder, "root": ".", "cwd": os.path.abspath(self.environment.folder)}[name], 1
        if root in ("terraform", "tofu") and name == "workspace":
            from engine.backend import current_workspace, data_dir_of

            return current_workspace(data_dir_of(self.environment.folder)), 1
        if root in ("var", "local"):
            hint = suggest(name, self.module.variables if root == "var" else self.module.locals)
            raise error("Reference to an undeclared value", f"The module has no {root}.{name}.{hint}", traversal.span)
        detail = "This is needed before anything is planned, so it can use only variables and local values."
        raise error("Reference is not available this early", detail, traversal.span)

    def _variable(self, variable: Variable) -> Value:
        if self.caller:
            scope, call = self.caller
            argument = call.arguments.get(variable.name)
            value = evaluate(argument, scope) if argument else None
        else:
            value = self.variables().get(variable.name)
        if value is None or (isinstance(value, Null) and not variable.nullable):
            value = variable.default
        if value is None:
            raise EngineError(missing_value(variable))
        try:
            value = variable.constraint.apply(value)
        except EngineError as failure:
            raise failure.at(variable.span) from None
        return mark(value, marks_of(variable))

    def _local(self, name: str) -> Value:
        """Evaluates what it needs first, in a loop, since a chain of local values may be long."""
        declared, done = self.module.locals, self._locals
        trail = {name: iter(traversals(declared[name].expression))} if name not in done else {}
        while trail:
            current = next(reversed(trail))
            for used in trail[current]:
                needed = str(used.steps[0].key) if used.root == "local" and used.steps else ""
                if needed in trail:
                    raise error("Cycle between local values", f"local.{needed} depends on itself.", used.span)
                if needed in declared and needed not in done:
                    trail[needed] = iter(traversals(declared[needed].expression))
                    break
            else:
                done[current] = evaluate(declared[current].expression, self)
                trail.popitem()
        return done[name]
