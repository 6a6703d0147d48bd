"""Settings that come from outside the provider block: from variables and files."""

from __future__ import annotations

import os

from language.diagnostics import error


def switch(given: bool | None, variable: str) -> bool:
    """A boolean argument, for which the variable stands in if it is null."""
    return os.environ.get(variable, "").lower() in ("1", "t", "true") if given is None else given


def text_or_file(text: str) -> str:
    """Credentials that may be given as they are, or as the path of a file that holds them."""
    path = os.path.expanduser(text)
    if not os.path.isfile(path):
        return text
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, UnicodeDecodeError) as cause:
        reason = cause.strerror if isinstance(cause, OSError) else "It is not UTF-8 text"
        raise error("Cannot read the credentials", f"{path}: {reason}.") from None
