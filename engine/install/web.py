"""Requests to registries, mirrors and archives."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from io import BytesIO
from threading import Lock
from typing import IO, TypeVar
from urllib.parse import urljoin

import httpx
import msgspec

from engine.install.credentials import token_for
from engine.install.progress import Advance
from engine.install.redaction import without_secrets
from engine.install.settings import Settings, host_key
from language.diagnostics import EngineError, error
from state.files import reporting

T = TypeVar("T")
MAX_DOCUMENT_BYTES = 64 << 20
MAX_DOWNLOAD_BYTES = 4 << 30
_PAUSES = (0.2, 1.0)
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class NotFound(EngineError):
    pass


class Document(msgspec.Struct):
    # After any redirects, so that relative links resolve against it.
    url: str
    headers: httpx.Headers
    content: bytes

    def decode(self, type_: type[T]) -> T:
        try:
            return msgspec.json.decode(self.content, type=type_)
        except (msgspec.DecodeError, RecursionError) as failure:
            raise error("Invalid answer from a registry", f"{without_secrets(self.url)}: {failure}.") from None

    def link(self, target: str) -> str:
        try:
            return urljoin(self.url, target)
        except ValueError:
            raise error("Invalid answer from a registry", f"{without_secrets(self.url)} has an invalid link.") from None


class Web:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        trusted = httpx.create_ssl_context()
        trusted.load_default_certs()
        self._client = httpx.Client(
            verify=trusted,
            follow_redirects=True,
            timeout=httpx.Timeout(60, connect=15),
            headers={"User-Agent": "engine"},
            event_hooks={"response": [_refuse_downgrade]},
        )
        self._services = dict(settings.services)
        self._tokens: dict[str, str] = {}
        self._discovering, self._authenticating = Lock(), Lock()

    def close(self) -> None:
        self._client.close()

    def service(self, host: str, name: str) -> str:
        """The base URL of one of a host's services, such as `providers.v1`."""
        key = host_key(host)
        with self._discovering:
            if key not in self._services:
                found = self.get(f"https://{key}/.well-known/terraform.json", host)
                listed = found.decode(dict[str, object])
                self._services[key] = {each: found.link(url) for each, url in listed.items() if isinstance(url, str)}
        if name not in self._services[key]:
            raise error("Not a registry", f"{host} doesn't offer the service {name}.")
        return urljoin(f"https://{key}/", self._services[key][name]).removesuffix("/") + "/"

    def get(self, url: str, host: str = "") -> Document:
        """`host` names whose token to send."""
        content = BytesIO()
        response = self._fetch(url, host, content, MAX_DOCUMENT_BYTES, None)
        return Document(str(response.url), response.headers, content.getvalue())

    def download(self, url: str, path: str, advance: Advance) -> None:
        """No token goes with it: packages are often on somebody else's host."""
        with reporting("write", path), open(path, "wb") as file:
            self._fetch(url, "", file, MAX_DOWNLOAD_BYTES, advance)

    def _fetch(self, url: str, host: str, file: IO[bytes], limit: int, advance: Advance | None) -> httpx.Response:
        def attempt() -> httpx.Response:
            file.seek(0)
            file.truncate()
            request = self._client.build_request("GET", url, headers={"Accept-Encoding": "identity"} if advance else {})
            with closing(self._client.send(request, stream=True, auth=self._authority(request.url, host))) as response:
                response.raise_for_status()
                size = response.headers.get("Content-Length", "")
                # An archive is kept as it was sent, even by a server that calls its compression an encoding.
                for chunk in response.iter_raw() if advance else response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > limit:
                        raise error("Download too large", f"{without_secrets(url)} is over {limit >> 20} MiB.")
                    if advance:
                        advance(file.tell(), int(size) if size.isdecimal() else None)
            return response

        try:
            return _with_retries(attempt)
        except httpx.HTTPStatusError as failure:
            raise _refusal(url, host, failure.response) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as failure:
            raise error("Download failed", f"{without_secrets(url)}: {failure or type(failure).__name__}") from None

    def _authority(self, url: httpx.URL, host: str) -> Callable[[httpx.Request], httpx.Request] | httpx.Auth | None:
        """A token never crosses a network in the clear. Without one, the URL's own password or `.netrc` is used."""
        if host and (url.scheme == "https" or url.host in ("localhost", "127.0.0.1", "::1")):
            with self._authenticating:
                if host not in self._tokens:
                    self._tokens[host] = token_for(host, self._settings)
            if token := self._tokens[host]:
                return lambda request: _with_token(request, token)
        if url.userinfo:
            return httpx.BasicAuth(url.username, url.password)
        from netrc import NetrcParseError

        with suppress(OSError, NetrcParseError):
            return httpx.NetRCAuth(os.environ.get("NETRC"))
        return None


def _with_token(request: httpx.Request, token: str) -> httpx.Request:
    request.headers["Authorization"] = f"Bearer {token}"
    return request


def _with_retries(attempt: Callable[[], T]) -> T:
    for pause in _PAUSES:
        try:
            return attempt()
        except httpx.HTTPStatusError as failure:
            if failure.response.status_code not in _PASSING_STATUSES:
                raise
        except (httpx.ReadError, httpx.ReadTimeout, httpx.RemoteProtocolError):
            pass
        time.sleep(pause)
    return attempt()


def _refuse_downgrade(response: httpx.Response) -> None:
    target = response.headers.get("Location", "") if response.is_redirect else ""
    if response.url.scheme == "https" and target.lower().startswith("http:"):
        raise error("Insecure redirect", f"{without_secrets(str(response.url))} redirects to plain HTTP.")


def _refusal(url: str, host: str, response: httpx.Response) -> EngineError:
    detail = f"{without_secrets(url)} answered {response.status_code} {response.reason_phrase}."
    if host and response.status_code in (401, 403):
        variable = "TF_TOKEN_" + host_key(host).replace("-", "__").replace(".", "_")
        detail += f' Check the token in {variable}, or in a credentials "{host}" block of the CLI configuration.'
    failure = error("Download failed", detail)
    return NotFound(*failure.diagnostics) if response.status_code == 404 else failure
