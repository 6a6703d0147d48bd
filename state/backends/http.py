"""State behind a URL."""

from __future__ import annotations

import os
import ssl
import tempfile
from base64 import b64encode
from collections.abc import Mapping
from hashlib import md5
from typing import ClassVar

import httpx
from msgspec import DecodeError, Struct, json

from language.diagnostics import error
from state import files
from state.backends.arguments import Arguments
from state.backends.cells import Cell, Conflict, Contents
from state.backends.heartbeat import process_is_gone, warn_of_takeover, with_heartbeat
from state.backends.remote import Lock, RemoteStorage, local_place
from state.backends.web import Web
from state.errors import BackendError
from state.locks import LockHeld, LockInfo, parse_lock
from state.storage import DEFAULT_WORKSPACE, Backend, Storage, Warn

_TAKEN = (409, 423)
_DONE = (200, 201, 204)


class Settings(Arguments):
    address: str | None = None
    update_method: str | None = None
    lock_address: str | None = None
    lock_method: str | None = None
    unlock_address: str | None = None
    unlock_method: str | None = None
    username: str | None = None
    password: str | None = None
    retry_max: int | None = None
    retry_wait_min: int | None = None
    retry_wait_max: int | None = None
    client_certificate_pem: str | None = None
    client_private_key_pem: str | None = None
    client_ca_certificate_pem: str | None = None
    skip_cert_verification: bool | None = None
    headers: dict[str, str] | None = None

    ENVIRONMENT: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    REQUIRED = ("address",)
    OPENTOFU_ONLY = ("headers",)


Settings.ENVIRONMENT = {
    name: (f"TF_HTTP_{name.upper()}",)
    for name in Settings.__struct_fields__
    if name not in ("skip_cert_verification", "headers")
}


def open_backend(settings: Settings, folder: str, local_folder: str) -> Backend:
    return HttpBackend(settings, local_folder)


class HttpBackend(Backend):
    has_workspaces = False

    def __init__(self, settings: Settings, local_folder: str) -> None:
        self._settings = settings
        self._local_folder = local_folder
        self._address = _url(settings.address, "address")
        self._place = str(self._address.copy_with(userinfo=b"", query=None))
        for name, value in (settings.headers or {}).items():
            if not (name + value).isascii() or not (name + value).isprintable():
                raise error("Invalid backend argument", f'The header "{name}" must be ASCII.', path=("headers",))
        self._web = Web(
            self._place,
            2 if settings.retry_max is None else settings.retry_max,
            max(1 if settings.retry_wait_min is None else settings.retry_wait_min, 0),
            max(30 if settings.retry_wait_max is None else settings.retry_wait_max, 0),
            auth=(settings.username, settings.password or "") if settings.username else None,
            headers=settings.headers,
            verify=_tls(settings),
        )

    def storage(self, workspace: str) -> Storage:
        if workspace != DEFAULT_WORKSPACE:
            raise error("No workspaces here", f'The "http" backend holds one state, so there is no "{workspace}".')
        # The query may be all that tells two states apart.
        local_folder = local_place(self._local_folder, str(self._address.copy_with(userinfo=b"")))
        lock = _HttpLock(self._web, self._settings, self._place, os.path.join(local_folder, "lock"))
        cell = _HttpState(self._web, self._address, self._settings.update_method or "POST", lock)
        locks = [lock] if self._settings.lock_address else []
        return RemoteStorage(self._place, cell, locks, None, local_folder, self._web.close)

    def workspaces(self) -> list[str]:
        return []


def _url(text: str | None, name: str) -> httpx.URL:
    try:
        url = httpx.URL(text or "")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise error("Invalid backend argument", f'"{name}" must be an http or https URL.', path=(name,))
    return url


