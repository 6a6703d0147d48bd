"""Functions on plain text."""

from __future__ import annotations

from language.functions.arguments import PERHAPS_UNKNOWN_STRING, check_text_length, whole
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, failure
from language.functions.graphemes import graphemes
from language.syntax.lexicon import WHITE_SPACE
from language.values.model import List, Unknown, Value, is_known
from language.values.numbers import Number
from language.values.strings import normalized
from language.values.types import BOOL, NUMBER, STRING, list_of

# Case changes map one character to one, where Python's may give several ("ß" to "SS").


def _title_character(character: str) -> str:
    changed = character.title()
    return changed if len(changed) == 1 else character


def _upper_character(character: str) -> str:
    changed = character.upper()
    return changed if len(changed) == 1 else _title_character(character)


@builtin(STRING, returns=STRING)
def upper(text: str) -> str:
    return text.upper() if text.isascii() else "".join(map(_upper_character, text))


@builtin(STRING, returns=STRING)
def lower(text: str) -> str:
    return text.lower() if text.isascii() else "".join([character.lower()[0] for character in text])


@builtin(STRING, returns=STRING)
def title(text: str) -> str:
    characters = []
    starts_word = True
    for character in text:
        characters.append(_title_character(character) if starts_word else character)
        starts_word = not (character.isalnum() or character == "_") if character.isascii() else character in WHITE_SPACE
    return "".join(characters)


@builtin(STRING, NUMBER, NUMBER, returns=STRING)
def substr(text: str, offset: Number, length: Number) -> str:
    start, count = whole(offset, 1), whole(length, 2)
    rest = graphemes(text)[start:]
    # Terraform takes a length of zero as "all" when it counts from the end.
    return "".join(rest if count < 0 or (count == 0 and start < 0) else rest[:count])


@builtin(STRING, returns=STRING)
def strrev(text: str) -> str:
    return "".join(graphemes(text)[::-1])


@builtin(STRING, STRING, returns=list_of(STRING))
def split(separator: str, text: str) -> Value:
    parts = text.split(separator) if separator else list(text)
    return List(STRING, parts if text.isascii() else list(map(normalized, parts)))


@builtin(STRING, variadic=list_of(STRING), returns=STRING)
def join(separator: str, *lists: List) -> Value:
    if not lists:
        raise failure("It needs at least one list to join.")
    if not all(map(is_known, lists)):
        return Unknown(STRING)
    parts: list[str] = []
    for index, each in enumerate(lists, 1):
        parts += strings_of(each, index)
    check_text_length(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def strings_of(known: List, index: int) -> list[str]:
    """The items of the argument at `index`, a list of strings in which none may be null."""
    strings = [item for item in known.items if isinstance(item, str)]
    if len(strings) < len(known.items):
        position = next(position for position, item in enumerate(known.items) if not isinstance(item, str))
        raise ArgumentError(index, f"item {position} is null")
    return strings


@builtin(STRING, STRING, returns=STRING)
def trim(text: str, characters: str) -> str:
    return text.strip(characters)


@builtin(STRING, STRING, returns=STRING)
def trimprefix(text: str, prefix: str) -> str:
    return text.removeprefix(prefix)


@builtin(STRING, STRING, returns=STRING)
def trimsuffix(text: str, suffix: str) -> str:
    return text.removesuffix(suffix)


@builtin(STRING, returns=STRING)
def trimspace(text: str) -> str:
    return text.strip(WHITE_SPACE)


@builtin(STRING, returns=STRING)
def chomp(text: str) -> str:
    return text.rstrip("\r\n")


@builtin(NUMBER, STRING, returns=STRING)
def indent(spaces: Number, text: str) -> str:
    count = whole(spaces, 0)
    if count < 0:
        raise ArgumentError(0, "it must not be negative")
    check_text_length(len(text) + count * max(text.count("\n"), 1))
    return text.replace("\n", "\n" + " " * count)


@builtin(STRING, STRING, STRING, returns=STRING)
def replace(text: str, search: str, replacement: str) -> str:
    if len(search) > 1 and search[0] == search[-1] == "/":
        from language.functions.regexes import replace_matches

        return replace_matches(text, search[1:-1], replacement)
    check_text_length(len(text) + text.count(search) * (len(replacement) - len(search)))
    return text.replace(search, replacement)


@builtin(PERHAPS_UNKNOWN_STRING, STRING, returns=BOOL)
def startswith(text: str | Unknown, prefix: str) -> Value:
    if isinstance(text, str):
        return text.startswith(prefix)
    known = text.refinement.prefix
    return known.startswith(prefix) if len(known.encode()) >= len(prefix.encode()) else Unknown(BOOL)


@builtin(STRING, STRING, returns=BOOL)
def endswith(text: str, suffix: str) -> bool:
    return text.endswith(suffix)


@builtin(STRING, STRING, returns=BOOL, never_null=False)
def strcontains(text: str, part: str) -> bool:
    return part in text
