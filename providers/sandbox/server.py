"""Serves the sandbox over HTTP, on loopback only."""

from __future__ import annotations

import re
import sys
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import msgspec

from language.diagnostics import EngineError, error
from providers.sandbox.cloud import Reply
from providers.sandbox.sandbox import Sandbox

MAX_BODY_BYTES = 16 * 2**20


class SandboxServer(ThreadingTCPServer):
    """Port 0 takes any free one."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, sandbox: Sandbox, port: int) -> None:
        self.sandbox = sandbox
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as failure:
            raise error("Cannot serve the sandbox", f"Port {port} can't be used: {failure}") from None
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that are killed half way through a request are what the sandbox is for.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SandboxServer

    def _serve(self) -> None:
        reply = self._reply()
        if reply is None:
            self.close_connection = True
            return
        content = b"" if reply.body is None else msgspec.json.encode(reply.body)
        self.send_response(reply.status)
        described = {"Content-Type": "application/json", "Content-Length": str(len(content))} if content else {}
        for name, value in (described | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _reply(self) -> Reply | None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        # A web page can reach loopback under a name of its own, and a kubeconfig here may be a real one.
        if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", headers.get("host", "localhost")):
            return _closing(421, "Address the sandbox as 127.0.0.1 or localhost.")
        if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,18}", length):
            return _closing(411, "The request needs a Content-Length.")
        if int(length) > MAX_BODY_BYTES:
            return _closing(413, f"The body is over {MAX_BODY_BYTES} bytes.")
        content = self.rfile.read(int(length))
        if len(content) < int(length):
            return None
        try:
            return self.server.sandbox.answer(self.command, self.path, headers, content)
        except EngineError as failure:
            return Reply(500, {"message": str(failure)})

    def log_message(self, format: str, *args: Any) -> None:
        """The server is quiet."""


def _closing(status: int, message: str) -> Reply:
    return Reply(status, {"message": message}, {"Connection": "close"})
