"""Colour for text that people read, and keeping other control characters out of it."""

from __future__ import annotations

from typing import Literal, TypeAlias

Colour: TypeAlias = Literal["bold", "dim", "underline", "red", "green", "yellow", "cyan"]

_CODES = {"bold": 1, "underline": 4, "red": 31, "green": 32, "yellow": 33, "cyan": 36, "dim": 90}
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd") | {13: ""}


class Style:
    """`style(text, "red")` is the text in red, or as it is where colour is off."""

    def __init__(self, coloured: bool) -> None:
        self.coloured = coloured

    def __call__(self, text: str, *colours: Colour) -> str:
        if not self.coloured or not text:
            return text
        return f"\x1b[{';'.join([str(_CODES[colour]) for colour in colours])}m{text}\x1b[0m"


PLAIN = Style(False)


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey. Tabs and newlines stay."""
    return text if text.isprintable() else text.translate(_CONTROLS)
