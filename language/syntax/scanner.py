"""Reading single tokens at a given offset, and saying what was found instead of the expected one."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias, cast

from language.diagnostics import EngineError, Source, Span, error
from language.syntax.lexicon import ANY_SPACE, INLINE_SPACE, LINE_COMMENT, NAME, is_name
from language.values import numbers

Matcher: TypeAlias = Callable[[str, int], re.Match[str]]


def always_matching(pattern: str) -> Matcher:
    """The `match` of a pattern that can match the empty string."""
    return cast(Matcher, re.compile(pattern).match)


# What lies between two items of a body or object, then the next one's name and equals sign if they are that plain.
next_item = always_matching(
    rf"{INLINE_SPACE}((?:[,\n]|\r\n|{LINE_COMMENT}){ANY_SPACE})?(?:({NAME})[ \t]*+(=(?![=>]))?)?"
)
_inline_space = always_matching(INLINE_SPACE)
_any_space = always_matching(ANY_SPACE)
_name = re.compile(NAME).match

_SPACE_STARTS = frozenset(" \t\r\n#/")
_HINTS = {
    "'": "Strings take double quotes.",
    "`": "Strings take double quotes, or the <<EOT form for several lines.",
    "“": "Strings take straight quotes.",
    "”": "Strings take straight quotes.",
    ";": "Arguments are separated by line breaks, and items by commas.",
    "&": 'Logical "and" is written &&.',
    "|": 'Logical "or" is written ||.',
    "$": "${ } is only written inside a string.",
}


class Scanner:
    """Holds no position of its own: each method takes an offset, and each node's span says where to go on."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text

    def skip(self, at: int, multiline: bool = True) -> int:
        """The offset of the next token. Unless `multiline`, a line break is one."""
        if self.text[at : at + 1] not in _SPACE_STARTS:
            return at
        return (_any_space if multiline else _inline_space)(self.text, at).end()

    def word(self, at: int) -> str:
        """The name that starts at an offset, or "" if none does."""
        found = _name(self.text, at)
        return found[0] if found else ""

    def name(self, at: int, wanted: str) -> str:
        name = self.word(at)
        if not name:
            raise self.expected(wanted, at)
        self.check_name(name, at)
        return name

    def check_name(self, name: str, at: int) -> None:
        if not is_name(name):
            index = next(i for i, each in enumerate(name) if not is_name(f"_{each}" if i else each))
            detail = f"{_character(name[index])} can't be used outside strings and comments."
            raise self.fail("Invalid character", f"{detail} {_HINTS.get(name[index], '')}".rstrip(), at + index)

    def past(self, token: str, at: int, purpose: str, multiline: bool = True) -> int:
        """The offset after `token`, which must come next."""
        at = self.skip(at, multiline)
        if not self.text.startswith(token, at) or (token.isalpha() and self.word(at) != token):
            raise self.expected(f'"{token}" {purpose}', at)
        return at + len(token)

    def fail(self, summary: str, detail: str, start: int, end: int | None = None) -> EngineError:
        return error(summary, detail, Span(self.source, start, min(end or start + 1, len(self.text))))

    def expected(self, wanted: str, at: int, opener: int | None = None) -> EngineError:
        """If the text ends here, the error points at `opener`, the bracket that was left open."""
        character = self.text[at : at + 1]
        word = self.word(at)
        if not character:
            found = "the end of the text"
            at = at if opener is None else opener
        elif self.text.startswith(("\n", "\r\n", "#", "//"), at):
            found = "the end of the line"
        elif self.text.startswith("/*", at):
            found = "a comment that is never closed"
        else:
            found = f'"{word[:40]}"' if is_name(word) else _character(character)
        detail = f"Expected {wanted}, but found {found}. {_HINTS.get(character, '')}".rstrip()
        return self.fail("Invalid syntax", detail, at, at + max(len(word), 1))


def number(token: str, span: Span) -> numbers.Number:
    try:
        value = numbers.parse(token)
    except EngineError as failure:
        raise failure.at(span) from None
    if value is None:
        raise error("Invalid number", "This can't be read as a number.", span)
    return value


def _character(character: str) -> str:
    if character == '"':
        return "a quotation mark"
    return f'"{character}"' if character.isprintable() else f"U+{ord(character):04X}"
