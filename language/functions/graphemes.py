"""Splitting text into what a reader sees as characters: the grapheme clusters of Unicode 15 (UAX #29)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

# Spelled out, as `\X` follows later versions of Unicode, which join Indic consonants that Terraform counts apart.
_CLUSTER = r"""
    \r\n | [\r\n\p{GCB=Control}]
  | \p{GCB=Prepend}*
    (?: \p{GCB=L}* (?: \p{GCB=V}+ | \p{GCB=LV} \p{GCB=V}* | \p{GCB=LVT} ) \p{GCB=T}* | \p{GCB=L}+ | \p{GCB=T}+
      | \p{GCB=RI}{2}
      | \p{Extended_Pictographic} (?: \p{GCB=Extend}* \u200d \p{Extended_Pictographic} )*
      | [^\r\n\p{GCB=Control}] )
    [\p{GCB=Extend}\u200d\p{GCB=SpacingMark}]*
"""


def graphemes(text: str) -> Sequence[str]:
    # Nothing below the combining marks joins its neighbour, except CR LF.
    if (text.isascii() or max(text) < "\u0300") and "\r\n" not in text:
        return text
    return _splitter()(text)


@cache
def _splitter() -> Callable[[str], list[str]]:
    import regex

    split: Callable[[str], list[str]] = regex.compile(_CLUSTER, regex.VERBOSE).findall
    return split
