"""What the `source` of a module that isn't local stands for."""

from __future__ import annotations

import posixpath
import re

from msgspec import Struct

from engine.install.redaction import without_secrets
from language.addresses import DEFAULT_REGISTRY
from language.diagnostics import error
from language.registries import canonical_host

_NAME = r"[0-9A-Za-z](?:[0-9A-Za-z_-]{0,62}[0-9A-Za-z])?"
_REGISTRY = rf"(?:([\w-]+(?:\.[\w-]+)+(?::[0-9]+)?|localhost:[0-9]+)/)?({_NAME}/{_NAME}/[0-9a-z]{{1,64}})"
_GIT_HOSTS = ("github.com", "bitbucket.org")
_BUCKETS = r"[^/]*(?:amazonaws|googleapis)\.com/"


class RegistrySource(Struct, frozen=True):
    # Empty where the source names none.
    host: str
    # As NAMESPACE/NAME/SYSTEM.
    package: str
    subfolder: str = ""

    def __str__(self) -> str:
        return f"{self.host or DEFAULT_REGISTRY}/{self.package}" + (f"//{self.subfolder}" if self.subfolder else "")


class RemoteSource(Struct, frozen=True):
    # What stands before `::`, or "" where the URL's scheme decides.
    getter: str
    url: str
    subfolder: str = ""

    def __str__(self) -> str:
        url, mark, query = self.url.partition("?")
        getter = f"{self.getter}::" if self.getter else ""
        return getter + url + (f"//{self.subfolder}" if self.subfolder else "") + mark + query


def parse_source(text: str) -> RegistrySource | RemoteSource:
    """`str` of the result is the form that the references record in `modules.json`."""
    package, subfolder = _split(text)
    found = re.fullmatch(_REGISTRY, package)
    if found and (host := (found[1] or "").lower().removesuffix(":443")) not in _GIT_HOSTS:
        return RegistrySource(host, found[2], _checked(subfolder, text))
    return parse_remote(text)


def parse_remote(text: str) -> RemoteSource:
    package, subfolder = _split(text)
    forced = re.fullmatch(r"(\w+)::(.+)", package)
    getter, url = (forced[1], forced[2]) if forced else ("", package)
    path, mark, query = url.partition("?")
    parts = path.split("/")
    if parts[0] in _GIT_HOSTS and len(parts) >= 3:
        getter, subfolder = getter or "git", posixpath.join(*parts[3:], subfolder)
        url = f"https://{'/'.join(parts[:3]).removesuffix('.git')}.git{mark}{query}"
    elif (scp := re.fullmatch(r"([^@/:]+@)?([^@/:]+):(?!//)/?(.+)", url)) and (getter == "git" or scp[1] == "git@"):
        getter, url = "git", f"ssh://{scp[1] or ''}{scp[2]}/{scp[3]}"
    elif url.startswith("/"):
        url = f"file://{url}"
    elif re.match(_BUCKETS, url):
        getter, url = "s3" if "amazonaws" in parts[0] else "gcs", f"https://{url}"
    elif not re.match(r"[A-Za-z][\w+.-]*://", url):
        raise error(
            "Invalid module source",
            f'"{without_secrets(text)}" is not a registry address or a URL. A local folder starts with "./" or "../".',
        )
    return RemoteSource(getter, url, _checked(subfolder, text))


def is_same_source(written: str, recorded: str) -> bool:
    """Whether a call's source is the one in `modules.json`, whichever tool wrote that."""
    first, second = (str(parse_source(each)).partition("/") for each in (written, recorded))
    return (canonical_host(first[0]), first[2]) == (canonical_host(second[0]), second[2])


def _split(text: str) -> tuple[str, str]:
    """A source without its `//subfolder`, and that."""
    path, mark, query = text.partition("?")
    start = path.find("://") + 3 if "://" in path else 0
    package, _, subfolder = path[start:].partition("//")
    return path[:start] + package + mark + query, subfolder


def _checked(subfolder: str, text: str) -> str:
    subfolder = posixpath.normpath(subfolder.lstrip("/"))
    if subfolder.split("/")[0] == "..":
        raise error("Invalid module source", f'The folder in "{without_secrets(text)}" is outside its package.')
    return "" if subfolder == "." else subfolder
