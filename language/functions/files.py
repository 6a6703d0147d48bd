"""Paths, and reading files. A relative path starts at the root module's folder."""

from __future__ import annotations

import os
import stat

from language.functions.arguments import MAX_TEXT_LENGTH
from language.functions.catalog import builtin
from language.functions.encodings import to_base64
from language.functions.framework import ArgumentError, Environment
from language.values.types import BOOL, STRING

_READ_EARLY = (
    "Files are read before anything is applied, so for one that a resource makes, use that resource's attributes"
)


def cleaned(path: str) -> str:
    # `normpath` alone keeps two leading slashes.
    return os.path.normpath(path).replace("//", "/")


def located(environment: Environment, path: str) -> str:
    """Where a function's first argument points."""
    if "\0" in path:
        raise ArgumentError(0, "a path cannot hold a null character")
    return os.path.join(environment.folder, cleaned(pathexpand(path)))


def unreadable(path: str, problem: OSError) -> ArgumentError:
    if isinstance(problem, FileNotFoundError):
        return ArgumentError(0, f'there is no file at "{path}". {_READ_EARLY}')
    return ArgumentError(0, f'"{path}" cannot be read ({problem.strerror})')


def read_bytes(environment: Environment, path: str) -> bytes:
    try:
        with open(located(environment, path), "rb") as opened:
            size = os.fstat(opened.fileno()).st_size
            # A pipe or device has no size to tell.
            data = opened.read(size or MAX_TEXT_LENGTH + 1) if size <= MAX_TEXT_LENGTH else b""
    except OSError as problem:
        raise unreadable(path, problem) from None
    if max(size, len(data)) > MAX_TEXT_LENGTH:
        raise ArgumentError(0, f'"{path}" is larger than the limit of {MAX_TEXT_LENGTH:,} bytes')
    return data


@builtin(STRING, returns=STRING, uses_environment=True)
def file(environment: Environment, path: str) -> str:
    try:
        return read_bytes(environment, path).decode()
    except UnicodeDecodeError:
        raise ArgumentError(0, f'"{path}" is not UTF-8 text. Use filebase64 for other files') from None


@builtin(STRING, returns=STRING, uses_environment=True)
def filebase64(environment: Environment, path: str) -> str:
    return to_base64(read_bytes(environment, path))


@builtin(STRING, returns=BOOL, uses_environment=True)
def fileexists(environment: Environment, path: str) -> bool:
    try:
        mode = os.stat(located(environment, path)).st_mode
    except FileNotFoundError:
        return False
    except OSError as problem:
        raise unreadable(path, problem) from None
    if not stat.S_ISREG(mode):
        raise ArgumentError(
            0, f'"{path}" is {"a folder" if stat.S_ISDIR(mode) else "a special file"}, not a plain file'
        )
    return True


@builtin(STRING, returns=STRING, uses_environment=True)
def abspath(environment: Environment, path: str) -> str:
    return cleaned(os.path.join(os.path.abspath(environment.folder), path))


@builtin(STRING, returns=STRING)
def pathexpand(path: str) -> str:
    if not path.startswith("~"):
        return path
    if path[1:2] not in ("", "/", "\\"):
        raise ArgumentError(0, "only your own home folder can be expanded, not another user's")
    return cleaned(f"{os.path.expanduser('~')}/{path[1:]}")


@builtin(STRING, returns=STRING)
def basename(path: str) -> str:
    return (os.path.basename(path.rstrip("/")) or "/") if path else "."


@builtin(STRING, returns=STRING)
def dirname(path: str) -> str:
    return cleaned(os.path.dirname(path))
