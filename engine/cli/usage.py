"""The help, written from what the commands declare."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import fill, indent

from engine.cli import table
from engine.cli.command import COMMON_FLAGS, Flag

_WIDTH = 100
_GLOBAL_FLAGS = {
    "-chdir=DIR": "Run in another folder.",
    "-sandbox": "Run against emulated clouds, with a state of their own and no account.",
    "-help": "Show this help, or a command's.",
    "-version": 'The same as "version".',
}


def help_for(name: str) -> str:
    """The help of a command, of a group of them, or for "" of the whole program."""
    below = table.subcommands(name)
    if not name:
        main = {each: below.pop(each) for each in table.MAIN_COMMANDS}
        parts = [
            "Usage: engine [global options] COMMAND [options]",
            _columns("Main commands", main),
            _columns("Other commands", below),
            _columns("Global options, before the command", _GLOBAL_FLAGS),
        ]
    elif name in table.GROUPS:
        parts = [f"Usage: engine [global options] {name} COMMAND [options]", f"  {table.GROUPS[name]}."]
    else:
        parts = _command(name)
    if name and below:
        parts.append(_columns("Commands", below))
    return "\n\n".join(parts) + "\n"


def _command(name: str) -> list[str]:
    command = table.load(name)
    paragraphs = [f"{table.SUMMARIES[name]}.", *filter(None, command.description.split("\n\n"))]
    return [
        " ".join([f"Usage: engine [global options] {name} [options]", *command.operands]),
        *(indent(fill(each, _WIDTH - 2, break_on_hyphens=False), "  ") for each in paragraphs),
        _columns("Options", {_spelling(flag): flag.help for flag in (*command.flags, *COMMON_FLAGS)}),
        f"Example:\n{indent(command.example, '  ')}",
    ]


def _spelling(flag: Flag) -> str:
    value = flag.value or ("true" if flag.default else "")
    return f"-{flag.name}={value}" if value else f"-{flag.name}"


def _columns(title: str, rows: Mapping[str, str]) -> str:
    width = max(map(len, rows)) + 4
    lines = [
        fill(text, _WIDTH, initial_indent=f"  {name}".ljust(width), subsequent_indent=" " * width)
        for name, text in rows.items()
    ]
    return "\n".join([f"{title}:", *lines])
