"""State in Google Cloud Storage, through its JSON API."""

from __future__ import annotations

import os
from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from hashlib import sha256
from json import JSONDecodeError
from posixpath import normpath
from threading import Lock
from typing import Any, ClassVar
from urllib.parse import quote

import httpx
from msgspec import DecodeError, Struct, json

from language.diagnostics import error
from state import files
from state.backends.arguments import Arguments, customer_key
from state.backends.cells import Bucket, BucketCell, BucketShelf, Conflict, Contents
from state.backends.heartbeat import HeartbeatLock
from state.backends.remote import RemoteStorage
from state.backends.web import Web
from state.errors import BackendError
from state.storage import DEFAULT_WORKSPACE, Backend, Storage

_SUFFIX = ".tfstate"
_CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class Settings(Arguments):
    bucket: str | None = None
    prefix: str | None = None
    credentials: str | None = None
    access_token: str | None = None
    impersonate_service_account: str | None = None
    impersonate_service_account_delegates: list[str] | None = None
    encryption_key: str | None = None
    kms_encryption_key: str | None = None
    storage_custom_endpoint: str | None = None

    ENVIRONMENT: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "credentials": ("GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"),
        "access_token": ("GOOGLE_OAUTH_ACCESS_TOKEN",),
        "impersonate_service_account": (
            "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT",
            "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
        ),
        "encryption_key": ("GOOGLE_ENCRYPTION_KEY",),
        "kms_encryption_key": ("GOOGLE_KMS_ENCRYPTION_KEY",),
        "storage_custom_endpoint": ("GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"),
    }
    REQUIRED = ("bucket",)


def open_backend(settings: Settings, folder: str, local_folder: str) -> Backend:
    return GcsBackend(settings, folder, local_folder)


class GcsBackend(Backend):
    def __init__(self, settings: Settings, folder: str, local_folder: str) -> None:
        self._bucket = _GcsBucket(settings, folder)
        # The references write their locks without the customer's keys.
        self._locks = self._bucket.without_keys()
        prefix = normpath(f"/{settings.prefix or ''}").lstrip("/")
        self._prefix = prefix and f"{prefix}/"
        self._local_folder = local_folder

    def storage(self, workspace: str) -> Storage:
        key = f"{self._prefix}{workspace}{_SUFFIX}"
        place = f"{self._bucket.place}/{key}"
        return RemoteStorage(
            place,
            BucketCell(self._bucket, key),
            [HeartbeatLock(BucketCell(self._locks, f"{self._prefix}{workspace}.tflock"), place)],
            lambda name: BucketShelf(self._bucket, f"{key}.engine/{name}/"),
            self._local_folder,
            self._bucket.web.close,
        )

    def workspaces(self) -> list[str]:
        names = [key.removeprefix(self._prefix) for key in self._bucket.keys(self._prefix)]
        found = {name.removesuffix(_SUFFIX) for name in names if name.endswith(_SUFFIX) and "/" not in name}
        return sorted(found - {DEFAULT_WORKSPACE})


class _Object(Struct):
    name: str = ""
    generation: str = ""


class _Page(Struct, rename="camel"):
    items: list[_Object] = []
    next_page_token: str = ""


