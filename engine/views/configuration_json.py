"""The `configuration` of plan JSON: each block, with its constants and what its other expressions refer to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from engine.config.bodies import body_calls, body_traversals
from engine.config.content import shaped
from engine.config.decode import decode
from engine.config.layout import block_labels
from engine.config.model import Module, ModuleCall, Output, ProviderName, Repetition, ResourceBlock, Variable
from engine.config.versions import parse_constraints
from engine.plan import Plan
from engine.views.json_values import known_part, without_empty
from engine.views.literals import scalar
from language.addresses import RESOURCE_PREFIXES, ModulePath, path_text
from language.diagnostics import EngineError
from language.evaluator import Scope, evaluate
from language.syntax.nodes import Body, Call, Expression, Traversal
from language.syntax.references import calls, traversals
from language.values.model import Value
from language.values.operations import get_attribute
from providers.schema import Block


def configuration_document(plan: Plan) -> dict[str, Any]:
    writer = _Writer(plan)
    root = writer.module((), {})
    return without_empty(provider_config=dict(sorted(writer.providers.items()))) | {"root_module": root}


class _Writer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.providers: dict[str, dict[str, Any]] = {}

    def module(self, path: ModulePath, inherited: dict[ProviderName, str]) -> dict[str, Any]:
        """`inherited` has the `provider_config` key of each provider that the module gets from its caller."""
        module = self._plan.configuration.modules[path]
        keys = inherited | self._declare_providers(path, module, inherited)
        blocks = sorted(module.resources.values(), key=lambda each: (each.address.mode != "managed", each.address))
        return without_empty(
            outputs={name: _output(output) for name, output in sorted(module.outputs.items())},
            resources=[self._resource(module, block, keys) for block in blocks],
            module_calls={name: self._call(path, call, keys) for name, call in sorted(module.calls.items())},
            variables={name: _variable(variable) for name, variable in sorted(module.variables.items())},
        )

    def _declare_providers(
        self, path: ModulePath, module: Module, inherited: dict[ProviderName, str]
    ) -> dict[ProviderName, str]:
        used = {block.provider.name for block in module.resources.values()}
        implied = {ProviderName(name) for name in module.requirements}
        keys = {}
        for name in {*module.providers, *((used | implied) - inherited.keys())}:
            requirement = module.requirements[name.name]
            block = module.providers.get(name)
            keys[name] = _provider_key(path, name)
            self.providers[keys[name]] = without_empty(
                name=name.name,
                full_name=str(requirement.source),
                alias=name.alias,
                version_constraint=str(parse_constraints(requirement.version)),
                module_address=path_text(path),
                expressions=block and _body(block.body, None),
            )
        # Terraform also lists a provider under its type, where the module calls it something else.
        for source in (each.source for each in module.requirements.values()):
            if (name := ProviderName(source.type)) not in keys and name not in inherited:
                keys[name] = _provider_key(path, name)
                self.providers[keys[name]] = without_empty(
                    name=source.type, full_name=str(source), module_address=path_text(path)
                )
        return keys

    def _call(self, path: ModulePath, call: ModuleCall, keys: dict[ProviderName, str]) -> dict[str, Any]:
        passed = {name: key for name, key in keys.items() if not name.alias}
        passed |= {name: keys[given.name] for name, given in (call.providers or {}).items() if given.name in keys}
        expressions = {name: _expression(each) for name, each in sorted(call.arguments.items())}
        return {
            "source": call.source,
            **without_empty(expressions=expressions),
            **_repetition(call.repetition),
            "module": self.module((*path, call.name), passed),
            **without_empty(version_constraint=call.version, depends_on=_dependencies(call.depends_on)),
        }

    def _resource(self, module: Module, block: ResourceBlock, keys: dict[ProviderName, str]) -> dict[str, Any]:
        address, provider = block.address, block.provider.name
        schema = self._plan.schemas.get((str(module.requirements[provider.name].source), address.mode, address.type))
        provisioners = [{"type": "local-exec", "expressions": _body(each.body, None)} for each in block.provisioners]
        return {
            "address": str(address),
            "mode": address.mode,
            "type": address.type,
            "name": address.name,
            "provider_config_key": keys[provider],
            **without_empty(provisioners=provisioners, expressions=_body(block.body, schema.block if schema else None)),
            "schema_version": schema.version if schema else 0,
            **_repetition(block.repetition),
            **without_empty(depends_on=_dependencies(block.depends_on)),
        }


def _provider_key(path: ModulePath, name: ProviderName) -> str:
    return f"{path_text(path)}:{name}" if path else str(name)


def _output(output: Output) -> dict[str, Any]:
    return {"expression": _expression(output.expression)} | without_empty(
        sensitive=output.sensitive,
        ephemeral=output.ephemeral,
        depends_on=_dependencies(output.depends_on),
        description=output.description,
        deprecated=output.deprecated,
    )


def _variable(variable: Variable) -> dict[str, Any]:
    default = {} if variable.default is None else {"default": known_part(variable.default)}
    return default | without_empty(
        description=variable.description, sensitive=variable.sensitive, deprecated=variable.deprecated
    )


def _repetition(repetition: Repetition | None) -> dict[str, Any]:
    if repetition is None:
        return {}
    return without_empty(**{f"{repetition.kind}_expression": _expression(repetition.expression)})


def _body(body: Body, block: Block | None) -> dict[str, Any]:
    """Dynamic blocks are left out, as they are in Terraform's."""
    if block:
        body = shaped(body, block_labels(block))
    document: dict[str, Any] = {name: _expression(each.expression) for name, each in body.attributes.items()}
    for child in body.blocks:
        if child.type == "dynamic":
            continue
        if block and child.type in block.attributes:
            document[child.type] = document.get(child.type) or _blocks_as_attribute(body, child.type, block)
            continue
        nested = block.blocks.get(child.type) if block else None
        inner = _body(child.body, nested.block if nested else None)
        if child.labels:
            document.setdefault(child.type, {})[child.labels[0]] = inner
        elif nested and nested.is_single:
            document[child.type] = inner
        else:
            document.setdefault(child.type, []).append(inner)
    return dict(sorted(document.items()))


