"""The `source` of a module call: a local path, a registry address, or the address of a package."""

from __future__ import annotations

import posixpath
import re

from engine.config.model import ModuleCall
from engine.config.provider_blocks import version_constraint
from language.addresses import DEFAULT_REGISTRY
from language.diagnostics import error
from language.syntax.nodes import Expression, Literal

_WORD = r"[0-9A-Za-z](?:[-\w]{0,62}[0-9A-Za-z])?"
_REGISTRY = rf"(?:([-\w]+(?:\.[-\w]+)+(?::\d+)?)/)?({_WORD})/({_WORD})/([0-9a-z]{{1,64}})"
_GIT_HOSTS = ("github.com", "bitbucket.org")


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def split_subdir(source: str) -> tuple[str, str]:
    """A package's address with its query, and the folder inside it that follows `//`."""
    address, mark, query = source.partition("?")
    scheme = address.find("://")
    at = address.find("//", scheme + 3 if scheme >= 0 else 0)
    if at < 0:
        return source, ""
    subdir = posixpath.normpath(address[at + 2 :])
    return address[:at] + mark + query, "" if subdir == "." else subdir


def registry_source(source: str) -> tuple[str, str, str, str, str] | None:
    """The host ("" if none is written), namespace, name, system and subfolder of a registry address."""
    package, subdir = split_subdir(source)
    found = re.fullmatch(_REGISTRY, package)
    if found is None or (found[1] or "").lower() in _GIT_HOSTS:
        return None
    return (found[1] or "").lower(), found[2], found[3], found[4], subdir


def normalized_source(source: str) -> str:
    """A source with its shorthand spelled out, as the manifest of installed modules records it."""
    if is_local(source):
        path = posixpath.normpath(source.replace("\\", "/"))
        return f"{path}/" if path in (".", "..") else path if path.startswith("../") else f"./{path}"
    if parts := registry_source(source):
        return "/".join([parts[0] or DEFAULT_REGISTRY, *parts[1:4]]) + f"//{parts[4]}" * bool(parts[4])
    package, subdir = split_subdir(source)
    address, mark, query = package.partition("?")
    forced, _, address = address.rpartition("::") if re.match(r"\w+::", address) else ("", "", address)
    steps = address.split("/")
    if steps[0] in _GIT_HOSTS and len(steps) >= 3:
        subdir = "/".join(filter(None, [*steps[3:], subdir]))
        forced, address = forced or "git", f"https://{'/'.join(steps[:3]).removesuffix('.git')}.git"
    elif "://" not in address and (found := re.fullmatch(r"(git@[^:/]+):/?(.+)", address)):
        forced, address = forced or "git", f"ssh://{found[1]}/{found[2]}"
    elif address.startswith("/"):
        address = f"file://{address}"
    return f"{forced}::" * bool(forced) + address + f"//{subdir}" * bool(subdir) + mark + query


def check_source(call: ModuleCall, version: Expression | None) -> None:
    source = call.source
    in_registry = not is_local(source) and registry_source(source)
    if version and call.version:
        version_constraint(Literal(version.span, call.version))
        if not in_registry:
            detail = 'Only a module from a registry has a "version". For git, add ?ref=TAG to the source.'
            raise error("Invalid module source", detail, call.source_span)
    if is_local(source):
        return
    if split_subdir(source)[1].split("/")[0] in ("..", "") and split_subdir(source)[1]:
        raise error("Invalid module source", "The folder after // leads out of the package.", call.source_span)
    if not in_registry and not re.search(
        r"://|^\w+::|^[^/]+\.(?:amazonaws|googleapis)\.com/", normalized_source(source)
    ):
        detail = f'"{source}" is no registry address or URL. For a local folder, write "./{source}".'
        raise error("Invalid module source", detail, call.source_span)
