"""Importing by id alone: find out what the id is, write configuration for it, and import it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import count

from msgspec import Struct

from engine.adoption.tidy import file_text
from engine.config.model import Module
from engine.config.provider_blocks import implied_source
from engine.events import Warned
from engine.project import Project
from language.address_parsing import parse_provider_source
from language.addresses import InstanceAddress, ProviderSource, Resource
from language.diagnostics import Diagnostic, EngineError, error, warning
from language.registries import canonical, short_name
from language.values.strings import quote
from providers.combined import CombinedProvider
from providers.contract import Call
from providers.driver.discovery import Found, Reference, discover, types_of
from providers.driver.provider import DriverProvider
from providers.driver.registry import driver_names, load_driver
from state import files
from state.snapshot import object_id

_WITH_ADDRESS = 'Write its resource block, and run "engine import ADDRESS ID".'


class Adoption(Struct, frozen=True):
    """A file that is yet to be written, and the id of the object for each of its blocks."""

    text: str
    identifiers: dict[InstanceAddress, str]


class _Warnings(Call):
    def __init__(self, project: Project) -> None:
        self._project = project

    def warn(self, diagnostic: Diagnostic) -> None:
        if self._project.listener:
            self._project.listener([Warned(diagnostic)])


def prepare(project: Project, identifier: str) -> Adoption:
    root = project.configuration.root
    source, types = _recognise(root, identifier)
    provider_name, requirement = _local_name(root, source)
    provider = project.configured_provider(source)
    if not isinstance(provider, CombinedProvider) or not isinstance(provider.driver, DriverProvider):
        raise error("Import needs an address", f"A plugin serves {short_name(source)} here. {_WITH_ADDRESS}")
    call = _Warnings(project)
    found = discover(provider.driver, types, identifier, call)

    managed = {
        Reference(address.resource.type, object_id(stored)): address
        for address, stored in project.state().objects.items()
        if address.resource.mode == "managed"
    }
    if address := managed.get(Reference(found[0].type, found[0].id)):
        raise error("Resource already managed", f"The state already has this object, as {address}.")
    _warn_of_unapplied(root, {each.resource for each in managed.values() if not each.module}, found[0], call)
    taken = {*root.resources, *(each.resource for each in managed.values())}
    objects: dict[InstanceAddress, Found] = {}
    for each in found:
        if Reference(each.type, each.id) not in managed:
            resource = _free_resource(each, taken)
            taken.add(resource)
            objects[InstanceAddress((), resource)] = each

    referable = {
        reference: address
        for reference, address in managed.items()
        if not address.module and not address.deposed and address.resource in root.resources
    } | {Reference(each.type, each.id): address for address, each in objects.items()}
    # An argument may hold another object's id without the region in front.
    bare = {Reference(each.type, each.id.rpartition("/")[2]): address for each, address in referable.items()}
    text = file_text(objects, bare | referable, provider_name, requirement)
    return Adoption(text, {address: each.id for address, each in objects.items()})


@contextmanager
def written(folder: str, adoption: Adoption) -> Iterator[str]:
    """The name of a new file with the configuration. If the import fails the file goes, as it would plan duplicates."""
    stem = f"imported_{next(iter(adoption.identifiers)).resource.name}"
    name = _first_free(stem, lambda each: _is_unusable(folder, each)) + ".tf"
    path = os.path.join(folder, name)
    with files.reporting("write", path), open(path, "x", encoding="utf-8") as file:
        file.write(adoption.text)
    try:
        yield name
    except (EngineError, KeyboardInterrupt):
        files.remove(path)
        raise


def _warn_of_unapplied(root: Module, in_state: Collection[Resource], found: Found, call: Call) -> None:
    for resource, block in root.resources.items():
        if (resource.mode, resource.type) == ("managed", found.type) and resource not in in_state:
            detail = (
                f"{resource} is not in the state, so an apply would create it. If it stands for the object that "
                "was just imported, delete this block."
            )
            call.warn(warning("Another block may describe the same object", detail, block.span))


def _recognise(root: Module, identifier: str) -> tuple[ProviderSource, list[str]]:
    """The provider whose ids have this form, and its types that do. One that the configuration uses comes first."""
    used = {canonical(each.source): each.source for each in root.requirements.values()}
    names = driver_names()
    in_use = [name for name in names if parse_provider_source(name) in used]
    for candidates in in_use, names:
        for name in candidates:
            driver = load_driver(name)
            if types := types_of(driver, identifier):
                # Terraform can take the object over only under a provider whose plugin has its type.
                wanted = (each.plugin_source for each in driver.resources if each.name in types)
                source = parse_provider_source(next((each for each in wanted if each in candidates), name))
                return used.get(source, source), types
    raise error("Import needs an address", f"No driver can tell from {quote(identifier)} what it is. {_WITH_ADDRESS}")


def _local_name(root: Module, source: ProviderSource) -> tuple[str, str]:
    """What the root module calls a provider, and the source that the new file must declare for it, if any."""
    for name, requirement in root.requirements.items():
        if requirement.source == source:
            return name, ""
    if source.type not in root.requirements and implied_source(source.type) == source:
        return source.type, ""
    # A module may have only one `required_providers` block.
    if any(each.declared for each in root.requirements.values()):
        entry = f"{source.type} = {{ source = {quote(short_name(source))} }}"
        raise error("Provider not declared", f"Add this to required_providers, and import again:\n\n  {entry}")
    return source.type, short_name(source)


def _free_resource(found: Found, taken: Collection[Resource]) -> Resource:
    stem = re.sub("[^a-z0-9]+", "_", found.name.lower()).strip("_")[:60] or "main"
    if stem[0].isdigit():
        stem = f"{found.type.rpartition('_')[2]}_{stem}"
    name = _first_free(stem, lambda each: Resource("managed", found.type, each) in taken)
    return Resource("managed", found.type, name)


def _first_free(stem: str, is_taken: Callable[[str], bool]) -> str:
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in names if not is_taken(name))


def _is_unusable(folder: str, stem: str) -> bool:
    """A name that ends in `_override` would make the file an override, and a .tofu file would hide it."""
    return stem.endswith("_override") or any(
        os.path.lexists(os.path.join(folder, stem + ending)) for ending in (".tf", ".tofu")
    )