def _blocks_as_attribute(body: Body, name: str, block: Block) -> dict[str, Any]:
    """The legacy SDK lets a list of objects be written as blocks. It is one expression all the same."""
    part = Body(body.span, {}, tuple([each for each in body.blocks if each.type == name]))
    schema = Block({name: block.attributes[name]})
    return _described(
        body_traversals(part), body_calls(part), lambda: get_attribute(decode(part, schema, Scope(), {}), name)
    )


def _expression(expression: Expression) -> dict[str, Any]:
    return _described(traversals(expression), calls(expression), lambda: evaluate(expression, Scope()))


def _described(
    references: Iterable[Traversal], functions: Iterable[Call], value: Callable[[], Value]
) -> dict[str, Any]:
    found = list(references)
    if not found and not list(functions):
        with suppress(EngineError):
            return {"constant_value": known_part(value())}
    return without_empty(references=[text for traversal in found for text in _references(traversal)])


def _spelled(traversal: Traversal, length: int | None = None) -> str:
    steps = [f".{step.key}" if step.is_attribute else f"[{scalar(step.key)}]" for step in traversal.steps[:length]]
    return traversal.root + "".join(steps)


def _dependencies(depends_on: Iterable[Traversal]) -> list[str]:
    return [_spelled(traversal) for traversal in depends_on]


def _references(traversal: Traversal) -> list[str]:
    """A reference, then each shorter one down to the thing that it names."""
    steps = traversal.steps
    if traversal.root == "module" and len(steps) > 2 and not steps[1].is_attribute:
        return [_spelled(traversal, length) for length in range(len(steps), 1, -1)]
    shortest = 0 if traversal.root == "self" else RESOURCE_PREFIXES.get(traversal.root, 1)
    return [_spelled(traversal, length) for length in range(len(traversal.steps), shortest - 1, -1)]
