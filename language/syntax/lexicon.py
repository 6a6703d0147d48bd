"""The pieces that the patterns of the parser and the formatter are built from."""

import re

# Everything outside ASCII is let in here, and `is_name` has the last word. Unicode classes are slow to compile.
NAME = r"[^\0-@\[-^`{-\x7f][^\0-,./:-@\[-^`{-\x7f]*+"
NUMBER = r"[0-9](?:\.*[0-9]+|\.*[eE][+-]?[0-9])*"
BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
LINE_COMMENT = r"(?:#|//)[^\n]*+"
INLINE_SPACE = rf"[ \t]*+(?>(?:{BLOCK_COMMENT}[ \t]*+)*)"
ANY_SPACE = rf"[ \t\n]*+(?>(?:(?:\r\n|{LINE_COMMENT}|{BLOCK_COMMENT})[ \t\n]*+)*)"
HEREDOC_OPENER = rf"<<(-?)({NAME})\r?\n"
# A template's text up to its next sequence: in quotes, and on one line of a heredoc or file.
QUOTED_TEXT = r'(?>(?:[^"\\$%\r\n]++|\\[^\r\n]|\$\$\{|%%\{|[$%](?!\{))*)'
LINE_TEXT = r"(?>(?:[^$%\n]++|\$\$\{|%%\{|[$%](?!\{))*)\n?"
# What Unicode calls white space. Python's own idea of it also takes in four control characters.
WHITE_SPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def is_name(text: str) -> bool:
    """Whether text is an HCL identifier."""
    return text.replace("-", "_").isidentifier() and text[0] != "-"


def heredoc_closer(marker: str) -> re.Pattern[str]:
    """Matches the line that ends a heredoc, without its line ending."""
    return re.compile(rf"[^\S\n]*{re.escape(marker)}[^\S\n]*?(?=\r?\n|\Z)")
