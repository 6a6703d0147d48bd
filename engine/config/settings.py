"""`terraform` blocks."""

from __future__ import annotations

from engine.config.bodies import body_traversals
from engine.config.content import OPEN, Content, Shape
from engine.config.meta import check_provider_name
from engine.config.model import Module
from engine.config.provider_blocks import read_requirements, version_constraint
from engine.config.report import Report
from engine.config.static import constant
from engine.config.versions import OPENTOFU_VERSION, TERRAFORM_VERSION, parse_constraints, parse_version
from language.diagnostics import error
from language.syntax.nodes import Attribute, Block, Traversal
from language.values.model import Null

_SETTINGS = Shape(
    "required_version experiments language",
    {
        "backend": "TYPE",
        "cloud": "",
        "state_store": "TYPE",
        "required_providers": "",
        "provider_meta": "PROVIDER",
        "encryption": "",
    },
)
# Each of these says where the state is kept, so one replaces another.
_STORAGE = ("backend", "cloud", "state_store")


def read_settings(module: Module, primary: list[Block], overrides: list[Block], report: Report) -> None:
    """Raises at once if the module asks for another version, since that may explain any other error."""
    contents = [Content(block.body, _SETTINGS, report) for block in (*primary, *overrides)]
    groups = [contents[: len(primary)], *([each] for each in contents[len(primary) :])]
    versions: list[Attribute] = []
    for group in groups:
        versions = [found for each in group if (found := each.attributes.get("required_version"))] or versions
        _read_group(module, group, report)
    # Only the root module's storage counts.
    if module.backend and module.backend.type != "backend" and module.folder == ".":
        detail = 'Keep the state in one of the backends instead. A "backend" block in an override file is enough.'
        report.error(f'"{module.backend.type}" is not supported', detail, module.backend.span)
    unmet = Report()
    for attribute in versions:
        unmet.attempt(_check_version, attribute)
    unmet.raise_errors()


def _read_group(module: Module, group: list[Content], report: Report) -> None:
    """Each thing may be set once within a group, and then replaces what an earlier group said."""
    seen: dict[tuple[str, ...], Block] = {}
    for content in group:
        _check_edition(content)
        for block in content.blocks:
            kind = "backend" if block.type in _STORAGE else block.type
            first = seen.setdefault((kind, *block.labels) if kind == "provider_meta" else (kind,), block)
            if first is not block:
                report.error(f"Duplicate {kind} block", f"There is already one at {first.span}.", block.span)
            elif block.type == "required_providers":
                module.requirements |= read_requirements(block, report)
            else:
                block = Block(block.span, block.type, block.labels, Content(block.body, OPEN, report).rest())
                if kind == "backend":
                    module.backend = block
                elif block.type == "encryption":
                    module.encryption = block
                else:
                    report.attempt(check_provider_name, block.labels[0], block.span)
                    for used in body_traversals(block.body):
                        report.attempt(constant, used)
                    module.provider_meta[block.labels[0]] = block.body


def _check_edition(content: Content) -> None:
    for experiment in content.items("experiments"):
        content.report.error("Experiments are not supported", f"Remove {experiment.span.text}.", experiment.span)
    edition = content.syntax("language")
    if edition and not (isinstance(edition, Traversal) and edition.root == "TF2021" and not edition.steps):
        content.report.error("Unsupported language edition", "The only edition is TF2021.", edition.span)


def _check_version(attribute: Attribute) -> None:
    if isinstance(constant(attribute.expression), Null):
        return
    text = version_constraint(attribute.expression)
    constraints = parse_constraints(text, for_provider=False)
    if not constraints.bounds:
        raise error("Invalid version constraint", "It can't be empty.", attribute.span)
    if not any(constraints.allows(parse_version(each)) for each in (TERRAFORM_VERSION, OPENTOFU_VERSION)):
        detail = (
            f'The module asks for "{text}". This engine stands in for Terraform {TERRAFORM_VERSION} and '
            f"OpenTofu {OPENTOFU_VERSION}, and neither is allowed."
        )
        raise error("Unsupported version", detail, attribute.span)
