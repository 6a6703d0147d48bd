"""The values of the root module's variables, from the environment, files and the command line."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence

from engine.config.content import as_value, reason
from engine.config.model import Module, Variable
from engine.config.report import Report
from engine.config.static import constant, missing_value
from language.diagnostics import Diagnostic, EngineError, Source, error, is_utf8, suggest, warning
from language.syntax.files import parse_body, read_source
from language.syntax.nodes import Attribute
from language.syntax.parser import parse_expression, repeated_argument
from language.values.model import Value
from language.values.strings import normalized
from language.values.types import BOOL, NUMBER, STRING

_PREFIX = "TF_VAR_"


def root_values(
    module: Module,
    folder: str | os.PathLike[str],
    inputs: Sequence[tuple[str, str]],
    ask: Callable[[Variable], str] | None,
    warn: Callable[[Diagnostic], None],
    given: Mapping[str, Value] = {},
    require: bool = True,
) -> dict[str, Value]:
    """Values are parsed but not converted. A variable whose default applies is left out."""
    report = Report()
    # Only the last word on each variable is parsed.
    written = _gather(module, folder, inputs, report)
    for name in given.keys() - module.variables.keys():
        report.errors.append(_undeclared(name, module))
    values = dict(given)
    for name, last in written.items():
        variable = module.variables.get(name)
        if variable is None and isinstance(last, Attribute):
            detail = f"The root module has no such variable.{suggest(name, module.variables)}"
            warn(warning(f'{last.span} sets the undeclared variable "{name}"', detail))
        elif variable and name not in given and (value := report.attempt(_parsed, variable, last)) is not None:
            values[name] = value
    report.raise_errors()
    for name, variable in sorted(module.variables.items()):
        if name in values:
            if variable.deprecated:
                warn(warning(f'The variable "{name}" is deprecated', variable.deprecated, variable.span))
        elif variable.default is None and require:
            if ask:
                values[name] = _parsed(variable, ask(variable))
            else:
                report.errors.append(missing_value(variable))
    report.raise_errors()
    return values


def _gather(
    module: Module, folder: str | os.PathLike[str], inputs: Sequence[tuple[str, str]], report: Report
) -> dict[str, str | Attribute]:
    written: dict[str, str | Attribute] = {
        name: os.environ[_PREFIX + name] for name in module.variables if _PREFIX + name in os.environ
    }
    for kind, text in (*(("var-file", name) for name in automatic_files(folder)), *inputs):
        if kind == "var-file":
            written |= report.attempt(_read_file, folder, text) or {}
            continue
        name, equals, value = text.partition("=")
        if not equals:
            report.error("Invalid -var option", "It must be a name and a value, as in -var=NAME=VALUE.", None)
        elif name in module.variables:
            written[name] = value
        else:
            report.errors.append(_undeclared(name, module))
    return written


def automatic_files(folder: str | os.PathLike[str]) -> Iterator[str]:
    names = sorted(os.listdir(folder))
    yield from (name for name in names if name in ("terraform.tfvars", "terraform.tfvars.json"))
    yield from (name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json")))


def _read_file(folder: str | os.PathLike[str], name: str) -> dict[str, Attribute]:
    body = parse_body(read_source(os.path.join(folder, name), name))
    for block in body.blocks:
        detail = f"A variables file only sets values, as in {(*block.labels, block.type)[0]} = …."
        raise error("Block in a variables file", detail, block.span)
    for repeat in body.repeats:
        raise repeated_argument(body.attributes[repeat.name], repeat)
    return body.attributes


def _undeclared(name: str, module: Module) -> Diagnostic:
    detail = f'The root module has no variable "{name}".{suggest(name, module.variables)}'
    return Diagnostic("Value for an undeclared variable", detail)


def _parsed(variable: Variable, written: str | Attribute) -> Value:
    try:
        return _from_text(variable, written) if isinstance(written, str) else _from_file(variable, written)
    except EngineError as failure:
        if not (variable.sensitive or variable.ephemeral):
            raise
        # An error shows the line that it points at, and that line holds the secret.
        place = f" at {written.span}" if isinstance(written, Attribute) else ""
        detail = f"The value{place} is malformed or of the wrong type. It is secret, so it isn't shown."
        raise error(f'Invalid value for variable "{variable.name}"', detail, variable.span) from failure


def _from_text(variable: Variable, text: str) -> Value:
    if not is_utf8(text):
        raise error(f'Invalid value for variable "{variable.name}"', "It is not UTF-8 text.", variable.span)
    if not variable.has_type or variable.constraint.type in (STRING, NUMBER, BOOL):
        return normalized(text)
    return constant(parse_expression(Source(f"<value for var.{variable.name}>", text)))


def _from_file(variable: Variable, attribute: Attribute) -> Value:
    value = constant(as_value(attribute))
    # Converted here only to find faults, while their line is still known.
    try:
        variable.constraint.apply(value)
    except EngineError as failure:
        raise error(
            f'Invalid value for variable "{variable.name}"', reason(failure), attribute.expression.span
        ) from None
    return value
