"""`fileset`: the files that match a pattern of `*`, `**`, `?`, `[class]` and `{one,other}`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from language.functions.catalog import builtin
from language.functions.files import cleaned, unreadable
from language.functions.framework import ArgumentError, Environment
from language.values.model import Value
from language.values.sets import make_set
from language.values.strings import normalized
from language.values.types import STRING, set_of

_MAX_ALTERNATIVES = 10_000
_TOKEN = re.compile(r"\\.|\[[!^]?(?:\\.|[^]\\])+\]|\*+|.", re.DOTALL)
_CLASS_PART = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)


@builtin(STRING, STRING, returns=set_of(STRING), uses_environment=True)
def fileset(environment: Environment, path: str, pattern: str) -> Value:
    if "\0" in path + pattern:
        raise ArgumentError(0 if "\0" in path else 1, "a path cannot hold a null character")
    root = os.path.abspath(environment.folder)
    folder = os.path.join(root, path)
    found = set()
    # As in Terraform, wildcards in the path count too.
    for alternative in _alternatives(cleaned(f"{path or '.'}/{pattern}")):
        for match in _matches("/" if os.path.isabs(path) else root, alternative.split("/"), frozenset()):
            if os.path.islink(match) and not os.path.exists(match):
                raise ArgumentError(1, f'it matches "{os.path.relpath(match, root)}", which is a link to nothing')
            if os.path.isfile(match):
                found.add(normalized(os.fsencode(os.path.relpath(match, folder)).decode(errors="replace")))
    return make_set(STRING, list(found))


def _alternatives(pattern: str) -> list[str]:
    """The patterns without braces that a pattern stands for."""
    current = [""]
    # For each open brace: what came before it, and its finished choices.
    opened: list[tuple[list[str], list[str]]] = []
    for token in _TOKEN.findall(pattern):
        if token == "{":
            opened.append((current, []))
            current = [""]
        elif token == "," and opened:
            opened[-1][1].extend(current)
            current = [""]
        elif token == "}" and opened:
            before, choices = opened.pop()
            choices += current
            if len(before) * len(choices) > _MAX_ALTERNATIVES:
                raise ArgumentError(1, f"its braces stand for more than the limit of {_MAX_ALTERNATIVES:,} patterns")
            current = [start + choice for start in before for choice in choices]
        elif token in ("[", "\\"):
            raise ArgumentError(1, f'the pattern has an unfinished "{token}"')
        else:
            current = [each + token for each in current]
    if opened:
        raise ArgumentError(1, 'the pattern has an unfinished "{"')
    return current


def _matches(path: str, parts: list[str], above: frozenset[str]) -> Iterator[str]:
    """`above` holds the folders that `**` is already inside, so that a link back to one of them ends."""
    if not parts:
        yield path
    elif parts[0] == "**":
        real = os.path.realpath(path)
        if real not in above:
            yield from _matches(path, parts[1:] or ["*"], frozenset())
            for entry in _entries(path):
                if entry.is_dir():
                    yield from _matches(entry.path, parts, above | {real})
    elif not re.search(r"[][*?\\]", parts[0]):
        yield from _matches(os.path.join(path, parts[0]), parts[1:], above)
    else:
        fits = re.compile(_expression(parts[0]), re.DOTALL).fullmatch
        for entry in _entries(path):
            if fits(entry.name):
                yield from _matches(entry.path, parts[1:], above)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as problem:
        raise unreadable(folder, problem) from None


def _expression(part: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(part):
        if token[0] == "*":
            runs.append("")
        elif token[0] == "[" and len(token) > 1:
            negated = token[1] in "!^"
            ranges = [(low, high or low) for low, high in _CLASS_PART.findall(token[1 + negated : -1])]
            members = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
            # No name holds a slash, so one keeps the class from being empty.
            runs[-1] += f"[{'^' * negated}/{members}]"
        else:
            runs[-1] += "." if token == "?" else re.escape(token[-1])
    # Each run between stars is taken at its first place and never tried again, which keeps matching polynomial.
    return runs[0] + "".join(f"(?>.*?{run})" for run in runs[1:-1]) + (f".*{runs[-1]}" if runs[1:] else "")
