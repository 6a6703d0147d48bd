"""Reading a file in whichever syntax its name says."""

from __future__ import annotations

import os

from language.diagnostics import Source, Span, error, is_utf8
from language.syntax.limits import MAX_FILE_BYTES
from language.syntax.nodes import Body
from language.syntax.parser import parse_file


def read_source(path: str | os.PathLike[str], name: str) -> Source:
    """Line endings are kept as they are, because those in a heredoc are part of its value."""
    return decode_source(read_bytes(path, name), name)


def read_bytes(path: str | os.PathLike[str], name: str) -> bytes:
    """Stops a little past the limit of size."""
    try:
        with open(path, "rb") as file:
            # Asking for the whole limit at once would allocate it.
            data = file.read(2**16)
            if len(data) == 2**16:
                data += file.read(MAX_FILE_BYTES)
    except OSError as failure:
        raise error("Cannot read a file", f"{name}: {failure.strerror}.") from None
    return data


def decode_source(data: bytes, name: str) -> Source:
    if len(data) > MAX_FILE_BYTES:
        raise error("File too large", f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    try:
        return Source(name, data.decode("utf-8").removeprefix("\ufeff"))
    except UnicodeDecodeError as failure:
        readable = data[: failure.start].decode("utf-8")
        span = Span(Source(name, readable + "\ufffd"), len(readable), len(readable) + 1)
        raise error("File is not UTF-8", f"{name} is in another encoding. Save it as UTF-8.", span) from None


def check_path(path: str) -> None:
    """Locks, saved plans and JSON all hold paths as text."""
    if not is_utf8(path):
        raise error("A name is not UTF-8", f"{path} is spelled in another encoding. Rename it.")


def parse_body(source: Source) -> Body:
    """In a JSON file, strings are left as plain text. `json_bodies` reads them as templates where they are such."""
    if source.name.endswith(".json"):
        from language.syntax.json_bodies import parse_json_file

        return parse_json_file(source)
    return parse_file(source)
