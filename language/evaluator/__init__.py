"""Evaluating expressions, with HCL's rules for unknown, null and marked values."""

# Importing a module registers its kinds of expression.
from language.evaluator import access, calls, conditionals, constructors, loops, operators, templates  # noqa: F401
from language.evaluator.evaluation import evaluate
from language.evaluator.scope import ConstantScope, Scope

__all__ = ["ConstantScope", "Scope", "evaluate"]
