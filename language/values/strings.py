"""Strings: their normal form, which is NFC for every value, and their two spellings in quotes."""

from __future__ import annotations

_HCL_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_GO_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v"}
# ASCII characters that no later character can join or change.
_CLOSED_ENDINGS = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def normalized(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def quote(text: str) -> str:
    """`text` as an HCL string literal, which reads back as the same text."""
    text = text.translate(_HCL_ESCAPES).replace("${", "$${").replace("%{", "%%{")
    if not text.isprintable():
        text = "".join(each if each.isprintable() else _unicode_escape(ord(each)) for each in text)
    return f'"{text}"'


def go_quoted(text: str) -> str:
    """`text` as plans and messages show it, with what isn't printable escaped as Go does it."""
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
        return _GO_ESCAPES.get(character) or f"\\x{code:02x}"
    return _unicode_escape(code)


def _unicode_escape(code: int) -> str:
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
