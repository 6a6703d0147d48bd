"""The provider block, and the variables and profiles around it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from language.diagnostics import Diagnostic, error, warning
from language.values.types import STRING
from providers.driver.checks import is_uuid, matching
from providers.driver.errors import missing_credentials
from providers.driver.fields import Data, optional
from providers.scaleway.ids import is_region, is_zone

_is_url = matching(r"https?://[^\s?#]*[^\s?#/]", 'a URL that does not end in "/"')

FIELDS = {
    "access_key": optional(STRING, "The API key's name. It is never sent."),
    "secret_key": optional(STRING, "The API key's secret.", sensitive=True, check=is_uuid),
    "project_id": optional(STRING, "The project of objects that name none.", check=is_uuid),
    "organization_id": optional(STRING, "The organization of a cluster, if no project is known.", check=is_uuid),
    "region": optional(STRING, "The region of objects that name none. Without it, `fr-par`.", check=is_region),
    "zone": optional(STRING, "The zone of objects that name none. Without it, `fr-par-1`.", check=is_zone),
    "api_url": optional(STRING, "The API's address. Without it, `https://api.scaleway.com`.", check=_is_url),
    "profile": optional(STRING, "A profile in Scaleway's `config.yaml`."),
}

# For each setting, its key in a profile and then its variables, strongest first.
_SOURCES = {
    "secret_key": ("secret_key", "SCW_SECRET_KEY", "SCW_TOKEN", "SCALEWAY_TOKEN", "SCALEWAY_ACCESS_KEY"),
    "project_id": ("default_project_id", "SCW_DEFAULT_PROJECT_ID"),
    "organization_id": (
        "default_organization_id",
        "SCW_DEFAULT_ORGANIZATION_ID",
        "SCW_ORGANIZATION",
        "SCALEWAY_ORGANIZATION",
    ),
    "region": ("default_region", "SCW_DEFAULT_REGION", "SCW_REGION", "SCALEWAY_REGION"),
    "zone": ("default_zone", "SCW_DEFAULT_ZONE"),
    "api_url": ("api_url", "SCW_API_URL"),
}
_OLD_REGIONS = {"par1": "fr-par", "ams1": "nl-ams"}
_SANDBOX_ACCOUNT = "11111111-1111-4111-8111-111111111111"


class Settings(Struct, frozen=True):
    secret_key: str
    project_id: str | None = None
    organization_id: str | None = None
    region: str = "fr-par"
    zone: str = "fr-par-1"
    api_url: str = "https://api.scaleway.com"


def sandbox_settings(config: Data) -> Settings:
    """Only the block has a say, and not about keys or addresses."""
    chosen = {name: config[name] for name in ("project_id", "region", "zone") if config[name]}
    return Settings(**{"secret_key": _SANDBOX_ACCOUNT, "project_id": _SANDBOX_ACCOUNT, **chosen})


def real_settings(config: Data) -> Settings:
    """Key by key: the variables, then the block, then the profile that it names, then the active profile."""
    path = _config_path()
    profile = _profile(path, config["profile"])
    chosen: dict[str, str] = {}
    for name, (key, *variables) in _SOURCES.items():
        offers = [(each, os.environ.get(each)) for each in variables]
        offers += [(name, config[name] or None), (f"{key} in {path}", profile.get(key))]
        for origin, value in offers:
            if value is not None:
                chosen[name] = _checked(name, origin, str(value))
                break
    if "secret_key" not in chosen:
        how = 'set SCW_SECRET_KEY and SCW_DEFAULT_PROJECT_ID, or make a profile with "scw init"'
        raise missing_credentials("Scaleway", how)
    return Settings(**chosen)


def overridden(config: Data) -> Iterator[Diagnostic]:
    """A stray variable can send a run to another account or address than the one that the block names."""
    for name, (_, *variables) in _SOURCES.items():
        variable = next((each for each in variables if each in os.environ), None)
        if variable and config[name] and config[name] != os.environ[variable]:
            detail = f'{variable} is set to something else, and wins over "{name}", as in Scaleway\'s own provider.'
            yield warning("Provider argument overridden", detail, path=(name,))


def _checked(name: str, origin: str, value: str) -> str:
    if name == "region":
        value = _OLD_REGIONS.get(value, value)
    check = FIELDS[name].check
    if check and (fault := check(value)):
        raise error("Invalid Scaleway setting", f"{origin} {fault}.")
    return value


def _config_path() -> str:
    if path := os.environ.get("SCW_CONFIG_PATH"):
        return path
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "scw")
    paths = [os.path.join(folder, name) for name in ("config.yaml", "config.yml")]
    return next(filter(os.path.exists, paths), paths[0])


def _profile(path: str, named: str | None) -> Data:
    if not os.path.exists(path):
        return {}
    top = _read(path)
    profiles: Data = {"default": {}} | {str(name): each for name, each in _mapping(top.get("profiles"), path).items()}
    active = os.environ.get("SCW_PROFILE") or str(top.get("active_profile") or "default")
    if active not in profiles:
        raise error("Unknown Scaleway profile", f'{path} has no profile "{active}".')
    layers = [top, _mapping(profiles[active], path)]
    if named and named in profiles:
        layers += [top, _mapping(profiles[named], path)]
    return {key: value for layer in layers for key, value in layer.items() if value not in (None, "")}


def _read(path: str) -> Data:
    import yaml

    try:
        with open(path, encoding="utf-8-sig") as file:
            return _mapping(yaml.safe_load(file), path)
    except OSError as cause:
        raise error("Unreadable Scaleway configuration", f"{path}: {cause.strerror}.") from cause
    except (yaml.YAMLError, UnicodeDecodeError) as cause:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(cause, "problem_mark", None)
        place = f" on line {mark.line + 1}" if mark else ""
        raise error("Invalid Scaleway configuration", f"{path} is not valid YAML in UTF-8{place}.") from None


def _mapping(node: Any, path: str) -> Data:
    if node and not isinstance(node, dict):
        raise error("Invalid Scaleway configuration", f"{path} has a list or text where keys and values belong.")
    return node or {}
