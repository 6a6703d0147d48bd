"""HTTP requests that are safe to repeat."""

from __future__ import annotations

import time
from typing import Any

import httpx

from state.errors import BackendError, Denied

_TIMEOUT = httpx.Timeout(120, connect=20)
_PASSING = (408, 429, 500, 502, 503, 504)


class Web:
    def __init__(self, place: str, retries: int, shortest_wait: float, longest_wait: float, **options: Any) -> None:
        self._place = place
        self._waits = [min(shortest_wait * 2 ** min(attempt, 20), longest_wait) for attempt in range(retries)]
        self._options = options
        self._client: httpx.Client | None = None

    def send(self, method: str, url: str | httpx.URL, expected: tuple[int, ...], **request: Any) -> httpx.Response:
        """The reply, if its status is one of `expected`."""
        self._client = self._client or httpx.Client(timeout=_TIMEOUT, **self._options)
        for wait in [*self._waits, None]:
            try:
                # Following a redirect could turn a write into a GET, which would pass for a success.
                reply = self._client.request(method, url, follow_redirects=method == "GET", **request)
                if reply.status_code in (307, 308) and reply.next_request:
                    reply = self._client.send(reply.next_request)
            except (httpx.HTTPError, httpx.InvalidURL) as problem:
                if wait is None or not isinstance(problem, httpx.TransportError):
                    raise BackendError(
                        self._place, f"{method} failed: {str(problem) or type(problem).__name__}"
                    ) from None
            else:
                if wait is None or reply.status_code not in _PASSING:
                    break
            time.sleep(wait)
        if reply.status_code not in expected:
            failure = Denied if reply.status_code in (401, 403) else BackendError
            # The body stays out of the message, since a server may echo the state that it was sent.
            raise failure(self._place, f"{method} was answered with {reply.status_code} {reply.reason_phrase}")
        return reply

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None
