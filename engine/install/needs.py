"""Which providers a configuration and its state need, and whether a driver is enough for each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from msgspec import Struct, field

from engine.config.model import Configuration
from engine.config.versions import Constraints, parse_constraints
from language.addresses import BUILTIN_PROVIDER, Mode, ProviderSource
from language.diagnostics import error, suggest
from language.registries import canonical, short_name
from providers.driver.registry import create_driver, driver_names, has_driver
from state.snapshot import Snapshot


class Need(Struct):
    source: ProviderSource
    # Whether the configuration says which registry it is from.
    names_host: bool = False
    constraints: list[str] = field(default_factory=list)
    types: set[tuple[Mode, str]] = field(default_factory=set)
    calls_functions: bool = False

    @property
    def is_used(self) -> bool:
        return bool(self.types) or self.calls_functions

    @property
    def allowed(self) -> Constraints:
        return parse_constraints(",".join(self.constraints))


class Service(Struct, frozen=True):
    """What serves the parts of a provider that are in use."""

    driver_types: tuple[str, ...]
    plugin_types: tuple[str, ...]
    has_driver: bool
    wants_plugin: bool


def needs_of(configuration: Configuration, snapshot: Snapshot | None = None, builtin: bool = False) -> list[Need]:
    needs: dict[ProviderSource, Need] = {}

    def need_of(source: ProviderSource) -> Need:
        return needs.setdefault(canonical(source), Need(canonical(source)))

    texts = (source.text for source in configuration.sources.values() if "::" in source.text)
    called = {name for text in texts for name in re.findall(r"\bprovider\s*::\s*([\w-]+)\s*::", text)}
    for module in dict.fromkeys(configuration.modules.values()):
        for name, requirement in module.requirements.items():
            need = need_of(requirement.source)
            if requirement.names_host:
                need.source, need.names_host = requirement.source, True
            need.constraints += [requirement.version] if requirement.version.strip() else []
            need.calls_functions |= name in called
        for address, block in module.resources.items():
            need_of(module.requirements[block.provider.name.name].source).types.add((address.mode, address.type))
    if snapshot:
        stored = [*snapshot.objects.items(), *((address, each.planned) for address, each in snapshot.pending.items())]
        for source, resource in {(each.provider.source, address.resource) for address, each in stored}:
            need_of(source).types.add((resource.mode, resource.type))
    return [needs[source] for source in sorted(needs) if builtin or source != BUILTIN_PROVIDER]


def service_of(need: Need) -> Service:
    """A driver serves the types that it has, and the plugin serves the rest."""
    if not has_driver(need.source) or _is_handed_over(need.source):
        return Service((), _names(need.types), has_driver=False, wants_plugin=True)
    known = create_driver(need.source).schema().types
    others = {(mode, name) for mode, name in need.types if name not in known[mode]}
    return Service(_names(need.types - others), _names(others), True, bool(others) or need.calls_functions)


def publisher_hint(source: ProviderSource) -> str:
    """A sentence for a provider that may only be under `hashicorp` because no module says otherwise."""
    if source.namespace != "hashicorp":
        return ""
    for name in driver_names():
        if name.endswith(f"/{source.type}") and name != short_name(source):
            return f' Did you mean "{name}"? Give that as its source in the required_providers of each module.'
    return ""


def _is_handed_over(source: ProviderSource) -> bool:
    names = os.environ.get("ENGINE_PLUGINS", "").lower().replace(",", " ").split()
    # A misspelt name would leave the driver in charge of what the user meant to take from it.
    known = [each.rpartition("/")[2] for each in driver_names()] if names else []
    for name in names:
        if (type_ := name.rpartition("/")[2]) not in known:
            raise error("Invalid ENGINE_PLUGINS", f'No driver serves "{name}".{suggest(type_, known)}')
    return not {source.type, short_name(source), str(source), str(canonical(source))}.isdisjoint(names)


def _names(types: Iterable[tuple[Mode, str]]) -> tuple[str, ...]:
    return tuple(sorted(name if mode == "managed" else f"{mode}.{name}" for mode, name in types))
