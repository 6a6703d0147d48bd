"""Digests of strings and of files."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from language.functions.catalog import builtin
from language.functions.encodings import to_base64
from language.functions.files import located, unreadable
from language.functions.framework import Environment
from language.values.types import STRING


def _define(name: str, algorithm: str, written: Callable[[bytes], str]) -> None:
    @builtin(STRING, returns=STRING, name=name)
    def of_text(text: str) -> str:
        return written(hashlib.new(algorithm, text.encode(), usedforsecurity=False).digest())

    @builtin(STRING, returns=STRING, name=f"file{name}", uses_environment=True)
    def of_file(environment: Environment, path: str) -> str:
        try:
            with open(located(environment, path), "rb") as opened:
                return written(
                    hashlib.file_digest(opened, lambda: hashlib.new(algorithm, usedforsecurity=False)).digest()
                )
        except OSError as problem:
            raise unreadable(path, problem) from None


for _algorithm in ("md5", "sha1", "sha256", "sha512"):
    _define(_algorithm, _algorithm, bytes.hex)
for _algorithm in ("sha256", "sha512"):
    _define(f"base64{_algorithm}", _algorithm, to_base64)
