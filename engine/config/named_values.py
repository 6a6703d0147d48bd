"""`variable`, `locals` and `output` blocks."""

from __future__ import annotations

from engine.config.content import OPEN, Content, Shape, as_value, check_name, reason, unsupported
from engine.config.meta import read_conditions, read_depends_on
from engine.config.model import Local, Output, Variable
from engine.config.report import Report
from engine.config.static import constant
from language.diagnostics import EngineError, error
from language.syntax.nodes import Attribute, Block, Literal
from language.syntax.parser import repeated_argument
from language.syntax.references import traversals
from language.values.constraints import ANY, Constraint, parse_constraint
from language.values.model import Null, Value

VARIABLE = Shape("type default description sensitive ephemeral nullable deprecated const", {"validation": ""})
OUTPUT = Shape(
    "type description sensitive ephemeral deprecated depends_on",
    {"precondition": ""},
    required="value",
    refused={"postcondition": "An output can have only preconditions."},
)
# A module call couldn't set a variable of these names.
_RESERVED = (
    "source",
    "version",
    "providers",
    "count",
    "for_each",
    "depends_on",
    "lifecycle",
    "locals",
    "provider",
    "_",
)


def read_variable(block: Block, report: Report) -> Variable:
    name = block.labels[0]
    report.attempt(check_name, name, "variable name", block.span)
    if name in _RESERVED:
        report.error("Invalid variable name", f'"{name}" has a meaning of its own in a module block.', block.span)
    content = Content(block.body, VARIABLE, report)
    variable = Variable(
        block.span,
        name,
        _read_type(content) or ANY,
        has_type="type" in content.attributes,
        description=content.text("description"),
        sensitive=bool(content.flag("sensitive")),
        ephemeral=bool(content.flag("ephemeral")),
        nullable=content.flag("nullable") is not False,
        deprecated=content.text("deprecated"),
        validations=read_conditions(content, "validation"),
    )
    if content.flag("const") and (variable.sensitive or variable.ephemeral):
        report.error("Invalid const variable", "It can't also be sensitive or ephemeral.", block.span)
    if default := content.attributes.get("default"):
        variable.default = report.attempt(_read_default, default, variable)
    for validation in variable.validations:
        used = traversals(validation.condition)
        if used and not any(each.root == "var" and each.steps and each.steps[0].key == name for each in used):
            detail = f"The condition must refer to var.{name}, which it is meant to check."
            report.error("Invalid validation condition", detail, validation.condition.span)
    return variable


def _read_type(content: Content) -> Constraint | None:
    written = content.syntax("type")
    return content.report.attempt(parse_constraint, written) if written else None


def _read_default(default: Attribute, variable: Variable) -> Value:
    span = default.expression.span
    value = constant(as_value(default))
    try:
        value = variable.constraint.apply(value)
    except EngineError as failure:
        detail = f"It doesn't fit the type of var.{variable.name}. {reason(failure)}"
        raise error("Invalid default value", detail, span) from None
    if isinstance(value, Null) and not variable.nullable:
        raise error("Invalid default value", "It can't be null while nullable is false.", span)
    return value


def read_locals(block: Block, report: Report) -> list[Local]:
    content = Content(block.body, OPEN, report)
    report.errors += [unsupported(each, [each.type], ()) for each in block.body.blocks]
    for repeat in block.body.repeats:
        report.errors += repeated_argument(content.attributes[repeat.name], repeat).diagnostics
    found = []
    for name, attribute in content.attributes.items():
        if attribute.is_json:
            report.attempt(check_name, name, "local value name", attribute.span)
        found.append(Local(attribute.span, name, content.expression(name) or attribute.expression))
    return found


def read_output(block: Block, report: Report) -> Output:
    report.attempt(check_name, block.labels[0], "output name", block.span)
    content = Content(block.body, OUTPUT, report)
    return Output(
        block.span,
        block.labels[0],
        content.expression("value") or Literal(block.span, ""),
        _read_type(content),
        description=content.text("description"),
        sensitive=bool(content.flag("sensitive")),
        ephemeral=bool(content.flag("ephemeral")),
        deprecated=content.text("deprecated"),
        depends_on=read_depends_on(content),
        preconditions=read_conditions(content, "precondition"),
    )
