"""Where an expression finds its names and functions."""

from __future__ import annotations

from language import functions
from language.diagnostics import Span, error, suggest
from language.functions import Environment, Function
from language.syntax.nodes import Traversal
from language.values.model import Value


class Scope:
    """Has the built-in functions and no names. Subclasses add their own."""

    environment = Environment(".", applying=False, plan_timestamp="")

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        """The value that a reference starts with, and how many of its steps it took to name that."""
        raise error("Unknown variable", f'There is nothing named "{traversal.root}" here.', traversal.span)

    def function(self, name: str, span: Span) -> Function:
        found = functions.lookup(name)
        if found is None:
            hint = suggest(name, functions.names())
            raise error("Call to unknown function", f'There is no function named "{name}".{hint}', span)
        return found


class ConstantScope(Scope):
    """For places that take only a constant, such as a `.tfvars` file or a variable's default."""

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        raise error("Variables not allowed", "This must be a constant, so it can't refer to anything.", traversal.span)

    def function(self, name: str, span: Span) -> Function:
        raise error("Function calls not allowed", "This must be a constant, so it can't call a function.", span)
