"""Text that is known to parse, as a flat list of tokens. Only the formatter needs them."""

from __future__ import annotations

import re
from typing import TypeAlias

from language.syntax.lexicon import (
    BLOCK_COMMENT,
    HEREDOC_OPENER,
    LINE_COMMENT,
    LINE_TEXT,
    NAME,
    NUMBER,
    QUOTED_TEXT,
    heredoc_closer,
)
from language.syntax.scanner import always_matching

# A kind and its text. Punctuation is its own kind, and the others have the names of the groups below or these:
# open_quote, close_quote, text, heredoc_end, "${" (also for %{) and sequence_end.
Token: TypeAlias = tuple[str, str]

_token = always_matching(
    rf'[ \t]*+(?:(?P<name>{NAME})|(?P<newline>\r?\n)|(?P<string>"{QUOTED_TEXT}")|(?P<number>{NUMBER})'
    rf"|(?P<line_comment>{LINE_COMMENT}\n?)|(?P<comment>{BLOCK_COMMENT})|(?P<heredoc>{HEREDOC_OPENER})"
    r"|(?P<punctuation>[=!<>]=|=>|&&|\|\||::|\.\.\.|~\}|.)|)"
)
_quoted_text = always_matching(QUOTED_TEXT)
_line_text = always_matching(LINE_TEXT)


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    _code(text, 0, tokens)
    return tokens


def _code(text: str, at: int, tokens: list[Token]) -> int:
    """Read up to the end of the text, or of the template sequence that `at` is in."""
    braces = 0
    while kind := (found := _token(text, at)).lastgroup:
        token = found[kind]
        at = found.end()
        if kind == "punctuation":
            if token == '"':
                at = _quoted(text, at, tokens)
                continue
            if token[-1] == "}" and not braces:
                tokens.append(("sequence_end", token))
                break
            braces += (token == "{") - (token == "}")
            kind = token
        tokens.append((kind, token))
        if kind == "heredoc":
            at = _heredoc(text, at, heredoc_closer(token[2:].removeprefix("-").rstrip()), tokens)
    return at


def _sequence(text: str, at: int, tokens: list[Token]) -> int:
    end = at + 2 + text.startswith("~", at + 2)
    tokens.append(("${", text[at:end]))
    return _code(text, end, tokens)


def _quoted(text: str, at: int, tokens: list[Token]) -> int:
    tokens.append(("open_quote", '"'))
    while True:
        found = _quoted_text(text, at)
        if found[0]:
            tokens.append(("text", found[0]))
        if text[found.end()] == '"':
            tokens.append(("close_quote", '"'))
            return found.end() + 1
        at = _sequence(text, found.end(), tokens)


def _heredoc(text: str, at: int, closer: re.Pattern[str], tokens: list[Token]) -> int:
    while not (closing := text[at - 1] == "\n" and closer.match(text, at)):
        if line := _line_text(text, at)[0]:
            tokens.append(("text", line))
            at += len(line)
        else:
            at = _sequence(text, at, tokens)
    tokens.append(("heredoc_end", closing[0]))
    return closing.end()
