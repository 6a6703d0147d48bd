"""The process that the `engine` command runs in."""

from __future__ import annotations

import os
import signal
import sys
from io import TextIOWrapper
from typing import Any, cast

from engine.garbage import rare_collections


@rare_collections()
def run() -> None:
    """The entry point. It tunes the process for one short run, so programs call `engine.project` instead."""
    if sys.getfilesystemencoding() != "utf-8":
        # Paths, arguments and the environment are UTF-8 in any locale, as they are for Terraform.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name, mode, encoding in ("stdin", "r", "utf-8-sig"), ("stdout", "w", "utf-8"), ("stderr", "w", "utf-8"):
        # A stream that was closed gets a stand-in, or else the state file could be given its descriptor.
        stream = cast(TextIOWrapper, getattr(sys, name) or open(os.devnull, mode))  # noqa: SIM115
        # An answer that isn't UTF-8 keeps its bytes, so that it is refused rather than stored altered.
        stream.reconfigure(encoding=encoding, errors="surrogateescape" if mode == "r" else "replace")
        setattr(sys, name, stream)
    # Being told to end, as at a question, releases locks just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _skip_optional_imports()
    from engine.cli.dispatch import main

    # Freeing a large plan piece by piece takes longer than printing it. Every write is flushed as it is made.
    os._exit(main(sys.argv[1:]))


def _skip_optional_imports() -> None:
    """Two libraries load parts that we don't need if they can. Each would add a tenth or more to a small run."""
    absent: Any = None
    sys.modules["httpx._main"] = sys.modules["typing_extensions"] = absent
    import msgspec  # noqa: F401

    del sys.modules["typing_extensions"]
