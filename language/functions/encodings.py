"""Base64, gzip and URL encodings."""

from __future__ import annotations

from binascii import Error, a2b_base64, b2a_base64

from language.functions.arguments import MAX_TEXT_LENGTH, check_text_length
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError
from language.values.types import STRING


def to_base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def from_base64(text: str) -> bytes:
    """The bytes of a function's first argument. Line breaks in it are ignored."""
    text = text.replace("\r", "").replace("\n", "")
    try:
        if len(text) % 4 or text.endswith("==="):
            raise Error
        return a2b_base64(text, strict_mode=True)
    except ValueError:
        raise ArgumentError(0, "it is not valid Base64") from None


def decoded_text(data: bytes) -> str:
    """What a function's first argument decoded to, as text."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise ArgumentError(0, "what it decodes to is not UTF-8 text") from None


@builtin(STRING, returns=STRING)
def base64encode(text: str) -> str:
    return to_base64(text.encode())


@builtin(STRING, returns=STRING)
def base64decode(encoded: str) -> str:
    return decoded_text(from_base64(encoded))


@builtin(STRING, returns=STRING)
def base64gzip(text: str) -> str:
    from language.functions.gzip.stream import compress

    return to_base64(compress(text.encode()))


@builtin(STRING, returns=STRING)
def base64gunzip(encoded: str) -> str:
    import gzip
    import io
    import zlib

    compressed = from_base64(encoded)
    try:
        if not compressed:
            raise EOFError
        data = gzip.GzipFile(fileobj=io.BytesIO(compressed)).read(MAX_TEXT_LENGTH + 1)
    except (OSError, EOFError, zlib.error):
        raise ArgumentError(0, "what it decodes to is not valid gzip data") from None
    check_text_length(len(data))
    return decoded_text(data)


@builtin(STRING, returns=STRING)
def urlencode(text: str) -> str:
    from urllib.parse import quote_plus

    return quote_plus(text)


@builtin(STRING, returns=STRING)
def urldecode(encoded: str) -> str:
    import re
    from urllib.parse import unquote_to_bytes

    if re.search("%(?![0-9a-fA-F]{2})", encoded):
        raise ArgumentError(0, 'every "%" in it must be followed by two hexadecimal digits')
    return decoded_text(unquote_to_bytes(encoded.replace("+", " ")))
