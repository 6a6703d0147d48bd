"""`engine sandbox serve`"""

from __future__ import annotations

import signal
from contextlib import suppress
from pathlib import Path

from engine.cli.command import Command, Flag, Invocation
from engine.cli.sandboxes import open_sandbox
from language.diagnostics import error
from providers.sandbox.server import SandboxServer


def run(invocation: Invocation) -> int:
    path = invocation.text("kubeconfig")
    try:
        kubeconfig = Path(path).read_text("utf-8-sig") if path else ""
    except (OSError, UnicodeDecodeError) as failure:
        raise error("Cannot read the kubeconfig", f"{path}: {failure}") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_sandbox(kubeconfig) as sandbox, SandboxServer(sandbox, invocation.integer("port") or 0) as server:
        count = len(sandbox.objects())
        with suppress(KeyboardInterrupt):
            invocation.terminal.line(f"Serving the sandbox at {server.url} (objects: {count}). Ctrl-C stops it.")
            server.serve_forever()
    return 0


COMMAND = Command(
    run=run,
    example="engine sandbox serve -port 8080",
    description="Serves this folder's emulated clouds on 127.0.0.1, all on one port, for other clients.",
    flags=(
        Flag("port", "The port to listen on. The default is any free one.", "N"),
        Flag("kubeconfig", "Give out this file as every cluster's kubeconfig, to reach a real API server.", "PATH"),
    ),
)
