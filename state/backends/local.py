"""State in a file, under the lock that Terraform and OpenTofu take on the file itself."""

from __future__ import annotations

import errno
import fcntl
import os
import sys
from contextlib import suppress
from zlib import crc32

from msgspec import Struct, json

from language.stamps import new_uuid
from state import files
from state.backends.arguments import Arguments
from state.backends.local_files import FileLog, FolderShelf
from state.errors import StateError, Superseded
from state.locks import LockHeld, LockInfo, parse_lock
from state.storage import DEFAULT_WORKSPACE, Backend, Storage, Warn

STATE_FILE = "terraform.tfstate"
WORKSPACE_FOLDER = "terraform.tfstate.d"
# A lock needs a file. An empty one, left by a kill, would look like a state that was wiped.
_PLACEHOLDER = b'{"placeholder": true, "version": 4, "serial": 0, "resources": [], "lineage": '
# A reference that waits for the lock keeps the file open. If that file has lost its name, the run must fail.
_RETIRED = b"This file was replaced while you waited for its lock. Run the command again.\n"


class StatePaths(Struct, frozen=True):
    """`-state`, `-state-out` and `-backup`. A backup of "-" means none."""

    state: str = ""
    state_out: str = ""
    backup: str = ""


class Settings(Arguments):
    path: str | None = None
    workspace_dir: str | None = None


def open_backend(settings: Settings, folder: str, local_folder: str) -> Backend:
    return LocalBackend(folder, settings)


class LocalBackend(Backend):
    def __init__(self, folder: str, settings: Settings | None = None) -> None:
        self._folder = folder
        self._path = (settings and settings.path) or STATE_FILE
        self._workspaces = self._resolve((settings and settings.workspace_dir) or WORKSPACE_FOLDER)
        self.paths = StatePaths()

    def _resolve(self, path: str) -> str:
        return os.path.join(self._folder, path)

    def storage(self, workspace: str) -> Storage:
        if self.paths.state or workspace == DEFAULT_WORKSPACE:
            source = self._resolve(self.paths.state or self._path)
        else:
            source = os.path.join(self._workspaces, workspace, STATE_FILE)
        target = self._resolve(self.paths.state_out) if self.paths.state_out else source
        backup = self._resolve(self.paths.backup) if self.paths.backup else f"{target}.backup"
        return LocalStorage(target, source, "" if self.paths.backup == "-" else backup)

    def workspaces(self) -> list[str]:
        names = FolderShelf(self._workspaces).names()
        return [name for name in names if os.path.isdir(os.path.join(self._workspaces, name))]

    def create_workspace(self, workspace: str) -> bool:
        with files.reporting("create", folder := os.path.join(self._workspaces, workspace)):
            os.makedirs(folder, exist_ok=True)
        return True

    def remove_workspace(self, workspace: str) -> None:
        import shutil

        with files.reporting("remove", folder := os.path.join(self._workspaces, workspace)):
            shutil.rmtree(folder)


