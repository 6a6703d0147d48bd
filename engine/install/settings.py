"""The CLI configuration file: where providers come from, and the credentials for registries."""

from __future__ import annotations

import os
from contextlib import suppress

from msgspec import Struct, field

from engine.install import hcl1
from engine.install.hcl1 import Body, Item, invalid
from language.address_parsing import parse_provider_source
from language.addresses import DEFAULT_REGISTRY, ProviderSource
from language.diagnostics import EngineError, suggest
from language.registries import canonical, canonical_host
from language.syntax.files import read_source

# The argument that says where each method looks.
_METHODS = {"direct": "", "filesystem_mirror": "path", "network_mirror": "url", "oci_mirror": "repository_template"}
_IGNORED_ARGUMENTS = ("download_retry_count", "trust_all_hashes")


class Method(Struct, frozen=True):
    """One block of `provider_installation`. A pattern is a host, a namespace and a type, each perhaps `*`."""

    kind: str
    location: str = ""
    include: tuple[tuple[str, ...], ...] = ()
    exclude: tuple[tuple[str, ...], ...] = ()

    def covers(self, source: ProviderSource) -> bool:
        parts = canonical_host(source.hostname), source.namespace, source.type

        def matches(pattern: tuple[str, ...]) -> bool:
            return all(wanted in ("*", part) for wanted, part in zip(pattern, parts, strict=True))

        return (not self.include or any(map(matches, self.include))) and not any(map(matches, self.exclude))


class Settings(Struct):
    # None where there is no `provider_installation` block.
    methods: list[Method] | None = None
    # By canonical source.
    dev_overrides: dict[ProviderSource, str] = field(default_factory=dict)
    cache_folder: str = ""
    trust_cache: bool = False
    tokens: dict[str, str] = field(default_factory=dict)
    # A credentials helper's name and arguments.
    helper: list[str] = field(default_factory=list)
    # From `host` blocks: the URL of each service, in place of the host's discovery document.
    services: dict[str, dict[str, str]] = field(default_factory=dict)


def load_settings() -> Settings:
    settings = Settings()
    for path in _files():
        for item in hcl1.parse(read_source(path, path)).items:
            _take(settings, item)
    settings.cache_folder = os.environ.get("TF_PLUGIN_CACHE_DIR") or settings.cache_folder
    settings.trust_cache |= os.environ.get("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "") not in ("", "0")
    return settings


def plugin_folders(root: str) -> list[str]:
    """The folders that are mirrors when no `provider_installation` block says otherwise, if they exist."""
    home = os.path.expanduser("~")
    shared = [os.environ.get("XDG_DATA_HOME") or f"{home}/.local/share"]
    shared += (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    folders = [f"{root}/terraform.d/plugins", f"{home}/.terraform.d/plugins"]
    folders += [f"{each}/{tool}/plugins" for each in shared for tool in ("terraform", "opentofu")]
    folders += [f"{each}/Library/Application Support/io.terraform/plugins" for each in (home, "")]
    return [each for each in folders if os.path.isdir(each)]


def host_key(hostname: str) -> str:
    """A host as it is compared: in lower case and Punycode, without the default port."""
    name, colon, port = hostname.lower().removesuffix(":443").partition(":")
    with suppress(UnicodeError):
        name = name if name.isascii() else name.encode("idna").decode()
    return name + colon + port


def chosen_file() -> str:
    return os.environ.get("TF_CLI_CONFIG_FILE") or os.environ.get("TERRAFORM_CONFIG", "")


def _files() -> list[str]:
    if chosen := chosen_file():
        return [chosen] if os.path.exists(chosen) else []
    home = os.path.expanduser("~")
    xdg = os.path.join(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "opentofu")
    files = [each for each in (f"{home}/.tofurc", f"{home}/.terraformrc", f"{xdg}/tofurc") if os.path.exists(each)][:1]
    for folder in f"{home}/.terraform.d", xdg:
        with suppress(OSError):
            files += [
                f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith((".tfrc", ".tfrc.json"))
            ]
    return files


def _take(settings: Settings, item: Item) -> None:
    """Settings that aren't listed here concern other tools."""
    match item.name:
        case "plugin_cache_dir":
            settings.cache_folder = os.path.expandvars(_text(item))
        case "plugin_cache_may_break_dependency_lock_file":
            settings.trust_cache = _text(item) == "true"
        case "credentials":
            for host in _items(item):
                settings.tokens |= {host_key(host.name): _text(each) for each in _items(host) if each.name == "token"}
        case "credentials_helper":
            for helper in _items(item):
                settings.helper = [helper.name, *(word for each in _items(helper) for word in _texts(each))]
        case "host":
            for host in _items(item):
                listed = [each for services in _items(host) for each in _items(services)]
                urls = {each.name: each.value for each in listed if isinstance(each.value, str)}
                settings.services[host_key(host.name)] = urls
        case "provider_installation":
            if settings.methods is not None:
                raise invalid(item.place, "there may be only one provider_installation block")
            blocks = _items(item)
            settings.methods = [_method(each) for each in blocks if each.name != "dev_overrides"]
            overrides = [each for block in blocks if block.name == "dev_overrides" for each in _items(block)]
            settings.dev_overrides = {_source(each): _text(each) for each in overrides}


def _method(item: Item) -> Method:
    if item.name not in _METHODS:
        hint = suggest(item.name, [*_METHODS, "dev_overrides"]).removesuffix("?")
        raise invalid(item.place, f'"{item.name}" is not an installation method{"." + hint if hint else ""}')
    location = _METHODS[item.name]
    arguments = {each.name: each for each in _items(item)}
    for name, argument in arguments.items():
        if name not in (location, "include", "exclude", *_IGNORED_ARGUMENTS):
            raise invalid(argument.place, f'{item.name} has no argument "{name}"')
    if location and location not in arguments:
        raise invalid(item.place, f'{item.name} needs the argument "{location}"')
    include, exclude = (_patterns(arguments[name]) if name in arguments else () for name in ("include", "exclude"))
    return Method(item.name, _text(arguments[location]) if location else "", include, exclude)


def _patterns(item: Item) -> tuple[tuple[str, ...], ...]:
    patterns = []
    for text in _texts(item):
        *host, namespace, type_ = parts = ["", *text.lower().split("/")]
        if len(parts) not in (3, 4) or not all(parts[1:]):
            raise invalid(item.place, f'the pattern "{text}" is not like NAMESPACE/TYPE or HOST/NAMESPACE/TYPE')
        patterns.append((canonical_host(host[-1].removesuffix(":443") or DEFAULT_REGISTRY), namespace, type_))
    return tuple(patterns)


def _source(item: Item) -> ProviderSource:
    try:
        return canonical(parse_provider_source(item.name))
    except EngineError:
        raise invalid(item.place, f'"{item.name}" is not a provider source') from None


def _text(item: Item) -> str:
    if not isinstance(item.value, str):
        raise invalid(item.place, f'"{item.name}" must be a string')
    return item.value


def _texts(item: Item) -> list[str]:
    if not isinstance(item.value, list):
        raise invalid(item.place, f'"{item.name}" must be a list of strings')
    return [_text(Item(item.name, each, item.place)) for each in item.value]


def _items(item: Item) -> list[Item]:
    """JSON may give a block as a list of objects."""
    bodies = item.value if isinstance(item.value, list) else [item.value]
    if not all(isinstance(body, Body) for body in bodies):
        raise invalid(item.place, f'"{item.name}" must be a block')
    return [each for body in bodies if isinstance(body, Body) for each in body.items]
