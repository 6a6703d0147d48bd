"""Lets an httpx client reach the sandbox with no socket."""

from __future__ import annotations

from typing import TYPE_CHECKING

import httpx
import msgspec

if TYPE_CHECKING:
    from providers.sandbox.sandbox import Sandbox


class SandboxTransport(httpx.BaseTransport):
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        reply = self._sandbox.answer(request.method, request.url.raw_path.decode(), request.headers, request.read())
        if reply is None:
            raise httpx.RemoteProtocolError("The sandbox dropped the connection.", request=request)
        if reply.body is None:
            return httpx.Response(reply.status, headers=reply.headers)
        headers = {"Content-Type": "application/json", **reply.headers}
        return httpx.Response(reply.status, headers=headers, content=msgspec.json.encode(reply.body))
