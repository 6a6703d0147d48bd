"""Credentials that may be given as they are, or as the path of a file that holds them."""

from __future__ import annotations

import os

from language.diagnostics import error


def text_or_file(text: str) -> str:
    path = os.path.expanduser(text)
    if not os.path.isfile(path):
        return text
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, UnicodeDecodeError) as cause:
        reason = cause.strerror if isinstance(cause, OSError) else "It is not UTF-8 text"
        raise error("Cannot read the credentials", f"{path}: {reason}.") from None
