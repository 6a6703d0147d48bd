"""`moved`, `removed` and `import` blocks."""

from __future__ import annotations

from engine.config.content import Content, Shape
from engine.config.meta import read_provider, read_repetition
from engine.config.model import Import, Moved, Removed
from engine.config.report import Report
from engine.config.resources import NO_CONNECTION, read_provisioners
from language.address_parsing import target_of
from language.addresses import Target, path_of
from language.diagnostics import error
from language.syntax.nodes import Access, Block, Expression, Index, Step, Traversal

_MOVED = Shape(required="from to")
_REMOVED = Shape(blocks={"lifecycle": "", "provisioner": "TYPE"}, required="from", refused=NO_CONNECTION)
_REMOVED_LIFECYCLE = Shape("destroy")
_IMPORT = Shape("id identity provider for_each", required="to")


def _read_target(content: Content, name: str) -> Target | None:
    written = content.syntax(name)
    return content.report.attempt(target_of, written) if written else None


def read_moved(block: Block, report: Report) -> Moved | None:
    content = Content(block.body, _MOVED, report)
    source, destination = _read_target(content, "from"), _read_target(content, "to")
    if not source or not destination:
        return None
    modes = {each.resource and each.resource.mode for each in (source, destination)}
    if "ephemeral" in modes:
        raise error("Invalid moved block", "Ephemeral resources are not in the state, so they can't move.", block.span)
    if len(modes) > 1:
        detail = '"from" and "to" must both be resources, both data sources or both modules.'
        raise error("Invalid moved block", detail, block.span)
    return Moved(block.span, source, destination)


def read_removed(block: Block, report: Report) -> Removed | None:
    content = Content(block.body, _REMOVED, report)
    source, provisioners = _read_target(content, "from"), read_provisioners(content)
    lifecycle = content.single("lifecycle")
    destroy = Content(lifecycle.body, _REMOVED_LIFECYCLE, report).flag("destroy") if lifecycle else None
    if source is None:
        return None
    span = content.attributes["from"].expression.span
    if source.key is not None or any(key is not None for _, key in source.module):
        raise error("Invalid removed address", "It takes no keys, since it stands for a whole block.", span)
    if source.resource and source.resource.mode != "managed":
        raise error("Invalid removed address", "Only resources need this. Just delete the other block.", span)
    for each in provisioners:
        if not source.resource or each.when != "destroy":
            detail = "A removed block can have provisioners only for a resource, and only with when = destroy."
            report.error("Invalid provisioner", detail, each.span)
    if destroy is None and not provisioners:
        detail = (
            "Without it, Terraform destroys the objects and OpenTofu keeps them. They will be kept, and only "
            "forgotten. Add lifecycle { destroy = true } or lifecycle { destroy = false } to say which you mean."
        )
        report.warn('This removed block doesn\'t set "destroy"', detail, block.span)
    return Removed(block.span, source, bool(provisioners) if destroy is None else destroy, provisioners)


def read_import(block: Block, report: Report) -> Import | None:
    content = Content(block.body, _IMPORT, report)
    if ("id" in content.attributes) == ("identity" in content.attributes):
        report.error("Invalid import block", 'It must set either "id" or "identity", and not both.', block.span)
    to = content.syntax("to")
    if to is None:
        return None
    target = target_of(_with_constant_keys(to))
    if target.resource is None or target.resource.mode != "managed":
        raise error("Invalid import address", "Only a managed resource can be imported.", to.span)
    return Import(
        block.span,
        to,
        path_of(target.module),
        target.resource,
        content.expression("id"),
        content.expression("identity"),
        read_repetition(content),
        read_provider(content),
    )


def _with_constant_keys(address: Expression) -> Expression:
    """An address with a stand-in for each key that has yet to be evaluated."""
    steps: tuple[Step, ...] = ()
    inner = address
    while isinstance(inner, Index | Access):
        steps = (inner.steps if isinstance(inner, Access) else (Step(inner.key.span, 0, False),)) + steps
        inner = inner.source
    return Traversal(address.span, inner.root, inner.steps + steps) if isinstance(inner, Traversal) else address
