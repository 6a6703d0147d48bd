"""`module` blocks."""

from __future__ import annotations

from engine.config.content import Content, Shape, as_value, brace_of, check_name, unsupported
from engine.config.meta import RESERVED, provider_reference, read_depends_on, read_repetition
from engine.config.model import ModuleCall, ProviderName, ProviderReference
from engine.config.report import Report
from engine.config.sources import check_source
from language.syntax.nodes import Block, Literal, ObjectConstructor, Traversal
from language.syntax.parser import repeated_argument
from language.values.model import NULL

CALL = Shape(
    "version count for_each depends_on providers ignore_nested_deprecations",
    {"lifecycle": "", "_": ""},
    required="source",
    refused={"locals": RESERVED, "provider": 'To hand a module a provider, use the "providers" argument.'},
    is_open=True,
)
_LIFECYCLE = Shape("enabled")


def read_call(block: Block, report: Report) -> ModuleCall | None:
    name = block.labels[0]
    report.attempt(check_name, name, "module name", block.span)
    content = Content(block.body, CALL, report)
    rest, lifecycle = content.rest(), content.single("lifecycle")
    report.errors += [unsupported(each, [each.type], ()) for each in rest.blocks if each.type not in CALL.refused]
    for repeat in rest.repeats:
        report.errors += repeated_argument(rest.attributes[repeat.name], repeat).diagnostics
    source, version = content.expression("source"), content.expression("version")
    if isinstance(version, Literal) and version.value is NULL:
        version = None
    call = ModuleCall(
        block.span,
        name,
        "",
        source.span if source else block.span,
        {name: report.attempt(as_value, each) or each.expression for name, each in rest.attributes.items()},
        repetition=read_repetition(content, Content(lifecycle.body, _LIFECYCLE, report) if lifecycle else None),
        depends_on=read_depends_on(content),
        providers=read_providers(content),
        ignore_deprecations=bool(content.flag("ignore_nested_deprecations")),
        brace=brace_of(block.body),
    )
    if source is None:
        return None
    if isinstance(source, Literal) and (version is None or isinstance(version, Literal)):
        call.source, call.version = content.text("source"), content.text("version") if version else ""
        check_source(call, version)
    else:
        call.source, call.computed = source.span.text, (source, version)
    return call


def read_providers(content: Content) -> dict[ProviderName, ProviderReference] | None:
    written, report = content.syntax("providers"), content.report
    if not isinstance(written, ObjectConstructor):
        if written:
            report.error("Invalid providers argument", "Write it out, as in { aws = aws.west }.", written.span)
        return None
    passed: dict[ProviderName, ProviderReference] = {}
    for key, value in written.items:
        if isinstance(key, Literal) and key.span.text == key.value:
            key = Traversal(key.span, key.span.text, ())
        inner = report.attempt(provider_reference, content.unquoted(key))
        outer = report.attempt(provider_reference, content.unquoted(value))
        if inner and inner.key:
            report.error("Invalid providers argument", "The name inside the module takes no key.", key.span)
        elif inner and outer and passed.setdefault(inner.name, outer) is not outer:
            report.error("Duplicate provider", f"{inner.name} is already passed to this module.", key.span)
    return passed
