"""Merging the blocks of override files into those of the other files."""

from __future__ import annotations

from msgspec.structs import replace

from engine.config.calls import CALL
from engine.config.content import Shape, shaped
from engine.config.named_values import OUTPUT, VARIABLE, read_variable
from engine.config.provider_blocks import PROVIDER
from engine.config.report import Report
from engine.config.resources import LIFECYCLE, RESOURCE, UNMANAGED
from engine.config.static import constant
from language.diagnostics import error
from language.syntax.nodes import Attribute, Block, Body, Literal, ObjectConstructor, TupleConstructor

_SHAPES = {
    "resource": RESOURCE,
    "data": UNMANAGED,
    "ephemeral": UNMANAGED,
    "module": CALL,
    "provider": PROVIDER,
    "variable": VARIABLE,
    "output": OUTPUT,
}
_FIXED_BLOCKS = ("precondition", "postcondition", "validation")


def apply_overrides(blocks: list[Block], overrides: list[Block], report: Report) -> list[Block]:
    """Local values and `terraform` blocks have rules of their own, and must not be among `overrides`."""
    merged = list(blocks)
    places = {report.attempt(_identity, block): place for place, block in enumerate(blocks) if block.type in _SHAPES}

    def apply(override: Block) -> None:
        if override.type not in _SHAPES:
            raise error(f"Cannot override {override.type} blocks", "Move this to an ordinary file.", override.span)
        identity = _identity(override)
        if identity in places:
            base = merged[places[identity]]
            if base.type == "variable":
                merged[places[identity]] = _merged_variable(base, override, report)
            else:
                merged[places[identity]] = replace(
                    base, body=_merged(base.body, override.body, _SHAPES[base.type], report)
                )
        elif identity == ("provider", override.labels[0]):
            # A default provider configuration always exists, if only as an empty one.
            places[identity] = len(merged)
            merged.append(override)
        else:
            detail = f"No ordinary file declares {override.type} {'.'.join(identity[1:])}."
            raise error("Nothing to override", detail, override.span)

    for override in overrides:
        report.attempt(apply, override)
    return merged


def _merged_variable(base: Block, override: Block, report: Report) -> Block:
    """A variable must be sound before and after, and it is the override's fault if only the result isn't."""
    before, after = Report(), Report()
    default = read_variable(base, before).default
    result = replace(base, body=_merged(base.body, override.body, VARIABLE, report))
    if default is not None and "default" not in override.body.attributes:
        # A new type converts what the old one made of the default.
        written = base.body.attributes["default"]
        result.body.attributes["default"] = Attribute(written.span, "default", Literal(written.span, default))
    read_variable(result, after)
    report.errors += before.errors or [replace(each, span=override.span) for each in after.errors]
    return result


def _identity(block: Block) -> tuple[str, ...]:
    alias = block.body.attributes.get("alias") if block.type == "provider" else None
    return (block.type, *block.labels, *([str(constant(alias.expression))] if alias else []))


def _merged(base: Body, override: Body, shape: Shape, report: Report) -> Body:
    """An argument replaces its namesake, and blocks replace all blocks of their type. Only `lifecycle` is merged."""
    base, override = shaped(base, shape.label_counts), shaped(override, shape.label_counts)
    attributes = {name: each for name, each in override.attributes.items() if not _changes_nothing(each, shape)}
    if "depends_on" in attributes and "depends_on" in shape.arguments:
        raise error("Cannot override depends_on", "Set it in an ordinary file.", attributes["depends_on"].span)
    if shape is LIFECYCLE and (triggers := attributes.pop("replace_triggered_by", None)):
        detail = "Terraform and OpenTofu pass over it in an override file, so it causes no replacement here either."
        report.warn("This replace_triggered_by has no effect", detail, triggers.span)
    blocks = list(override.blocks)
    for place, block in enumerate(blocks):
        if block.type in _FIXED_BLOCKS and block.type in shape.labels:
            raise error(f"Cannot override {block.type} blocks", "Move this to an ordinary file.", block.span)
        if block.type == "lifecycle":
            empty = Body(block.body.span, {}, ())
            under = next((each.body for each in base.blocks if each.type == "lifecycle"), empty)
            blocks[place] = Block(block.span, block.type, block.labels, _merged(under, block.body, LIFECYCLE, report))
    replaced = {*attributes, *map(_generated_type, blocks)}
    if dynamic := attributes.get("dynamic"):
        replaced.update(
            map(_generated_type, shaped(Body(dynamic.span, {"dynamic": dynamic}, ()), {"dynamic": 1}).blocks)
        )
    if shape.is_open:
        base = shaped(base, {"dynamic": 1})
    return Body(
        base.span,
        {name: each for name, each in base.attributes.items() if name not in replaced} | attributes,
        (*(each for each in base.blocks if _generated_type(each) not in replaced), *blocks),
        (*(each for each in base.repeats if each.name not in replaced), *override.repeats),
    )


def _changes_nothing(attribute: Attribute, shape: Shape) -> bool:
    """An empty list or map of these can't be told from one that was left out."""
    return (
        attribute.name in ("depends_on", "ignore_changes", "providers")
        and attribute.name in shape.arguments
        and isinstance(attribute.expression, TupleConstructor | ObjectConstructor)
        and not attribute.expression.items
    )


def _generated_type(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type
