"""`engine fmt`"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator

from engine.cli.command import Command, Flag, Invocation
from language.diagnostics import Diagnostic, EngineError
from language.syntax.files import decode_source, read_bytes
from language.syntax.formatter import format_source
from language.syntax.limits import MAX_FILE_BYTES
from state import files

_ENDINGS = (".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl", ".tfquery.hcl")
_FAILED, _UNFORMATTED = 2, 3


def run(invocation: Invocation) -> int:
    errors: list[Diagnostic] = []
    changed = False
    for name in _files(invocation, errors):
        try:
            changed |= _format(invocation, name)
        except EngineError as failure:
            errors += failure.diagnostics
    if errors:
        invocation.terminal.report(errors)
        return _FAILED
    return _UNFORMATTED if changed and invocation.switch("check") else 0


def _files(invocation: Invocation, errors: list[Diagnostic]) -> Iterator[str | None]:
    """None stands for standard input."""
    for target in invocation.operands or ["."]:
        if target == "-":
            yield None
        elif not os.path.exists(target):
            errors.append(Diagnostic("Nothing to format", f"There is no file or folder at {target}."))
        elif os.path.isdir(target):
            yield from _files_in(os.path.relpath(target), invocation.switch("recursive"), errors)
        elif target.endswith(_ENDINGS):
            yield os.path.relpath(target)
        else:
            errors.append(Diagnostic("Cannot format this file", f"{target} ends in none of {', '.join(_ENDINGS)}."))


def _files_in(folder: str, recursive: bool, errors: list[Diagnostic]) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as failure:
        errors.append(Diagnostic("Cannot read a folder", f"{folder}: {failure.strerror}."))
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            if recursive:
                yield from _files_in(os.path.normpath(entry.path), recursive, errors)
        elif entry.name.endswith(_ENDINGS):
            yield os.path.normpath(entry.path)


def _format(invocation: Invocation, path: str | None) -> bool:
    """Whether the file was not in the standard layout."""
    terminal, name = invocation.terminal, path or "<stdin>"
    data = read_bytes(path, name) if path else sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    text = format_source(decode_source(data, name))
    check, diff = invocation.switch("check"), invocation.switch("diff")
    list_ = bool(path) and invocation.switch("list")
    write = bool(path) and invocation.switch("write") and not check
    changed = text.encode() != data
    if changed and list_:
        terminal.line(name)
    if changed and path and write:
        _rewrite(path, text.encode())
    if changed and diff:
        terminal.write(_difference(name, data.decode(), text))
    if not (list_ or write or diff or check):
        terminal.line(text.removesuffix("\n"))
    return changed


def _rewrite(path: str, data: bytes) -> None:
    with files.reporting("write", path):
        # The file is replaced by renaming, which would get round its being read-only.
        os.close(os.open(path, os.O_WRONLY))
        status = os.stat(path)
    files.write(path, data, stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid))


def _difference(name: str, old: str, new: str) -> str:
    from difflib import unified_diff
    from io import StringIO

    lines = unified_diff(list(StringIO(old)), list(StringIO(new)), f"old/{name}", f"new/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


COMMAND = Command(
    run=run,
    description='Formats the files and folders named, or the current folder. "-" formats standard input.',
    example="engine fmt -check -diff -recursive",
    operands=("[TARGET...]",),
    flags=(
        Flag("list", "Name the files whose layout differs.", default=True),
        Flag("write", "Rewrite those files.", default=True),
        Flag("diff", "Show the changes."),
        Flag("check", "Write nothing, and exit with 3 if any file would change."),
        Flag("recursive", "Also format the files in subfolders."),
    ),
)