class LocalStorage(Storage):
    is_remote = False

    def __init__(self, path: str, source: str, backup: str) -> None:
        self.place = path
        self.backup_path = backup
        self._path = os.path.realpath(path)
        self._source = source
        self.journal = FileLog(f"{self._path if os.path.islink(path) else path}.journal")
        self.history = FolderShelf(f"{self._path}.history")
        folder, name = os.path.split(path)
        self._info_path = os.path.join(folder, f".{name}.lock.info")
        self._spare_path, self._parked_path = f"{self._path}.spare", f"{self._path}.parked"
        # While locked: descriptors of the state file and of the spare one.
        self._held: int | None = None
        self._spare: int | None = None
        # The checksum of the last read or write, and of any write since that was cut short.
        self._seen = {0}

    @property
    def reads_elsewhere(self) -> bool:
        return os.path.realpath(self._source) != self._path

    def check_writable(self) -> None:
        if files.is_special(self.place):
            detail = f"{self.place} is a device or a pipe, which can't keep a state. To only read it, add -lock=false."
            raise StateError("The state is not a file", detail)

    def read(self) -> bytes | None:
        _check_link(self._source)
        data = self._contents(self._source)
        self._seen = {crc32(data or b"")}
        return data

    def _contents(self, path: str) -> bytes | None:
        # Without open-file locks, closing any descriptor of the file would release our lock.
        if self._held is not None and _is_at(self._held, path):
            with files.reporting("read", path), open(self._held, "rb", closefd=False) as file:
                file.seek(0)
                data: bytes | None = file.read()
        else:
            data = files.read(path)
        return None if data and data.startswith(_PLACEHOLDER) else data

    def write(self, data: bytes) -> None:
        if self.reads_elsewhere:
            if self.backup_path and (overwritten := self._contents(self._path)):
                files.write(self.backup_path, overwritten)
        elif crc32(self._contents(self._path) or b"") not in self._seen:
            raise Superseded(self.place)
        self._seen.add(checksum := crc32(data))
        if self._held is None:
            files.write(self.place, data)
        else:
            with files.reporting("write", self.place):
                self._swap_in(self._held, data)
        self._source, self._seen = self.place, {checksum}

    def _swap_in(self, held: int, data: bytes) -> None:
        """Keep a whole, locked state under the name at every moment, and end with the file that it began with.

        A plain rename would leave a reference that waits for the lock holding a file with no name: it would plan
        from an old state, and its writes would be lost. So a spare file stands in while the real one is rewritten.
        """
        if self._spare is None:
            files.remove(self._spare_path)
            self._spare = files.create(self._spare_path)
            _try_lock(self._spare)
        spare = self._spare
        files.overwrite(spare, data)
        files.remove(self._parked_path)
        parked = False
        with suppress(OSError):
            if _is_at(held, self._path):
                os.link(self._path, self._parked_path)
                parked = True
        try:
            os.replace(self._spare_path, self._path)
        except OSError as problem:
            # A file that is mounted on its own, as into a container, can't be replaced.
            if problem.errno != errno.EBUSY:
                raise
            files.overwrite(held, data)
            return
        self._held, self._spare = spare, None
        files.sync_folder(self._path)
        # The write is done. Without hard links or space, the spare file stays in place.
        with suppress(OSError):
            if parked:
                with suppress(PermissionError):
                    os.fchmod(held, files.PRIVATE)
                files.overwrite(held, data)
                os.link(self._path, self._spare_path)
                os.replace(self._parked_path, self._path)
                self._held, self._spare = held, spare
                files.sync_folder(self._path)
        if self._held != held:
            files.remove(self._parked_path)
            _retire(held)

    def delete(self) -> None:
        with files.reporting("remove", self.place):
            files.remove(self._path)
        self._seen = {0}

    def lock(self, info: LockInfo, warn: Warn) -> None:
        self.check_writable()
        _check_link(self.place)
        with files.reporting("lock", self.place):
            while self._held is None:
                descriptor = self._open()
                if not _try_lock(descriptor):
                    os.close(descriptor)
                    raise LockHeld(self.place, parse_lock(files.read(self._info_path)))
                if not _is_at(descriptor, self._path):
                    os.close(descriptor)
                    continue
                self._held = descriptor
        # It only tells others who we are, so a full disk needn't stop a plan.
        with suppress(OSError):
            files.remove(self._info_path)
            with open(files.create(self._info_path), "wb") as file:
                file.write(json.encode(info))

    def _open(self) -> int:
        while True:
            with suppress(FileNotFoundError):
                return os.open(self._path, os.O_RDWR)
            files.write_new(self._path, _PLACEHOLDER + b'"%s"}\n' % new_uuid().encode())

    def unlock(self) -> None:
        if self._held is None:
            return
        with suppress(OSError):
            files.remove(self._info_path)
            if self._spare is not None:
                files.remove(self._spare_path)
            if _is_at(self._held, self._path) and os.pread(self._held, len(_PLACEHOLDER), 0) == _PLACEHOLDER:
                files.remove(self._path)
        for descriptor in (self._spare, self._held):
            if descriptor is not None:
                _retire(descriptor)
        self._held = self._spare = None

    def force_unlock(self, lock_id: str) -> None:
        raise StateError(
            "A local state can't be unlocked from outside",
            f"The lock on {self.place} ends with the process that holds it. If it is held, that run is still going.",
        )


def _check_link(path: str) -> None:
    """Starting afresh because a share isn't mounted would make everything again."""
    if os.path.islink(path) and not os.path.isdir(os.path.dirname(target := os.path.realpath(path))):
        raise StateError("The state is missing", f"{path} is a link to {target}, whose folder is gone.")


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "linux":
            # An open-file lock conflicts with the references' POSIX locks, and with other threads of this process.
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, fcntl.F_WRLCK.to_bytes(2, sys.byteorder).ljust(64, b"\0"))
        else:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _is_at(descriptor: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except FileNotFoundError:
        return False


def _retire(descriptor: int) -> None:
    with suppress(OSError):
        if not os.fstat(descriptor).st_nlink:
            files.write_at(descriptor, _RETIRED, 0)
    os.close(descriptor)
