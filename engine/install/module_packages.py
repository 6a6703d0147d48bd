"""Fetching the package that holds a module: a git repository, an archive, or a page that points to one."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
import shutil
from collections.abc import Callable
from html.parser import HTMLParser
from typing import TYPE_CHECKING
from urllib.parse import unquote

from engine.install import archives, git
from engine.install.module_sources import RemoteSource, parse_remote
from engine.install.progress import Progress
from engine.install.redaction import without_secrets
from language.diagnostics import error

if TYPE_CHECKING:
    from engine.install.web import Document, Web

MAX_REDIRECTIONS = 10
_CHECKSUMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


class Fetcher:
    """Keeps each package in `scratch`, so that one which several modules use is fetched once."""

    def __init__(self, scratch: str, web: Callable[[], Web], progress: Progress) -> None:
        self._scratch = scratch
        self._web = web
        self._progress = progress
        self._fetched: dict[tuple[str, str], tuple[str, str]] = {}
        self._count = 0

    def fetch(self, source: RemoteSource, redirections: int = 0) -> tuple[str, str]:
        """The package's folder, and the module's place in it."""
        key = source.getter, source.url
        if key not in self._fetched:
            self._fetched[key] = self._fetch(source, redirections)
        folder, within = self._fetched[key]
        return folder, posixpath.join(within, source.subfolder)

    def _fetch(self, source: RemoteSource, redirections: int) -> tuple[str, str]:
        self._count += 1
        folder = os.path.join(self._scratch, str(self._count))
        getter = source.getter or source.url.partition("://")[0].lower()
        url, format_, checksum = _archive_options(source.url)
        name = without_secrets(url)
        if getter == "git":
            with self._progress.downloading(name):
                git.clone(source.url, folder, self._scratch)
        elif getter == "file":
            path = unquote(url.removeprefix("file://").partition("?")[0])
            if format_:
                _unpack(path, format_, checksum, folder, name)
            else:
                # As in Terraform, a folder is linked, so later edits to it take effect.
                os.symlink(path, folder)
        elif getter not in ("http", "https"):
            detail = f'"{getter}" sources are not supported. Use a registry, git, or an archive over HTTP.'
            raise error("Unsupported module source", detail)
        elif format_:
            with self._progress.downloading(name) as advance:
                self._web().download(url, f"{folder}.archive", advance)
            _unpack(f"{folder}.archive", format_, checksum, folder, name)
        elif redirections == MAX_REDIRECTIONS:
            raise error("Cannot fetch the module", f"{name} was reached after {MAX_REDIRECTIONS} redirections.")
        else:
            page = self._web().get(url + ("&" if "?" in url else "?") + "terraform-get=1")
            return self.fetch(source_in(page, _MetaReader().location(page)), redirections + 1)
        return folder, ""


def source_in(answer: Document, location: str) -> RemoteSource:
    """Where a server says that a package is: at `location`, or else in its X-Terraform-Get header."""
    location = location or answer.headers.get("X-Terraform-Get", "")
    if not location:
        detail = f"{without_secrets(answer.url)} doesn't say where it is. If this is an archive, add ?archive=zip."
        raise error("Cannot fetch the module", detail)
    if location.startswith(("/", "./", "../")):
        # Resolving a URL would merge the two slashes that mark a subfolder.
        start, *rest = re.split(r"(?<=.)(?=//)", location, maxsplit=1)
        location = answer.link(start) + "".join(rest)
    source = parse_remote(location)
    if source.getter != "git" and source.url.lower().startswith("file:"):
        raise error("Cannot fetch the module", f"{without_secrets(answer.url)} points to a file on this machine.")
    return source


def copy_package(package: str, folder: str) -> None:
    if os.path.islink(package):
        os.symlink(os.readlink(package), folder)
    else:
        shutil.copytree(package, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))


def _archive_options(url: str) -> tuple[str, str, str]:
    """A URL without `archive` and `checksum`, the format of its archive if it is one, and its checksum."""
    path, _, query = url.partition("?")
    pairs = query.split("&") if query else []
    options = {name: unquote(value) for name, _, value in (pair.partition("=") for pair in pairs)}
    rest = "&".join(pair for pair in pairs if pair.partition("=")[0] not in ("archive", "checksum"))
    format_ = options.get("archive") or next((each for each in archives.FORMATS if path.endswith(f".{each}")), "")
    if format_ not in ("", "false", *archives.FORMATS):
        raise error("Unsupported archive", f'"{format_}" is not one of {", ".join(archives.FORMATS)}.')
    format_ = "" if format_ == "false" else format_
    if options.get("checksum") and not format_:
        raise error("Invalid module source", "Only an archive can have a checksum.")
    return f"{path}?{rest}" if rest else path, format_, options.get("checksum", "")


def _unpack(path: str, format_: str, checksum: str, folder: str, name: str) -> None:
    if checksum:
        kind, _, expected = checksum.lower().rpartition(":")
        if len(expected) not in _CHECKSUMS or kind not in ("", _CHECKSUMS[len(expected)]):
            raise error("Invalid module source", "A checksum is md5:, sha1:, sha256: or sha512:, then hex digits.")
        with open(path, "rb") as file:
            if (actual := hashlib.file_digest(file, _CHECKSUMS[len(expected)]).hexdigest()) != expected:
                raise error("Checksum mismatch", f"{name} has the checksum {actual}, not {expected}.")
    archives.unpack(path, format_, folder, name)


class _MetaReader(HTMLParser):
    _location = ""

    def location(self, page: Document) -> str:
        if "X-Terraform-Get" not in page.headers:
            self.feed(page.content.decode(errors="replace"))
        return self._location

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "meta" and dict(attrs).get("name") in ("terraform-get", "tofu-get"):
            self._location = self._location or dict(attrs).get("content") or ""
