"""Every string value is in Unicode normal form C."""

from __future__ import annotations

_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v"}
# ASCII characters that no later character can join or change.
_CLOSED_ENDINGS = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def normalized(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def go_quoted(text: str) -> str:
    """In double quotes, with what isn't printable escaped as Go does it."""
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{text if text.isprintable() else "".join(map(_escaped, text))}"'


def safe_prefix(text: str) -> str:
    """The part of `text` that stays as it is, whatever is appended."""
    if not text or text[-1] in _CLOSED_ENDINGS:
        return normalized(text)
    from language.functions.graphemes import graphemes

    return "".join(graphemes(normalized(text))[:-1])


def _escaped(character: str) -> str:
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80:
        return _ESCAPES.get(character) or f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