def _tls(settings: Settings) -> ssl.SSLContext:
    if bool(settings.client_certificate_pem) != bool(settings.client_private_key_pem):
        raise error("Missing backend argument", '"client_certificate_pem" and "client_private_key_pem" go together.')
    try:
        context = ssl.create_default_context(cadata=settings.client_ca_certificate_pem or None)
        if settings.client_certificate_pem:
            # The ssl module only loads keys from a file.
            with tempfile.NamedTemporaryFile("w") as file:
                file.write(f"{settings.client_certificate_pem}\n{settings.client_private_key_pem}\n")
                file.flush()
                context.load_cert_chain(file.name, password="")
    except (OSError, TypeError) as problem:
        raise error("Invalid backend argument", f"A client_*_pem argument can't be loaded: {problem}.") from None
    if settings.skip_cert_verification:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _headers(body: bytes) -> dict[str, str]:
    digest = b64encode(md5(body, usedforsecurity=False).digest()).decode()
    return {"Content-Type": "application/json", "Content-MD5": digest}


class _Stamp(Struct):
    lineage: str = ""
    serial: int = 0


def _version(data: bytes) -> str:
    """A server may store the JSON its own way, so bytes can't tell whether the state has changed."""
    try:
        return str(json.decode(data, type=_Stamp))
    except (DecodeError, ValueError):
        return "damaged"


class _HttpState(Cell):
    """The protocol has no conditional write. A look just before, and the lock's id in the request, stand in for one."""

    def __init__(self, web: Web, address: httpx.URL, method: str, lock: _HttpLock) -> None:
        self._web = web
        self._address = address
        self._method = method
        self._lock = lock

    def get(self) -> Contents | None:
        reply = self._web.send("GET", self._address, (200, 204, 404))
        return Contents(reply.content, _version(reply.content)) if reply.status_code == 200 else None

    def put(self, data: bytes, version: str) -> str:
        found = self.get()
        if (found.version if found else "") != version:
            raise Conflict
        if self._web.send(self._method, self._url(), _DONE + _TAKEN, content=data, headers=_headers(data)).is_error:
            raise Conflict
        return _version(data)

    def delete(self) -> None:
        self._web.send("DELETE", self._url(), _DONE)

    def _url(self) -> httpx.URL:
        return self._address.copy_set_param("ID", self._lock.held.id) if self._lock.held else self._address


class _HttpLock(Lock):
    """The protocol has no heartbeat, so only a lock that was taken from this very folder is known to be dead."""

    def __init__(self, web: Web, settings: Settings, place: str, note_path: str) -> None:
        self._web = web
        self._settings = settings
        self._place = place
        self._note_path = note_path
        self.held: LockInfo | None = None

    def acquire(self, info: LockInfo, warn: Warn) -> None:
        # Noted before it is asked for, since we may die before the reply.
        files.write(note := f"{self._note_path}-{info.id}", json.encode(with_heartbeat(info)))
        holder = self._ask(info)
        if holder and (abandoned := self._abandoned(holder.id)):
            self._unlock(abandoned)
            files.remove(f"{self._note_path}-{abandoned.id}")
            warn_of_takeover(warn, abandoned)
            holder = self._ask(info)
        if holder:
            files.remove(note)
            raise LockHeld(self._place, holder)
        self.held = info

    def _ask(self, info: LockInfo) -> LockInfo | None:
        """Who else holds the lock."""
        body, url = json.encode(info), _url(self._settings.lock_address, "lock_address")
        method = self._settings.lock_method or "LOCK"
        reply = self._web.send(method, url, _DONE + _TAKEN, content=body, headers=_headers(body))
        holder = parse_lock(reply.content)
        return None if reply.is_success or holder.id == info.id else holder

    def _abandoned(self, lock_id: str) -> LockInfo | None:
        if not lock_id.replace("-", "").isalnum() or len(lock_id) != 36:
            return None
        noted = parse_lock(files.read(f"{self._note_path}-{lock_id}"))
        return noted if noted.heartbeat and process_is_gone(noted.heartbeat) else None

    def _unlock(self, info: LockInfo) -> None:
        if not self._settings.unlock_address:
            raise BackendError(self._place, 'there is a "lock_address", but no "unlock_address"')
        body, url = json.encode(info), _url(self._settings.unlock_address, "unlock_address")
        self._web.send(self._settings.unlock_method or "UNLOCK", url, _DONE, content=body, headers=_headers(body))

    def release(self) -> None:
        if held := self.held:
            self.held = None
            self._unlock(held)
            files.remove(f"{self._note_path}-{held.id}")

    def force_release(self, lock_id: str) -> bool:
        self._unlock(LockInfo(lock_id))
        return True
