"""The process that the `engine` command runs in."""

from __future__ import annotations

import gc
import os
import signal
import sys
from io import TextIOWrapper
from typing import cast


def run() -> None:
    """The entry point. It tunes the process for one short run, so programs call `engine.project` instead."""
    if sys.getfilesystemencoding() != "utf-8":
        # Paths, arguments and the environment are UTF-8 in any locale, as they are for Terraform.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Nearly all that a run makes lives to its end, so frequent collections would find nothing.
    gc.set_threshold(200_000, 100, 100)
    for name, mode, encoding in ("stdin", "r", "utf-8-sig"), ("stdout", "w", "utf-8"), ("stderr", "w", "utf-8"):
        # A stream that was closed gets a stand-in, or else the state file could be given its descriptor.
        stream = cast(TextIOWrapper, getattr(sys, name) or open(os.devnull, mode))  # noqa: SIM115
        # An answer that isn't UTF-8 keeps its bytes, so that it is refused rather than stored altered.
        stream.reconfigure(encoding=encoding, errors="surrogateescape" if mode == "r" else "replace")
        setattr(sys, name, stream)
    # Being told to end, as at a question, releases locks just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _import_msgspec_alone()
    from engine.cli.dispatch import main

    # Freeing a large plan piece by piece takes longer than printing it. Every write is flushed as it is made.
    os._exit(main(sys.argv[1:]))


def _import_msgspec_alone() -> None:
    """It takes typing_extensions if it can, which we don't need, and which costs a tenth of a small run."""
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    import msgspec  # noqa: F401

    del sys.modules["typing_extensions"]
