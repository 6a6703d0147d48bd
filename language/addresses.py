"""Addresses of modules, resources and providers. `str` of each is Terraform's spelling."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

from language.values.strings import quote

Key: TypeAlias = int | str | None
Mode: TypeAlias = Literal["managed", "data", "ephemeral"]
# The names of the calls that lead to a module, as the configuration knows it.
ModulePath: TypeAlias = tuple[str, ...]
# The same with each call's instance key: one instance of a module.
ModuleAddress: TypeAlias = tuple[tuple[str, Key], ...]

DEFAULT_REGISTRY = "registry.terraform.io"
# How many steps after each of these roots it takes to name a resource.
RESOURCE_PREFIXES = {"data": 2, "ephemeral": 2, "resource": 2}


def key_text(key: Key) -> str:
    if key is None:
        return ""
    return f"[{quote(key)}]" if isinstance(key, str) else f"[{key}]"


def key_order(key: Key) -> tuple[int, int | str]:
    if key is None:
        return 0, 0
    return (2 if isinstance(key, str) else 1), key


def module_text(module: ModuleAddress) -> str:
    return ".".join([f"module.{name}{key_text(key)}" for name, key in module])


def path_text(path: ModulePath) -> str:
    return ".".join([f"module.{name}" for name in path])


def path_of(module: ModuleAddress) -> ModulePath:
    return tuple([name for name, _ in module])


def shared_depth(first: ModulePath, second: ModulePath) -> int:
    """How many calls two paths have in common. Objects depend on each other only within one instance of those."""
    depth = 0
    while depth < len(first) and depth < len(second) and first[depth] == second[depth]:
        depth += 1
    return depth


def within(module: str, local: str) -> str:
    """The address `local`, as seen from the root."""
    return f"{module}.{local}" if module else local


class Resource(Struct, frozen=True, order=True, cache_hash=True, gc=False):
    """A resource, as seen from inside its module."""

    mode: Mode
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type}.{self.name}" if self.mode == "managed" else f"{self.mode}.{self.type}.{self.name}"


class ConfigAddress(Struct, frozen=True, order=True, cache_hash=True, gc=False):
    """A resource block, standing for its instances in every instance of its module."""

    path: ModulePath
    resource: Resource

    def containers(self) -> Iterator[Target]:
        """Every target without keys that stands for this block, from the widest."""
        module = tuple([(name, None) for name in self.path])
        for depth in range(len(module)):
            yield Target(module[: depth + 1])
        yield Target(module, self.resource)

    def __str__(self) -> str:
        return within(path_text(self.path), str(self.resource))


class InstanceAddress(Struct, frozen=True, cache_hash=True, gc=False):
    """One object. `deposed` names an old object that a replacement has yet to destroy; `str` leaves it out."""

    module: ModuleAddress
    resource: Resource
    key: Key = None
    deposed: str = ""

    @property
    def config(self) -> ConfigAddress:
        return ConfigAddress(path_of(self.module), self.resource)

    @property
    def target(self) -> Target:
        return Target(self.module, self.resource, self.key)

    @property
    def label(self) -> str:
        """For people, who must be able to tell a deposed object from the current one."""
        return f"{self} (deposed object {self.deposed})" if self.deposed else str(self)

    @property
    def current(self) -> InstanceAddress:
        return InstanceAddress(self.module, self.resource, self.key) if self.deposed else self

    def containers(self) -> Iterator[tuple[Target, bool]]:
        """Every target that contains this, from the narrowest, and whether it is taken to stand for every key."""
        module = self.module
        yield Target(module, self.resource, self.key), False
        yield Target(module, self.resource), True
        for depth in range(len(module), 0, -1):
            yield Target(module[:depth]), False
            yield Target((*module[: depth - 1], (module[depth - 1][0], None))), True

    def sort_key(self) -> tuple[object, ...]:
        """Terraform's order: shallower modules first, and data sources before resources."""
        module = [(name, key_order(key)) for name, key in self.module]
        return len(module), module, self.resource, key_order(self.key), self.deposed

    def __str__(self) -> str:
        local = f"{self.resource}{key_text(self.key)}"
        return f"{module_text(self.module)}.{local}" if self.module else local


class Target(Struct, frozen=True):
    """An address as users write it: a module, a resource or an instance. A last key left out means every key."""

    module: ModuleAddress
    resource: Resource | None = None
    key: Key = None

    @property
    def keyless(self) -> Target:
        return Target(tuple([(name, None) for name, _ in self.module]), self.resource)

    def contains(self, address: InstanceAddress) -> bool:
        return any(self == each for each, _ in address.containers())

    def __str__(self) -> str:
        module = module_text(self.module)
        return within(module, f"{self.resource}{key_text(self.key)}") if self.resource else module


def matcher(targets: Iterable[Target]) -> Callable[[InstanceAddress], bool]:
    """Whether any of the targets contains an address, in a time that doesn't depend on their number."""
    wanted = set(targets)
    return lambda address: bool(wanted) and any(each in wanted for each, _ in address.containers())


class ProviderSource(Struct, frozen=True, order=True, cache_hash=True, gc=False):
    """A source that names no host gets DEFAULT_REGISTRY, the one name that both references read in a state."""

    hostname: str
    namespace: str
    type: str

    def __str__(self) -> str:
        return f"{self.hostname}/{self.namespace}/{self.type}"


BUILTIN_PROVIDER = ProviderSource("terraform.io", "builtin", "terraform")


class ProviderAddress(Struct, frozen=True, cache_hash=True, gc=False):
    """One configuration of a provider. `key` is its instance, where the block has `for_each`."""

    source: ProviderSource
    path: ModulePath = ()
    alias: str = ""
    key: Key = None

    @property
    def block(self) -> ProviderAddress:
        """The provider block that this is an instance of."""
        return self if self.key is None else ProviderAddress(self.source, self.path, self.alias)

    def __str__(self) -> str:
        alias = f".{self.alias}" if self.alias else ""
        return within(path_text(self.path), f'provider["{self.source}"]{alias}{key_text(self.key)}')
