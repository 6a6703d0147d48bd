"""State in S3, or in a store that speaks its protocol, locked by an object or in DynamoDB."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import md5
from posixpath import normpath
from typing import Any
from urllib.parse import quote, urlencode

from language.diagnostics import error
from state.backends.arguments import customer_key
from state.backends.aws import Clients, Refused, Settings, translated
from state.backends.cells import Bucket, BucketCell, BucketShelf, Cell, Conflict, Contents
from state.backends.heartbeat import HeartbeatLock
from state.backends.remote import Lock, RemoteStorage
from state.errors import BackendError, StateError
from state.storage import DEFAULT_WORKSPACE, Backend, Storage

__all__ = ["Settings", "open_backend"]

_CONDITION_FAILED = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
_PREVIOUS_DIGEST = "engine-previous-digest"
_DELETES_PER_REQUEST = 1000


def open_backend(settings: Settings, folder: str, local_folder: str) -> Backend:
    return S3Backend(settings, folder, local_folder)


class S3Backend(Backend):
    def __init__(self, settings: Settings, folder: str, local_folder: str) -> None:
        self._key = settings.key or ""
        prefix = "env:" if settings.workspace_key_prefix is None else settings.workspace_key_prefix
        for name, path in (("key", self._key), ("workspace_key_prefix", prefix)):
            if path != path.strip("/") or "//" in path:
                raise error(
                    "Invalid backend argument", f'"{name}" can\'t start or end with "/", or hold "//".', path=(name,)
                )
        self._prefix = prefix and f"{prefix}/"
        self._settings = settings
        self._local_folder = local_folder
        self._clients = Clients(settings, folder)
        self._bucket = _S3Bucket(self._clients, settings, settings.state_tags)

    def storage(self, workspace: str) -> Storage:
        settings = self._settings
        key = self._key if workspace == DEFAULT_WORKSPACE else normpath(f"{self._prefix}{workspace}/{self._key}")
        place = f"{self._bucket.place}/{key}"
        cell: Cell = BucketCell(self._bucket, key)
        locks: list[Lock] = []
        if settings.use_lockfile:
            lock_bucket = _S3Bucket(self._clients, settings, settings.lock_tags)
            locks.append(HeartbeatLock(BucketCell(lock_bucket, f"{key}.tflock"), place))
        if table := settings.dynamodb_table:
            item = f"{settings.bucket}/{key}"
            locks.append(HeartbeatLock(_Item(self._clients, table, item, "Info"), place))
            cell = _DigestedState(self._bucket, key, _Item(self._clients, table, f"{item}-md5", "Digest"))
        return RemoteStorage(
            place, cell, locks, lambda name: BucketShelf(self._bucket, f"{key}.engine/{name}/"), self._local_folder
        )

    def workspaces(self) -> list[str]:
        parts = (key.removeprefix(self._prefix).partition("/") for key in self._bucket.keys(self._prefix))
        return sorted({name for name, _, rest in parts if name and rest == self._key} - {DEFAULT_WORKSPACE})


class _S3Bucket(Bucket):
    def __init__(self, clients: Clients, settings: Settings, tags: dict[str, str] | None) -> None:
        self.place = f"s3://{settings.bucket}"
        self._clients = clients
        self._name = settings.bucket
        self._has_conditions = True
        self._key_options: dict[str, Any] = {}
        self._write_options = {"ACL": settings.acl, "Tagging": urlencode(tags or {}, quote_via=quote)}
        if settings.encrypt and settings.sse_customer_key:
            key = customer_key(settings.sse_customer_key, "sse_customer_key")
            self._key_options = {"SSECustomerAlgorithm": "AES256", "SSECustomerKey": key}
        elif settings.encrypt:
            method = "aws:kms" if settings.kms_key_id else "AES256"
            self._write_options |= {"ServerSideEncryption": method, "SSEKMSKeyId": settings.kms_key_id}

    def _call(self, operation: str, **request: Any) -> Any:
        with translated(f"{self.place}/{request.get('Key', request.get('Prefix', ''))}"):
            reply = getattr(self._clients.get("s3"), operation)(Bucket=self._name, **request)
            return reply | {"Body": reply["Body"].read()} if "Body" in reply else reply

    def get_with_metadata(self, key: str) -> tuple[Contents | None, dict[str, str]]:
        try:
            reply = self._call("get_object", Key=key, **self._key_options)
        except Refused as problem:
            if problem.code != "NoSuchKey":
                raise
            return None, {}
        return Contents(reply["Body"], reply["ETag"]), {name.lower(): text for name, text in reply["Metadata"].items()}

    def get(self, key: str) -> Contents | None:
        return self.get_with_metadata(key)[0]

    def put(self, key: str, data: bytes, version: str | None = None, metadata: dict[str, str] | None = None) -> str:
        request = {name: value for name, value in self._write_options.items() if value} | self._key_options
        request |= {"Key": key, "Body": data, "ContentType": "application/json", "Metadata": metadata or {}}
        # A lock is only a lock if it is made on a condition. For other writes, a look just before is the next best.
        is_new_lock = version == "" and key.endswith(".tflock")
        if version is not None and (self._has_conditions or is_new_lock):
            try:
                condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
                return str(self._call("put_object", **request, **condition)["ETag"])
            except Refused as problem:
                if problem.code in _CONDITION_FAILED:
                    raise Conflict from None
                if problem.code != "NotImplemented" or is_new_lock:
                    raise
                self._has_conditions = False
        if version is not None and version != (found.version if (found := self.get(key)) else ""):
            raise Conflict
        return str(self._call("put_object", **request)["ETag"])

    def delete(self, keys: Sequence[str]) -> None:
        for start in range(0, len(keys), _DELETES_PER_REQUEST):
            batch = keys[start : start + _DELETES_PER_REQUEST]
            if len(batch) == 1 or not self._delete_together(batch):
                for key in batch:
                    self._call("delete_object", Key=key)

    def _delete_together(self, keys: Sequence[str]) -> bool:
        """Not every store accepts the checksum that this request must carry."""
        try:
            reply = self._call("delete_objects", Delete={"Objects": [{"Key": key} for key in keys], "Quiet": True})
        except Refused:
            return False
        return not reply.get("Errors")

    def keys(self, prefix: str) -> list[str]:
        found: list[str] = []
        position: dict[str, str] = {}
        while True:
            page = self._call("list_objects_v2", Prefix=prefix, **position)
            found += [each["Key"] for each in page.get("Contents", ())]
            if not page.get("IsTruncated"):
                return found
            position = {"ContinuationToken": page["NextContinuationToken"]}


class _Item(Cell):
    """One attribute of a DynamoDB item. Its text is its version."""

    def __init__(self, clients: Clients, table: str, name: str, attribute: str) -> None:
        self.place = f'the item "{name}" of the DynamoDB table {table}'
        self._clients = clients
        self._table = table
        self._key = {"LockID": {"S": name}}
        self._attribute = attribute

    def _call(self, operation: str, **request: Any) -> Any:
        with translated(self.place):
            return getattr(self._clients.get("dynamodb"), operation)(TableName=self._table, **request)

    def get(self) -> Contents | None:
        item = self._call("get_item", Key=self._key, ConsistentRead=True).get("Item")
        if item is None:
            return None
        text = item.get(self._attribute, {}).get("S", "")
        return Contents(text.encode(), text)

    def put(self, data: bytes, version: str | None) -> str:
        condition: dict[str, Any] = {}
        if version:
            condition["ConditionExpression"] = "#text = :text"
            condition["ExpressionAttributeNames"] = {"#text": self._attribute}
            condition["ExpressionAttributeValues"] = {":text": {"S": version}}
        elif version is not None:
            condition["ConditionExpression"] = "attribute_not_exists(LockID)"
        try:
            self._call("put_item", Item=self._key | {self._attribute: {"S": data.decode()}}, **condition)
        except Refused as problem:
            if problem.code == "ConditionalCheckFailedException":
                raise Conflict from None
            raise
        return data.decode()

    def delete(self) -> None:
        self._call("delete_item", Key=self._key)


class _DigestedState(Cell):
    """With a DynamoDB table, the references refuse a state whose MD5 isn't the one in the table.

    The two can't be written at once. Our object names the digest that it replaced, which tells a run that died between
    the two writes from a state that was changed behind the table's back.
    """

    def __init__(self, bucket: _S3Bucket, key: str, digest: _Item) -> None:
        self._bucket = bucket
        self._key = key
        self._digest = digest
        self._recorded = ""

    def get(self) -> Contents | None:
        # A reader that holds no lock may look between two writes of a run, so a mismatch has to last.
        for _ in range(3):
            self._recorded = recorded.version if (recorded := self._digest.get()) else ""
            found, metadata = self._bucket.get_with_metadata(self._key)
            actual = _md5(found.data if found else b"")
            if self._recorded in ("", actual):
                return found
            if self._recorded == metadata.get(_PREVIOUS_DIGEST):
                self._repair(actual)
                return found
        raise StateError(
            "The state doesn't match its digest",
            f"{self._bucket.place}/{self._key} has the MD5 {actual}, but {self._digest.place} says {self._recorded}. "
            "Something changed the state without the table. If the state is right, delete that item.",
        )

    def _repair(self, digest: str) -> None:
        try:
            self._recorded = self._digest.put(digest.encode(), self._recorded)
        except (Conflict, BackendError):
            return

    def put(self, data: bytes, version: str) -> str:
        version = self._bucket.put(self._key, data, version, {_PREVIOUS_DIGEST: self._recorded or "none"})
        self._recorded = self._digest.put(_md5(data).encode(), None)
        return version

    def delete(self) -> None:
        self._digest.delete()
        self._bucket.delete([self._key])


def _md5(data: bytes) -> str:
    return md5(data, usedforsecurity=False).hexdigest()
