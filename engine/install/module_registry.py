"""The module registry protocol."""

from __future__ import annotations

import posixpath
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from engine.config.versions import parse_constraints
from engine.install.module_packages import source_in
from engine.install.module_sources import RegistrySource, RemoteSource
from engine.install.origins import valid_versions
from engine.install.web import NotFound, Web
from language.diagnostics import error
from language.registries import OPEN_REGISTRY


class _Release(Struct):
    version: str


class _Module(Struct):
    versions: list[_Release] | None = None


class _Modules(Struct):
    modules: list[_Module] | None = None


class _Download(Struct):
    location: str = ""


class ModuleRegistry:
    def __init__(self, web: Web) -> None:
        self._web = web
        # A configuration often calls one module many times.
        self._get = cache(web.get)

    def locate(self, source: RegistrySource, constraints: str) -> tuple[str, RemoteSource]:
        """The newest version that is allowed, and where it is."""
        host, package = source.host or OPEN_REGISTRY, source.package
        base = self._web.service(host, "modules.v1") + package
        try:
            modules = self._get(f"{base}/versions", host).decode(_Modules).modules or [_Module()]
        except NotFound:
            raise error("Module not found", f"{host} has no module {package}.") from None
        # The registry wants a version back as it spelled it.
        offered = {
            each: release.version for release in modules[0].versions or () for each in valid_versions([release.version])
        }
        version = max(filter(parse_constraints(constraints, for_provider=False).allows, offered), default=None)
        if version is None:
            newest = ", ".join(map(str, sorted(offered)[-5:])) or "none"
            detail = f"No version of {package} fits {constraints or 'a stable release'}. The newest: {newest}."
            raise error("Module version not found", detail)
        answer = self._get(f"{base}/{offered[version]}/download", host)
        is_json = answer.content.lstrip().startswith(b"{")
        remote = source_in(answer, answer.decode(_Download).location if is_json else "")
        return str(version), replace(remote, subfolder=posixpath.join(remote.subfolder, source.subfolder))
