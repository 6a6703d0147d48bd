"""The two public registries, which are one namespace under two names."""

from __future__ import annotations

from language.addresses import DEFAULT_REGISTRY, ProviderSource

# Where an address that names no host is downloaded from.
OPEN_REGISTRY = "registry.opentofu.org"
PUBLIC_REGISTRIES = (DEFAULT_REGISTRY, OPEN_REGISTRY)


def canonical_host(hostname: str) -> str:
    return DEFAULT_REGISTRY if hostname == OPEN_REGISTRY else hostname


def canonical(source: ProviderSource) -> ProviderSource:
    """Sources that mean the same provider have the same canonical form."""
    return at_host(source, DEFAULT_REGISTRY) if source.hostname == OPEN_REGISTRY else source


def at_host(source: ProviderSource, hostname: str) -> ProviderSource:
    return ProviderSource(hostname, source.namespace, source.type)


def spellings(source: ProviderSource) -> list[ProviderSource]:
    """A source, followed by its name in the other public registry."""
    twin = {DEFAULT_REGISTRY: OPEN_REGISTRY, OPEN_REGISTRY: DEFAULT_REGISTRY}.get(source.hostname)
    return [source, at_host(source, twin)] if twin else [source]


def short_name(source: ProviderSource) -> str:
    return str(canonical(source)).removeprefix(f"{DEFAULT_REGISTRY}/")
