"""What one configured provider's requests and waits share: connections, the order to stop, and the cloud's clock."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from providers.driver.errors import Interrupted

if TYPE_CHECKING:
    import httpx

_FIRST_PAUSE = 0.125
_LONGEST_PAUSE = 8.0
# An emulated cloud needs no time to get over a failure.
_SANDBOX_PAUSE_SHARE = 0.05


class Link:
    def __init__(self, transport: httpx.BaseTransport | None = None) -> None:
        # With a transport, every request goes to the emulated clouds, and a driver must read no real credentials.
        self.sandbox = transport is not None
        # Seconds by which the cloud's clock is ahead of ours, if that is enough for its replies to show.
        self.clock_offset = 0.0
        self._transport = transport
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._clients: dict[bool, httpx.Client] = {}

    def client(self, verify: bool = True) -> httpx.Client:
        """The client whose connections all requests reuse."""
        with self._lock:
            if verify not in self._clients:
                import httpx

                limits = httpx.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=30)
                self._clients[verify] = httpx.Client(
                    transport=self._transport, verify=verify, limits=limits, headers={"User-Agent": "engine"}
                )
            return self._clients[verify]

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise Interrupted

    def pause_after(self, failures: int) -> float:
        """How long to back off. It is a little random, so that requests that failed together don't return together."""
        from random import uniform

        pause = min(_FIRST_PAUSE * 2.0 ** (failures - 1), _LONGEST_PAUSE) * uniform(0.75, 1.25)
        return pause * _SANDBOX_PAUSE_SHARE if self.sandbox else pause

    def stop(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        # The sandbox's transport is not ours to close.
        if not self.sandbox:
            for client in self._clients.values():
                client.close()
