"""`templatefile` and `templatestring`. A template sees only the variables that it is given."""

from __future__ import annotations

from functools import lru_cache

from msgspec.structs import replace

from language.diagnostics import EngineError, Source, Span
from language.evaluator import Scope, evaluate
from language.functions.arguments import wrong_type
from language.functions.catalog import builtin
from language.functions.files import file
from language.functions.framework import ArgumentError, Environment, Function, Parameter, failure
from language.syntax.lexicon import is_name
from language.syntax.nodes import Expression, Traversal
from language.syntax.parser import parse_template
from language.syntax.references import traversals
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import MARKS, UNKNOWN, Keyed, Null, Unknown, Value, traits
from language.values.strings import go_quoted
from language.values.types import DYNAMIC, STRING

MAX_TEMPLATE_DEPTH = 100
_VARIABLES = Parameter(DYNAMIC, allow_unknown=True, allow_untyped=True, allow_marked=True)


class _TooDeep(Exception):
    """Not an `EngineError`, after which evaluation goes on, for ever if a template calls itself twice."""


class _TemplateScope(Scope):
    def __init__(self, outer: Environment) -> None:
        self.environment = replace(outer, template_depth=outer.template_depth + 1)

    def function(self, name: str, span: Span) -> Function:
        return (self.environment.find_function or super().function)(name, span)


@lru_cache(maxsize=256)
def _parsed(name: str, text: str) -> tuple[Expression, list[Traversal]]:
    template = parse_template(Source(name, text.removeprefix("\ufeff")))
    return template, traversals(template)


def _rendered(environment: Environment, name: str, text: str, variables: Value) -> Value:
    if environment.template_depth >= MAX_TEMPLATE_DEPTH:
        raise _TooDeep
    variables, marks = unmark(variables)
    if isinstance(variables, Unknown):
        return mark(UNKNOWN, marks)
    if not isinstance(variables, Keyed):
        raise wrong_type(1, "a map or object", variables)
    for key in variables.items:
        if not is_name(key):
            raise ArgumentError(1, f"{'one of its keys' if marks else go_quoted(key)} cannot be the name of a variable")
    template, references = _parsed(name, text)
    for each in references:
        if each.root not in variables.items:
            raise ArgumentError(1, f'it has no "{each.root}", which the template uses at {each.span}')
    symbols = {key: mark(item, marks) for key, item in variables.items.items()}
    try:
        return mark(evaluate(template, _TemplateScope(environment), symbols), marks | traits(variables) & MARKS)
    except (_TooDeep, RecursionError):
        if environment.template_depth:
            raise
        raise failure(f"Templates call each other too deeply. The limit is {MAX_TEMPLATE_DEPTH} levels.") from None


@builtin(STRING, _VARIABLES, returns=DYNAMIC, uses_environment=True, never_null=False)
def templatefile(environment: Environment, path: str, variables: Value) -> Value:
    text = "" if isinstance(unmark(variables)[0], Unknown) else file(environment, path)
    return _rendered(environment, path, text, variables)


@builtin(STRING, _VARIABLES, returns=STRING, uses_environment=True)
def templatestring(environment: Environment, template: str, variables: Value) -> Value:
    result = _rendered(environment, "<template>", template, variables)
    if isinstance(unmark(result)[0], Null):
        raise failure("The template's result is null.")
    try:
        return convert(result, STRING)
    except EngineError:
        raise failure("The template's result is not a string.") from None
