"""From the words of a command line to a command's exit status."""

from __future__ import annotations

import os
from collections.abc import Sequence

from engine.cli import table
from engine.cli.command import Invocation
from engine.views.terminal import Terminal
from language.diagnostics import Diagnostic, EngineError, error, is_utf8, suggest

_HELP = ("-h", "-help", "--help")
_VERSION = ("-v", "-version", "--version")


def main(arguments: Sequence[str]) -> int:
    terminal = Terminal(colour="-no-color" not in arguments)
    try:
        _check_encoding(arguments)
        original_folder = _working_folder()
        words, sandbox = _take_global_options(arguments)
        name, words = _take_name(words)
        if name not in table.SUMMARIES or any(word in _HELP for word in words):
            return _show_help(name, words, terminal)
        command = table.load(name)
        invocation = Invocation(name, command, [*_from_environment(name), *words], sandbox, original_folder)
        terminal = invocation.terminal
        return command.run(invocation)
    except EngineError as failure:
        terminal.report(failure.diagnostics)
    except KeyboardInterrupt:
        terminal.report([Diagnostic("Interrupted")])
    return 1


def _take_global_options(arguments: Sequence[str]) -> tuple[list[str], bool]:
    """Obeys -chdir. Returns the other words with the command's name first, and whether -sandbox was among them."""
    sandbox = False
    passed_on: list[str] = []
    rest = iter(arguments)
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or word in _VERSION:
            words = ["version" if word in _VERSION else word, *rest]
            return [*words, *passed_on], sandbox
        if name == "chdir":
            _change_folder(value if equals else next(rest, ""))
        elif name == "sandbox" and not equals:
            sandbox = True
        elif word in _HELP or name == "no-color":
            passed_on.append(word)
        else:
            raise error(
                "Invalid arguments",
                f"-{name} is not a global option. Only -chdir=DIR and -sandbox come before the command.",
            )
    return passed_on, sandbox


def _check_encoding(arguments: Sequence[str]) -> None:
    for position, word in enumerate(arguments, 1):
        if not is_utf8(word):
            raise error("Invalid arguments", f"Argument {position} is not UTF-8.")


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError as failure:
        raise error("No working directory", f"{failure.strerror}.") from None


def _change_folder(folder: str) -> None:
    try:
        os.chdir(folder)
    except OSError as failure:
        raise error("Invalid -chdir option", f'Cannot work in "{folder}": {failure.strerror}.') from None


def _take_name(words: list[str]) -> tuple[str, list[str]]:
    """The longest name that the words begin with, which is "" if they name nothing, and the words after it."""
    if words[:1] == ["help"]:
        words = [*words[1:], "-help"]
    for length in 2, 1:
        name = " ".join(words[:length])
        name = table.ALIASES.get(name, name)
        if name in table.UNSUPPORTED:
            raise error(f'The command "{name}" is not supported', table.UNSUPPORTED[name])
        if name in table.SUMMARIES or name in table.GROUPS:
            return name, words[length:]
    return "", words


def _show_help(name: str, words: Sequence[str], terminal: Terminal) -> int:
    """Help that was asked for succeeds. The other statuses are Terraform's."""
    from engine.cli.usage import help_for

    if name not in table.SUMMARIES and words and not words[0].startswith("-"):
        within = f"engine {name}".strip()
        hint = suggest(words[0], table.subcommands(name))
        detail = f'"{within}" has no command "{words[0]}".{hint}\n\nRun "{within} -help" to see them all.'
        terminal.report([Diagnostic("Unknown command", detail)])
        return 1
    if any(word in _HELP for word in words):
        terminal.write(help_for(name))
        return 0
    terminal.write_error(help_for(name))
    return 1 if name else 127


def _from_environment(name: str) -> list[str]:
    """The words of TF_CLI_ARGS_<name> and TF_CLI_ARGS, which come before those that were typed."""
    words: list[str] = []
    for variable in f"TF_CLI_ARGS_{name.replace(' ', '_').replace('-', '_')}", "TF_CLI_ARGS":
        if text := os.environ.get(variable):
            import shlex

            try:
                words += shlex.split(text)
            except ValueError as failure:
                raise error(f"Invalid {variable}", f"It can't be split into arguments: {failure}.") from None
    return words
