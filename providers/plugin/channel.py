"""Calls to one plugin process, over mutual TLS."""

from __future__ import annotations

import os
import socket
import time
from binascii import a2b_base64
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING

from msgspec import Struct

from language.addresses import ProviderSource
from language.diagnostics import EngineError, error
from providers.plugin import messages
from providers.plugin.certificate import new_identity
from providers.plugin.connection import UNIMPLEMENTED, Connection, StatusError
from providers.plugin.messages import Method
from providers.plugin.process import Process
from providers.plugin.wire import MalformedMessage

if TYPE_CHECKING:
    import ssl

# Nobody answers the pings on an idle connection, so in time the plugin would drop it.
_IDLE_SECONDS = 600
_SHUTDOWN_SECONDS = 2
# A new connection costs as much as ten quick calls, so a call waits this many seconds for one to come free.
_PATIENCE = 0.02


class Unanswered(EngineError):
    """The plugin was sent a request, and may have acted on it."""


class Unimplemented(EngineError):
    """The plugin is older than the method."""


class _Endpoint(Struct):
    protocol: int
    address: str | tuple[str, int]
    context: ssl.SSLContext
    # Resuming it spares each further connection several milliseconds of P-521.
    session: ssl.SSLSession | None = None


class Channel:
    """Making one starts the process. The first call waits for it."""

    def __init__(self, source: ProviderSource, executable: str, folder: str) -> None:
        self._source = source
        certificate, key = new_identity()
        self._identity = certificate + key
        self._process = Process(source, executable, folder, certificate)
        self._greeting = Lock()
        self._greeted: _Endpoint | EngineError | None = None
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._connected = False
        self._closed = False

    @property
    def protocol(self) -> int:
        return self._endpoint().protocol

    def connect(self) -> None:
        """Have a connection ready for the first call."""
        with suppress(OSError):
            self._idle.put(self._take(self._endpoint()))

    def call(self, method: Method, request: bytes) -> bytes:
        endpoint = self._endpoint()
        try:
            connection = self._take(endpoint)
        except OSError:
            raise self._crash(f"It was gone before {method.name} could be called.") from None
        try:
            answer = connection.call(method.path(endpoint.protocol), request)
        except StatusError as status:
            connection.close()
            failure = error(f"The plugin {self._source} failed", f"{method.name}: {status}")
            raise (Unimplemented if status.code == UNIMPLEMENTED else Unanswered)(*failure.diagnostics) from None
        except OSError:
            connection.close()
            self._drop_idle()
            raise Unanswered(*self._crash(f"It ended without answering {method.name}.").diagnostics) from None
        self._idle.put(connection)
        return answer

    def stop(self) -> None:
        def ask() -> None:
            with suppress(EngineError):
                self.call(messages.STOP, b"")

        Thread(target=ask, daemon=True).start()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if told := not self._idle.empty():
            # The plugin may exit before it answers.
            with suppress(OSError, StatusError, Empty), closing(self._idle.get_nowait()) as connection:
                connection.limit(_SHUTDOWN_SECONDS).call(messages.SHUTDOWN_PATH, b"")
        self._drop_idle()
        self._process.end(patient=told)

    def _endpoint(self) -> _Endpoint:
        if not isinstance(self._greeted, _Endpoint):
            with self._greeting:
                try:
                    self._greeted = self._greeted or self._greet()
                except EngineError as failure:
                    self._greeted = failure
            if isinstance(self._greeted, EngineError):
                raise EngineError(*self._greeted.diagnostics)
        return self._greeted

    def _greet(self) -> _Endpoint:
        """The handshake is one line: `1|protocol|network|address|grpc|certificate`."""
        import ssl

        summary = f"Cannot start the plugin {self._source}"
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.set_alpn_protocols(["h2"])
            # The ssl module only takes keys from files.
            path = os.path.join(self._process.private_folder, "identity.pem")
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as file:
                file.write(self._identity)
            context.load_cert_chain(path)
            os.unlink(path)
            match (line := self._process.first_line()).split("|"):
                case ["1", "5" | "6" as protocol, "unix" | "tcp" as network, address, "grpc", certificate, *_] if (
                    certificate
                ):
                    context.load_verify_locations(cadata=a2b_base64(certificate + "=="))
                    endpoint = _Endpoint(int(protocol), address if network == "unix" else _port(address), context)
                case ["1", protocol, *_] if protocol not in ("5", "6"):
                    raise error(summary, f"It speaks protocol {protocol}, and only 5 and 6 are supported.")
                case ["1", *_]:
                    raise error(summary, "It doesn't offer gRPC with mutual TLS.")
                case _:
                    said = f'It said "{line[:200]}" in place of a handshake.' if line else "It sent no handshake."
                    raise self._process.failure(summary, said)
            first = self._secured(endpoint)
            listening = Connection(first)
            # The session's ticket arrives with the first bytes that are read.
            listening.settle()
            endpoint.session = first.session
        except (OSError, ValueError) as failure:
            raise self._process.failure(summary, f"Connecting to it failed: {failure}.") from None
        Thread(target=self._follow_output, args=(listening,), daemon=True).start()
        return endpoint

    def _follow_output(self, connection: Connection) -> None:
        """What a provider's own code prints goes into this stream, and would block it if nobody read."""
        with suppress(OSError, MalformedMessage):
            for message in connection.follow(messages.STDIO_PATH):
                self._process.note(messages.STDIO_DATA.decode(message).data("data"))
        connection.close()

    def _secured(self, endpoint: _Endpoint) -> ssl.SSLSocket:
        with socket.socket(socket.AF_UNIX if isinstance(endpoint.address, str) else socket.AF_INET) as plain:
            plain.connect(endpoint.address)
            # As bytes, the name needs no IDNA tables.
            return endpoint.context.wrap_socket(plain, server_hostname=b"localhost", session=endpoint.session)

    def _take(self, endpoint: _Endpoint) -> Connection:
        with suppress(Empty):
            while True:
                connection = self._idle.get(timeout=_PATIENCE if self._connected else 0)
                if time.monotonic() - connection.last_used < _IDLE_SECONDS and not self._process.has_exited():
                    return connection
                connection.close()
        self._connected = True
        return Connection(self._secured(endpoint))

    def _drop_idle(self) -> None:
        with suppress(Empty):
            while True:
                self._idle.get_nowait().close()

    def _crash(self, detail: str) -> EngineError:
        return self._process.failure(f"The plugin {self._source} crashed", detail)


def _port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if host not in ("127.0.0.1", "localhost"):
        raise ValueError(f"{address} is not on this machine")
    return host, int(port)
