"""The process that the `engine` command runs in."""

from __future__ import annotations

import gc
import os
import sys
from io import TextIOWrapper


def run() -> None:
    """The entry point. It tunes the process for one short run, so programs call `engine.project` instead."""
    if sys.getfilesystemencoding() != "utf-8":
        # Paths, arguments and the environment are UTF-8 in any locale, as they are for Terraform.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Nearly all that a run makes lives to its end, so frequent collections would find nothing.
    gc.set_threshold(200_000, 100, 100)
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from engine.cli.dispatch import main

    # Freeing a large plan piece by piece takes longer than printing it. Every write is flushed as it is made.
    os._exit(main(sys.argv[1:]))
