"""gRPC calls over one HTTP/2 connection, one call at a time.

grpcio can't be used: plugins present a P-521 certificate, which its TLS library refuses. With a connection for each
call in flight, the calling thread does its own I/O and nothing needs multiplexing.
"""

from __future__ import annotations

import struct
import time
from collections.abc import Iterator
from functools import cache
from socket import socket

_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 8, 9
_END_STREAM = _ACK = 1
_END_HEADERS, _PADDED, _PRIORITY = 4, 8, 32
_HEADER_TABLE_SIZE, _ENABLE_PUSH, _INITIAL_WINDOW_SIZE = 1, 2, 4
_FIRST_WINDOW, _LARGEST_WINDOW, _FRAME_SIZE = 65_535, 2**31 - 1, 16_384
# A frame's length and type share the first word.
_FRAME = struct.Struct(">IBI")
_MESSAGE = struct.Struct(">BI")
_SETTING = struct.Struct(">HI")
# Go's server pings after every request, to size its window. Those answers can travel with the next request.
_PROMPT_ANSWERS_AFTER = 1.0
_UNKNOWN, UNIMPLEMENTED = 2, 12


class StatusError(Exception):
    """A call that ended with a gRPC status and no answer."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message or f"gRPC status {code}")
        self.code = code


class Connection:
    """A lost connection is an `OSError`."""

    def __init__(self, stream: socket) -> None:
        self._socket = stream
        self._reader = stream.makefile("rb", buffering=65_536)
        self.last_used = time.monotonic()
        self._stream = -1
        self._first_window = self._connection_window = self._stream_window = _FIRST_WINDOW
        self._received = 0
        self._body = bytearray()
        self._trailers = b""
        self._ended = False
        # With no header table, a block of headers decodes on its own, so those of successful calls are never decoded.
        settings = {_HEADER_TABLE_SIZE: 0, _ENABLE_PUSH: 0, _INITIAL_WINDOW_SIZE: _LARGEST_WINDOW}
        self._outbox = [
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
            _frame(_SETTINGS, 0, 0, b"".join(_SETTING.pack(*each) for each in settings.items())),
            _frame(_WINDOW_UPDATE, 0, 0, (_LARGEST_WINDOW - _FIRST_WINDOW).to_bytes(4)),
        ]

    def call(self, path: str, request: bytes) -> bytes:
        self._send(path, request)
        while not self._ended:
            self._receive()
        answer = self._take_message()
        if answer is None:
            raise self._status()
        return answer

    def follow(self, path: str) -> Iterator[bytes]:
        """The messages of a method that streams its answers."""
        self._send(path, b"")
        while not self._ended:
            self._receive()
            while (message := self._take_message()) is not None:
                yield message

    def settle(self) -> None:
        """Wait for the server's settings."""
        self._flush()
        self._receive()

    def limit(self, seconds: float) -> Connection:
        """Give up on any later silence this long."""
        self._socket.settimeout(seconds)
        return self

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _send(self, path: str, request: bytes) -> None:
        self.last_used = time.monotonic()
        self._stream += 2
        self._stream_window = self._first_window
        self._ended = False
        self._trailers = b""
        self._body.clear()
        self._outbox.append(_frame(_HEADERS, _END_HEADERS, self._stream, _headers(path)))
        data = _MESSAGE.pack(0, len(request)) + request
        sent = 0
        while sent < len(data) and not self._ended:
            size = min(len(data) - sent, _FRAME_SIZE, self._connection_window, self._stream_window)
            if size <= 0:
                self._flush()
                self._receive()
                continue
            flags = _END_STREAM if sent + size == len(data) else 0
            self._outbox.append(_frame(_DATA, flags, self._stream, data[sent : sent + size]))
            sent += size
            self._connection_window -= size
            self._stream_window -= size
        self._flush()

    def _flush(self) -> None:
        if self._outbox:
            self._socket.sendall(b"".join(self._outbox))
            self._outbox.clear()

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise ConnectionResetError("the plugin closed the connection")
        return data

    def _receive(self) -> None:
        word, flags, stream = _FRAME.unpack(self._read(_FRAME.size))
        kind, payload = word & 0xFF, self._read(word >> 8)
        if kind == _DATA:
            self._count_received(len(payload))
        if stream == 0:
            self._receive_control(kind, flags, payload)
        elif stream != self._stream:
            return
        elif kind == _DATA:
            self._body += _unpadded(payload, flags)
            self._ended = bool(flags & _END_STREAM)
        elif kind == _HEADERS and flags & _END_STREAM:
            self._trailers = _unpadded(payload, flags)[5 if flags & _PRIORITY else 0 :]
            self._ended = bool(flags & _END_HEADERS)
        elif kind == _CONTINUATION and self._trailers:
            self._trailers += payload
            self._ended = bool(flags & _END_HEADERS)
        elif kind == _WINDOW_UPDATE:
            self._stream_window += int.from_bytes(payload)
        elif kind == _RESET:
            self._ended = True

    def _receive_control(self, kind: int, flags: int, payload: bytes) -> None:
        if kind == _WINDOW_UPDATE:
            self._connection_window += int.from_bytes(payload)
        elif kind == _PING and not flags & _ACK:
            self._outbox.append(_frame(_PING, _ACK, 0, payload))
            if time.monotonic() - self.last_used > _PROMPT_ANSWERS_AFTER:
                self._flush()
        elif kind == _SETTINGS and not flags & _ACK:
            window = dict(_SETTING.iter_unpack(payload)).get(_INITIAL_WINDOW_SIZE, self._first_window)
            self._stream_window += window - self._first_window
            self._first_window = window
            self._outbox.append(_frame(_SETTINGS, _ACK, 0, b""))
            self._flush()

    def _count_received(self, size: int) -> None:
        self._received += size
        if self._received > _LARGEST_WINDOW // 2:
            self._outbox.append(_frame(_WINDOW_UPDATE, 0, 0, self._received.to_bytes(4)))
            self._received = 0
            self._flush()

    def _take_message(self) -> bytes | None:
        body = self._body
        if len(body) < _MESSAGE.size or len(body) < (end := _MESSAGE.size + _MESSAGE.unpack_from(body)[1]):
            return None
        message = bytes(body[_MESSAGE.size : end])
        del body[:end]
        return message

    def _status(self) -> StatusError:
        from urllib.parse import unquote

        from hpack import Decoder

        trailers = {str(header[0]): str(header[1]) for header in Decoder().decode(self._trailers)}
        return StatusError(int(trailers.get("grpc-status", _UNKNOWN)), unquote(trailers.get("grpc-message", "")))


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return _FRAME.pack(len(payload) << 8 | kind, flags, stream) + payload


def _unpadded(payload: bytes, flags: int) -> bytes:
    return payload[1 : len(payload) - payload[0]] if flags & _PADDED else payload


@cache
def _headers(path: str) -> bytes:
    """HPACK's simplest form: a zero, then the name and the value, each after a length below 127."""
    headers = {
        ":method": "POST",
        ":scheme": "https",
        ":path": path,
        ":authority": "localhost",
        "content-type": "application/grpc",
        "te": "trailers",
    }
    return "".join(f"\0{len(name):c}{name}{len(value):c}{value}" for name, value in headers.items()).encode()
