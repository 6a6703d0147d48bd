"""`resource`, `data`, `ephemeral` and `check` blocks."""

from __future__ import annotations

from engine.config.bodies import body_traversals
from engine.config.content import Content, Shape, check_name
from engine.config.meta import (
    NO_ACTIONS,
    RESERVED,
    read_conditions,
    read_depends_on,
    read_provider,
    read_repetition,
)
from engine.config.model import Check, ProviderName, ProviderReference, Provisioner, ResourceBlock
from engine.config.report import Report
from language.addresses import Mode, Resource
from language.diagnostics import error
from language.syntax.nodes import Access, Block, Expression, Index, Literal, Traversal
from language.syntax.references import traversals

NO_CONNECTION = {"connection": "Only local-exec provisioners are supported, and they make no connection."}
_META = "count for_each provider depends_on"
_CONDITIONS = {"precondition": "", "postcondition": ""}
_MANAGED_ONLY = "create_before_destroy prevent_destroy ignore_changes replace_triggered_by"

RESOURCE = Shape(
    _META,
    {"lifecycle": "", "provisioner": "TYPE", "_": ""},
    refused={"locals": RESERVED, **NO_CONNECTION},
    is_open=True,
)
UNMANAGED = Shape(_META, {"lifecycle": "", "_": ""}, refused={"locals": RESERVED}, is_open=True)
LIFECYCLE = Shape(f"enabled {_MANAGED_ONLY}", _CONDITIONS, refused={"action_trigger": NO_ACTIONS})
_UNMANAGED_LIFECYCLE = Shape(
    "enabled", _CONDITIONS, refused=dict.fromkeys(_MANAGED_ONLY.split(), 'It applies only to "resource" blocks.')
)
_PROVISIONER = Shape("when on_failure", {"_": ""}, refused={"lifecycle": RESERVED, **NO_CONNECTION}, is_open=True)
_CHECK = Shape(blocks={"assert": "", "data": "TYPE NAME"})
_IN_CHECK = "A data source inside a check is read once, and has no lifecycle."
_SCOPED = Shape(refused={"lifecycle": _IN_CHECK}, is_open=True)

_MODES: dict[str, Mode] = {"resource": "managed", "data": "data", "ephemeral": "ephemeral"}
_NOT_RESOURCES = ("var", "local", "module", "path", "terraform", "tofu", "self", "count", "each")


def read_resource(block: Block, report: Report) -> ResourceBlock:
    type_, name = block.labels
    if not (type_.isidentifier() and name.isidentifier()):
        report.attempt(check_name, type_, f"{block.type} type", block.span)
        report.attempt(check_name, name, f"{block.type} name", block.span)
    managed = block.type == "resource"
    shape = RESOURCE if managed else UNMANAGED
    content = Content(block.body, shape, report)
    implied = ProviderReference(block.span, ProviderName(type_.partition("_")[0]))
    resource = ResourceBlock(block.span, Resource(_MODES[block.type], type_, name), content.rest(), implied)
    if resource.body is block.body:
        return resource
    lifecycle = None
    if written := content.single("lifecycle"):
        lifecycle = Content(written.body, LIFECYCLE if managed else _UNMANAGED_LIFECYCLE, report)
        _read_lifecycle(resource, lifecycle)
    resource.provider = read_provider(content) or implied
    resource.repetition = read_repetition(content, lifecycle)
    resource.depends_on = read_depends_on(content)
    resource.provisioners = read_provisioners(content)
    return resource