class _GcsBucket(Bucket):
    def __init__(self, settings: Settings, folder: str) -> None:
        if settings.encryption_key and settings.kms_encryption_key:
            raise error("Conflicting backend arguments", 'Give "encryption_key" or "kms_encryption_key", not both.')
        self.place = f"gs://{settings.bucket}"
        emulator = os.environ.get("STORAGE_EMULATOR_HOST", "")
        endpoint = settings.storage_custom_endpoint or emulator or "https://storage.googleapis.com"
        root = (endpoint if "://" in endpoint else f"http://{endpoint}").partition("/storage/v1")[0].rstrip("/")
        path = f"storage/v1/b/{quote(settings.bucket or '', safe='')}/o"
        self._objects, self._uploads, self._downloads = (f"{root}/{api}{path}" for api in ("", "upload/", "download/"))
        self._key_headers = _key_headers(settings.encryption_key, folder)
        self._key_query = {"kmsKeyName": settings.kms_encryption_key} if settings.kms_encryption_key else {}
        self.web = Web(self.place, 5, 0.5, 8, auth=None if emulator else _Authorization(settings, folder, self.place))

    def without_keys(self) -> _GcsBucket:
        from copy import copy

        plain = copy(self)
        plain._key_headers, plain._key_query = {}, {}
        return plain

    def get(self, key: str) -> Contents | None:
        url = f"{self._downloads}/{quote(key, safe='')}"
        reply = self.web.send("GET", url, (200, 404), params={"alt": "media"}, headers=self._key_headers)
        if reply.status_code == 404:
            # The same status says that there is no such bucket, which is not an empty state.
            self.keys(key)
            return None
        if "x-goog-generation" not in reply.headers:
            raise BackendError(self.place, f"the reply for {key} names no generation")
        return Contents(reply.content, reply.headers["x-goog-generation"])

    def put(self, key: str, data: bytes, version: str | None = None) -> str:
        query = {"uploadType": "media", "name": key} | self._key_query
        if version is not None:
            query["ifGenerationMatch"] = version or "0"
        headers = self._key_headers | {"Content-Type": "text/plain; charset=utf-8"}
        reply = self.web.send("POST", self._uploads, (200, 412), params=query, content=data, headers=headers)
        if reply.status_code == 412:
            raise Conflict
        generation: str = self._parse(reply, _Object).generation
        return generation

    def delete(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.web.send("DELETE", f"{self._objects}/{quote(key, safe='')}", (200, 204, 404))

    def keys(self, prefix: str) -> list[str]:
        found: list[str] = []
        query = {"prefix": prefix, "delimiter": "/"}
        while True:
            reply = self.web.send("GET", self._objects, (200, 404), params=query)
            if reply.status_code == 404:
                raise BackendError(self.place, "there is no such bucket")
            page = self._parse(reply, _Page)
            found += [each.name for each in page.items]
            if not page.next_page_token:
                return found
            query["pageToken"] = page.next_page_token

    def _parse(self, reply: httpx.Response, shape: type) -> Any:
        try:
            return json.decode(reply.content, type=shape)
        except DecodeError as problem:
            raise BackendError(self.place, f"its reply is not Cloud Storage's: {problem}") from None


def _path_or_contents(text: str, folder: str) -> bytes:
    path = os.path.join(folder, os.path.expanduser(text))
    return (files.read(path) or b"").removeprefix(BOM_UTF8) if os.path.isfile(path) else text.encode()


def _key_headers(key: str | None, folder: str) -> dict[str, str]:
    if not key:
        return {}
    raw = customer_key(_path_or_contents(key, folder).strip(), "encryption_key")
    return {
        "x-goog-encryption-algorithm": "AES256",
        "x-goog-encryption-key": b64encode(raw).decode(),
        "x-goog-encryption-key-sha256": b64encode(sha256(raw).digest()).decode(),
    }


class _Authorization:
    def __init__(self, settings: Settings, folder: str, place: str) -> None:
        self._settings = settings
        self._folder = folder
        self._place = place
        self._mutex = Lock()
        self._credentials: Any = None

    def __call__(self, request: httpx.Request) -> httpx.Request:
        fixed = None if self._settings.impersonate_service_account else self._settings.access_token
        request.headers["Authorization"] = f"Bearer {(fixed or self._token()).strip()}"
        return request

    def _token(self) -> str:
        from google.auth.exceptions import GoogleAuthError
        from google.auth.transport.requests import Request

        try:
            with self._mutex:
                self._credentials = self._credentials or self._find_credentials()
                if not self._credentials.valid:
                    self._credentials.refresh(Request())
                return str(self._credentials.token)
        except (DecodeError, UnicodeDecodeError):
            raise BackendError(self._place, '"credentials" is neither JSON nor a file of JSON in UTF-8') from None
        except (GoogleAuthError, ValueError) as problem:
            # The other arguments hold its cause, which may quote the whole key.
            reason = str(problem.args[0]).rstrip(".")
            if isinstance(problem.__cause__, UnicodeDecodeError | JSONDecodeError):
                reason += ". It must be UTF-8, with no byte-order mark"
            raise BackendError(self._place, f"there are no usable Google credentials: {reason}") from None

    def _find_credentials(self) -> Any:
        import google.auth
        from google.auth import identity_pool, impersonated_credentials
        from google.oauth2 import service_account
        from google.oauth2.credentials import Credentials

        settings, scopes = self._settings, [_CLOUD_SCOPE]
        if settings.access_token:
            found: Any = Credentials(settings.access_token)
        elif settings.credentials:
            facts = json.decode(_path_or_contents(settings.credentials, self._folder), type=dict)
            loaders: dict[str, Any] = {
                "service_account": service_account.Credentials.from_service_account_info,
                "authorized_user": Credentials.from_authorized_user_info,
                "external_account": identity_pool.Credentials.from_info,
            }
            if (kind := str(facts.get("type"))) not in loaders:
                raise ValueError(f'give credentials of the type "{kind}" in GOOGLE_APPLICATION_CREDENTIALS')
            found = loaders[kind](facts, scopes=scopes)
        else:
            found, _ = google.auth.default(scopes)
        if target := settings.impersonate_service_account:
            delegates = [
                f"projects/-/serviceAccounts/{each}" for each in settings.impersonate_service_account_delegates or ()
            ]
            return impersonated_credentials.Credentials(found, target, scopes, delegates)
        return found
