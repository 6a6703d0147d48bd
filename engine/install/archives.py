"""Unpacking archives, of which no entry may land outside its folder."""

from __future__ import annotations

import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from engine.install.folders import is_inside
from language.diagnostics import error

TAR_FORMATS = ("tar.gz", "tgz", "tar.bz2", "tbz2", "tar.xz", "txz", "tar")
FORMATS = ("zip", *TAR_FORMATS)
MAX_BYTES = 8 << 30
MAX_ENTRIES = 200_000


class _Entry(Struct):
    """A file has `content`, a symbolic link has `link`, and a folder has neither."""

    name: str
    size: int = 0
    executable: bool = False
    content: IO[bytes] | None = None
    link: str = ""


class _Refused(Exception):
    pass


def unpack(archive: str, format_: str, folder: str, name: str) -> None:
    """Fill the new folder `folder`. `name` is what messages call the archive."""
    try:
        os.makedirs(folder)
        _write(_zip_entries(archive) if format_ == "zip" else _tar_entries(archive), os.path.realpath(folder))
    except _Refused as refusal:
        raise error("Unsafe archive", f"{name} was not unpacked: {refusal}.") from None
    # `zipfile` raises RuntimeError for encrypted entries and unknown kinds of compression.
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
    ) as failure:
        raise error("Cannot unpack an archive", f"{name}: {failure}.") from None


def _write(entries: Iterator[_Entry], folder: str) -> None:
    """Links are made last, so nothing is ever written through one."""
    links: dict[str, _Entry] = {}
    total = 0
    for count, entry in enumerate(entries):
        total += entry.size
        if total > MAX_BYTES or count >= MAX_ENTRIES:
            raise _Refused(f"it holds more than {MAX_BYTES >> 30} GiB or {MAX_ENTRIES} entries")
        if entry.name.startswith("/") or ".." in entry.name.replace("\\", "/").split("/"):
            raise _Refused(f'its entry "{entry.name}" is outside its folder')
        path = os.path.normpath(os.path.join(folder, entry.name))
        os.makedirs(os.path.dirname(path) if entry.content or entry.link else path, exist_ok=True)
        if entry.link:
            links[path] = entry
        elif entry.content:
            flags, mode = os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o777 if entry.executable else 0o666
            with open(os.open(path, flags, mode), "wb") as file, entry.content:
                while chunk := entry.content.read(1 << 20):
                    file.write(chunk)
    for path, entry in links.items():
        os.symlink(entry.link, path)
    for path, entry in links.items():
        if os.path.isabs(entry.link) or not is_inside(path, folder):
            raise _Refused(f'its link "{entry.name}" points outside its folder')


def _zip_entries(path: str) -> Iterator[_Entry]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            mode = member.external_attr >> 16
            if member.filename.endswith("/"):
                yield _Entry(member.filename)
            elif stat.S_ISLNK(mode):
                with archive.open(member) as target:
                    yield _Entry(member.filename, link=os.fsdecode(target.read(4096)))
            else:
                yield _Entry(member.filename, member.file_size, bool(mode & 0o111), archive.open(member))


def _tar_entries(path: str) -> Iterator[_Entry]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isdir():
                yield _Entry(member.name)
            elif member.issym():
                yield _Entry(member.name, link=member.linkname)
            elif member.isfile():
                yield _Entry(member.name, member.size, bool(member.mode & 0o111), archive.extractfile(member))
            elif member.islnk():
                # A hard link becomes a copy of the entry that it names.
                original = archive.getmember(member.linkname) if member.linkname in archive.getnames() else member
                if not original.isfile():
                    raise _Refused(f'its link "{member.name}" is not to one of its files')
                yield _Entry(member.name, original.size, bool(member.mode & 0o111), archive.extractfile(original))
            else:
                raise _Refused(f'its entry "{member.name}" is a device or a pipe')
