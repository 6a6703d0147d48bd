"""A function declares what it accepts, and `Function.call` deals with null, unknown and marked arguments for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from language.diagnostics import Diagnostic, EngineError, Span, error, plural
from language.values.convert import convert
from language.values.marks import mark, strip, unmark
from language.values.model import MARKS, UNKNOWN, Null, Unknown, Value, traits, type_of
from language.values.strings import normalized
from language.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type
from language.values.unknowns import not_null

FunctionFinder: TypeAlias = "Callable[[str, Span], Function]"

_PLAIN_CLASSES: dict[Type, type] = {STRING: str, NUMBER: int, BOOL: bool}
_HIDDEN = "It cannot work with what it was given. The reason is hidden, as it could reveal a sensitive value."


class Environment(Struct, frozen=True):
    """What functions know of the run. An empty `plan_timestamp` is unknown."""

    folder: str
    applying: bool
    plan_timestamp: str
    # The last two are kept up by calls themselves, for the templates that they render.
    find_function: FunctionFinder | None = None
    template_depth: int = 0


class ArgumentError(EngineError):
    """A fault in the argument at `index`. The message continues "Invalid value for ...: "."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(Diagnostic("Invalid function argument", message))
        self.index = index
        self.message = message

    @staticmethod
    def of(index: int, problem: EngineError) -> ArgumentError:
        return ArgumentError(index, problem.reason.removesuffix("."))


def failure(message: str) -> EngineError:
    """A fault that belongs to no single argument."""
    return error("Error in function call", message)


class Parameter(Struct, frozen=True):
    """What is not allowed never reaches the implementation.

    A null is refused. An unknown argument makes the result unknown, though a known collection with unknown items is
    passed on. An argument of no known type makes the result's type unknown too. Marks move to the result,
    and hide the reason for any failure. A function that takes a marked value itself must not quote it in an error.
    """

    type: Type
    name: str = ""
    allow_null: bool = False
    allow_unknown: bool = False
    allow_untyped: bool = False
    allow_marked: bool = False


class Function(Struct, frozen=True):
    """`implementation` takes the converted arguments by position, after the `Environment` if `uses_environment`.

    `returns` is consulted only when an unknown argument keeps the implementation from running.
    It is a type, or a function from the same arguments to one.
    """

    name: str
    parameters: tuple[Parameter, ...]
    variadic: Parameter | None
    returns: Type | Callable[..., Type]
    implementation: Callable[..., Value]
    never_null: bool = False
    uses_environment: bool = False

    def parameter(self, index: int) -> Parameter:
        """The parameter that takes the argument at `index`."""
        return self.variadic if self.variadic and index >= len(self.parameters) else self.parameters[index]

    def call(
        self, arguments: Sequence[Value], environment: Environment, find_function: FunctionFinder | None = None
    ) -> Value:
        """`find_function` gives the caller's functions to any template that this call renders."""
        parameters = self.parameters
        if len(arguments) != len(parameters):
            parameters = self._parameters_for(len(arguments))
        converted = list(arguments)
        plain = True
        for index, parameter in enumerate(parameters):
            argument = converted[index]
            if type(argument) is _PLAIN_CLASSES.get(parameter.type):
                continue
            if parameter.type is not DYNAMIC:
                argument = converted[index] = _converted(argument, parameter, index)
            if traits(argument) or type(argument) is Null:
                plain = False
        if self.uses_environment and find_function:
            environment = replace(environment, find_function=find_function)
        if not plain:
            return self._call_with_care(converted, parameters, environment)
        return self._finished(self._result(converted, False, environment))

    def _parameters_for(self, count: int) -> tuple[Parameter, ...]:
        wanted = len(self.parameters)
        if self.variadic and count > wanted:
            return self.parameters + (self.variadic,) * (count - wanted)
        takes = f'"{self.name}" takes {"at least " if self.variadic else ""}{plural(wanted, "argument")}'
        if count > wanted:
            raise error("Too many function arguments", f"{takes}, not {count}.")
        raise error("Not enough function arguments", f'{takes}, and "{self.parameters[count].name}" is missing.')

    def _call_with_care(
        self, arguments: list[Value], parameters: Sequence[Parameter], environment: Environment
    ) -> Value:
        marks = 0
        untyped = unknown = False
        for index, parameter in enumerate(parameters):
            if not parameter.allow_marked:
                marks |= traits(arguments[index]) & MARKS
                arguments[index] = strip(arguments[index])
            if untyped:
                continue
            bare = unmark(arguments[index])[0]
            if isinstance(bare, Null) and not parameter.allow_null:
                raise ArgumentError(index, "it must not be null")
            if isinstance(bare, Null | Unknown):
                untyped = bare.type is DYNAMIC and not parameter.allow_untyped
                unknown |= isinstance(bare, Unknown) and not parameter.allow_unknown
        try:
            result = UNKNOWN if untyped else self._result(arguments, unknown, environment)
        except EngineError as problem:
            if marks:
                raise _without_detail(problem) from None
            raise
        return mark(self._finished(result), marks)

    def _result(self, arguments: list[Value], unknown: bool, environment: Environment) -> Value:
        if unknown:
            return Unknown(self.returns if isinstance(self.returns, Type) else self.returns(*arguments))
        if self.uses_environment:
            return self.implementation(environment, *arguments)
        return self.implementation(*arguments)

    def _finished(self, result: Value) -> Value:
        if type(result) is str:
            return normalized(result)
        return not_null(result) if self.never_null else result


def _converted(argument: Value, parameter: Parameter, index: int) -> Value:
    if type_of(argument) is parameter.type:
        return argument
    try:
        return convert(argument, parameter.type)
    except EngineError as problem:
        raise ArgumentError.of(index, problem) from None


def _without_detail(problem: EngineError) -> EngineError:
    if isinstance(problem, ArgumentError):
        return ArgumentError(problem.index, "the reason is hidden, as it could reveal a sensitive value")
    return failure(_HIDDEN)
