"""Which provider block serves each resource: its module's own, one passed in, one inherited, or an empty one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from engine.config.model import Import, Module, ProviderBlock, ProviderName, ProviderReference
from engine.config.provider_blocks import implied_source
from engine.graph.model import Binding, ProviderNode
from language.addresses import ModulePath, ProviderAddress, ProviderSource
from language.diagnostics import error, suggest
from language.syntax.nodes import Expression


class Providers:
    def __init__(self, modules: Mapping[ModulePath, Module]) -> None:
        self.modules = modules
        self.nodes: dict[ProviderAddress, ProviderNode] = {}
        self._blocks: dict[ModulePath, list[tuple[ProviderNode, ProviderBlock]]] = {path: [] for path in modules}
        for path, module in modules.items():
            for name, block in module.providers.items():
                # An empty block in a child only says that it expects to be passed a configuration.
                if not (path and name in self._passed(path) and not block.body.attributes and not block.body.blocks):
                    address = ProviderAddress(module.requirements[name.name].source, path, name.alias)
                    self._blocks[path].append((self._add(address, block), block))

    def blocks_in(self, path: ModulePath) -> Iterator[tuple[ProviderNode, ProviderBlock]]:
        return iter(self._blocks[path])

    def bind(self, path: ModulePath, reference: ProviderReference) -> Binding:
        name, key = reference.name, reference.key
        source = self.modules[path].requirements[name.name].source
        alias = name.alias
        passed_to = None
        here = path
        while (node := self.nodes.get(ProviderAddress(source, here, alias))) is None:
            if not here and not alias:
                return self.bind_default(source)
            passed = self._passed_as(here, source, alias) if here else None
            if passed:
                alias = passed.name.alias
                if passed.key:
                    key, passed_to = passed.key, here
            elif alias:
                known = [str(each) for each in self.modules[path].providers]
                detail = f"No provider block, and no providers argument, gives this module {name}."
                raise error("Missing provider configuration", detail + suggest(str(name), known), reference.span)
            here = here[:-1]
        _check_key(node, key, reference)
        return Binding(node, key, passed_to)

    def bind_default(self, source: ProviderSource) -> Binding:
        address = ProviderAddress(source)
        return Binding(self.nodes.get(address) or self._add(address, None))

    def bind_import(self, block: Import) -> Binding:
        """The provider for an import whose resource has no block yet."""
        if block.provider:
            return self.bind((), block.provider)
        name = block.resource.type.partition("_")[0]
        if requirement := self.modules[()].requirements.get(name):
            return self.bind_default(requirement.source)
        return self.bind_default(implied_source(name))

    def imply(self, address: ProviderAddress) -> None:
        """A default configuration needs no block, so objects that were made with one can always be destroyed."""
        if not address.path and not address.alias:
            self.bind_default(address.source)

    def _add(self, address: ProviderAddress, block: ProviderBlock | None) -> ProviderNode:
        name = str(ProviderAddress(address.source, (), address.alias))
        node = self.nodes[address] = ProviderNode("provider", address.path, name, block, address=address)
        return node

    def _passed(self, path: ModulePath) -> Mapping[ProviderName, ProviderReference]:
        return self.modules[path[:-1]].calls[path[-1]].providers or {}

    def _passed_as(self, path: ModulePath, source: ProviderSource, alias: str) -> ProviderReference | None:
        requirements = self.modules[path].requirements
        for name, reference in self._passed(path).items():
            # A module that only hands a provider on to its own children need not mention it.
            requirement = requirements.get(name.name) or self.modules[path[:-1]].requirements[reference.name.name]
            if name.alias == alias and requirement.source == source:
                return reference
        return None


def _check_key(node: ProviderNode, key: Expression | None, reference: ProviderReference) -> None:
    repeated = isinstance(node.declaration, ProviderBlock) and node.declaration.repetition is not None
    if repeated and key is None:
        raise error("Missing provider instance key", f"{node} has for_each, so name an instance.", reference.span)
    if key is not None and not repeated:
        raise error("Unexpected provider instance key", f"{node} has no for_each, so it takes no key.", key.span)