def _read_lifecycle(resource: ResourceBlock, content: Content) -> None:
    resource.preconditions = read_conditions(content, "precondition")
    resource.postconditions = read_conditions(content, "postcondition")
    for each in (*resource.preconditions, *resource.postconditions):
        for used in (*traversals(each.condition), *traversals(each.error_message)):
            if _names(used, resource.address):
                detail = f'{resource.address} can\'t refer to itself. In a postcondition, it is "self".'
                content.report.error("Invalid reference in a condition", detail, used.span)
    if resource.address.mode != "managed":
        return
    resource.create_before_destroy = content.flag("create_before_destroy")
    resource.prevent_destroy = content.flag("prevent_destroy")
    resource.replace_triggered_by = content.items("replace_triggered_by")
    for trigger in resource.replace_triggered_by:
        content.report.attempt(_check_trigger, trigger)
    ignored = content.syntax("ignore_changes")
    if isinstance(ignored, Traversal) and ignored.root == "all" and not ignored.steps:
        resource.ignore_all_changes = True
        return
    for item in map(content.unquoted, content.items("ignore_changes")):
        if isinstance(item, Traversal):
            resource.ignore_changes += (item,)
        else:
            detail = 'Each item must be an attribute, such as tags or tags["team"], with constant keys.'
            hint = " To ignore them all, write ignore_changes = all." * (
                isinstance(item, Literal) and item.value == "*"
            )
            content.report.error("Invalid ignore_changes item", detail + hint, item.span)


def _names(reference: Traversal, resource: Resource) -> bool:
    names = [reference.root, *(step.key for step in reference.steps)]
    wanted = str(resource).split(".")
    return names[: len(wanted)] == wanted


def _is_instance_key(reference: Traversal) -> bool:
    return bool(reference.steps) and (reference.root, reference.steps[0].key) in (("count", "index"), ("each", "key"))


def _check_trigger(trigger: Expression) -> None:
    summary = "Invalid replace_triggered_by item"
    others = [each for each in traversals(trigger) if not _is_instance_key(each)]
    for each in others:
        if each.root in _NOT_RESOURCES:
            raise error(summary, "It may refer only to a resource, with count.index or each.key as keys.", each.span)
    start = trigger
    while isinstance(start, Access) or (isinstance(start, Index) and isinstance(start.key, Traversal)):
        start = start.source
    if others != [start]:
        raise error(
            summary, "It must be a reference to one resource, instance or attribute, with plain keys.", trigger.span
        )


def read_provisioners(content: Content) -> tuple[Provisioner, ...]:
    found = []
    for block in content.each("provisioner"):
        if block.labels[0] == "local-exec":
            found.append(_read_provisioner(block, content.report))
        else:
            summary = f'The "{block.labels[0]}" provisioner is not supported'
            content.report.error(summary, 'The only provisioner is "local-exec".', block.span)
    return tuple(found)


def _read_provisioner(block: Block, report: Report) -> Provisioner:
    content = Content(block.body, _PROVISIONER, report)
    provisioner = Provisioner(block.span, content.rest())
    provisioner.continue_on_failure = content.keyword("on_failure", ("fail", "continue")) == "continue"
    if content.keyword("when", ("create", "destroy")) == "destroy":
        provisioner.when = "destroy"
        for each in body_traversals(provisioner.body):
            if each.root not in ("self", "path", "terraform", "tofu") and not _is_instance_key(each):
                detail = "Other objects may be gone by then, so it can use only self, count.index and each.key."
                report.error("Invalid reference from a destroy provisioner", detail, each.span)
    return provisioner


def read_check(block: Block, report: Report) -> tuple[Check, ResourceBlock | None]:
    """A check, and the data source that is scoped to it."""
    name = block.labels[0]
    report.attempt(check_name, name, "check name", block.span)
    content = Content(block.body, _CHECK, report)
    if not content.each("assert"):
        report.error("Missing assert block", "A check needs at least one.", block.span)
    scoped = None
    if data := content.single("data"):
        scoped = read_resource(data, report)
        scoped.check = name
        Content(data.body, _SCOPED, report)
        if scoped.repetition:
            report.error(
                f'"{scoped.repetition.kind}" is not supported here', _IN_CHECK, scoped.repetition.expression.span
            )
    return Check(block.span, name, read_conditions(content, "assert")), scoped
