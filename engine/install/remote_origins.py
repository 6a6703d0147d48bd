"""The provider registry protocol, and the network mirror protocol."""

from __future__ import annotations

import os
from urllib.parse import quote

from msgspec import Struct, field

from engine.config.versions import Version
from engine.install.origins import Origin, Package, valid_versions
from engine.install.redaction import without_secrets
from engine.install.settings import host_key
from engine.install.signatures import signer
from engine.install.web import NotFound, Web
from language.addresses import ProviderSource
from language.diagnostics import EngineError, error
from language.registries import OPEN_REGISTRY, short_name


class _Release(Struct):
    version: str
    protocols: list[str] | None = None


class _Releases(Struct):
    versions: list[_Release] | None = None


class _Key(Struct):
    ascii_armor: str


class _Keys(Struct):
    gpg_public_keys: list[_Key] | None = None


class _Download(Struct):
    filename: str
    download_url: str
    shasum: str
    shasums_url: str
    shasums_signature_url: str = ""
    signing_keys: _Keys | None = None


class Registry(Origin):
    """Each provider's own registry."""

    def __init__(self, web: Web) -> None:
        self._web = web

    def describe(self, source: ProviderSource) -> str:
        return source.hostname

    def versions(self, source: ProviderSource) -> set[Version]:
        try:
            releases = self._web.get(f"{self._base(source)}/versions", source.hostname).decode(_Releases).versions
        except NotFound:
            return set()
        return valid_versions(each.version for each in releases or () if _can_run(each))

    def package(self, source: ProviderSource, version: Version, platform: str) -> Package | None:
        url = f"{self._base(source)}/{version}/download/{platform.replace('_', '/')}"
        try:
            answer = self._web.get(url, source.hostname)
        except NotFound:
            return None
        download = answer.decode(_Download)
        listing = self._web.get(answer.link(download.shasums_url)).content
        lines = [line.split() for line in listing.decode(errors="replace").splitlines()]
        sums = {words[1].removeprefix("*"): words[0].lower() for words in lines if len(words) == 2}
        name = f"{short_name(source)} {version}"
        if sums.get(download.filename) != download.shasum.lower():
            raise _untrusted(name, "The registry's checksum for it is not the one in its publisher's list.")
        keys = [each.ascii_armor for each in (download.signing_keys or _Keys()).gpg_public_keys or ()]
        if keys:
            signature = self._web.get(answer.link(download.shasums_signature_url)).content
            if not (key_id := signer(listing, signature, keys)):
                raise _untrusted(name, "Its list of checksums is not signed by any key that the registry gives.")
            trust = f"signed, key ID {key_id}"
        elif source.hostname == OPEN_REGISTRY and os.environ.get("OPENTOFU_ENFORCE_GPG_VALIDATION") != "true":
            # That registry lists providers whose publishers have given it no key, and computes their checksums itself.
            trust = "unsigned: the registry has no key for it"
        else:
            raise _untrusted(name, "The registry gives no key to check its signature with.")
        vouched = frozenset(f"zh:{each}" for each in sums.values())
        expected = frozenset([f"zh:{sums[download.filename]}"])
        return Package(answer.link(download.download_url), True, expected, vouched, trust)

    def _base(self, source: ProviderSource) -> str:
        return self._web.service(source.hostname, "providers.v1") + quote(f"{source.namespace}/{source.type}")


class _Index(Struct):
    versions: dict[str, object] = field(default_factory=dict)


class _Archive(Struct):
    url: str
    hashes: list[str] | None = None


class _Archives(Struct):
    archives: dict[str, _Archive] = field(default_factory=dict)


class NetworkMirror(Origin):
    def __init__(self, web: Web, url: str) -> None:
        if not url.startswith("https://"):
            raise error("Invalid network mirror", f'Its URL must start with https://, unlike "{without_secrets(url)}".')
        self._web = web
        self._url = url.removesuffix("/")
        self._host = url.split("/")[2].rpartition("@")[2]

    def describe(self, source: ProviderSource) -> str:
        return without_secrets(self._url)

    def versions(self, source: ProviderSource) -> set[Version]:
        try:
            return valid_versions(self._web.get(f"{self._base(source)}/index.json", self._host).decode(_Index).versions)
        except NotFound:
            return set()

    def package(self, source: ProviderSource, version: Version, platform: str) -> Package | None:
        try:
            answer = self._web.get(f"{self._base(source)}/{version}.json", self._host)
        except NotFound:
            return None
        if archive := answer.decode(_Archives).archives.get(platform):
            trust = "checksum verified" if archive.hashes else "unauthenticated"
            return Package(answer.link(archive.url), True, frozenset(archive.hashes or ()), trust=trust)
        return None

    def _base(self, source: ProviderSource) -> str:
        return f"{self._url}/{host_key(source.hostname)}/{quote(f'{source.namespace}/{source.type}')}"


def _can_run(release: _Release) -> bool:
    return not release.protocols or any(each.partition(".")[0] in ("5", "6") for each in release.protocols)


def _untrusted(name: str, detail: str) -> EngineError:
    return error("Untrusted provider package", f"{name} was not installed. {detail}")
