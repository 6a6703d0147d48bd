"""What a command declares, and what it is given when it runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from engine.views.terminal import Terminal
from language.diagnostics import EngineError, error, suggest

_BOOLEANS = dict.fromkeys(("1", "t", "true"), True) | dict.fromkeys(("0", "f", "false"), False)
# As in Terraform, their warnings go to standard output: some CI systems fail a step that writes to standard error.
_PROSE_COMMANDS = ("apply", "destroy", "get", "import", "init", "plan", "refresh", "test", "validate")


class Flag(Struct, frozen=True):
    """A switch, unless it has a `value`: the word that stands for its value in the help."""

    name: str
    help: str
    value: str = ""
    # Whether a switch is on until `-name=false` is given.
    default: bool = False


class Command(Struct, frozen=True, kw_only=True):
    """`run` returns the exit status, or raises an `EngineError` for status 1."""

    run: Callable[[Invocation], int]
    example: str
    description: str = ""
    # As the help shows them: "NAME" is required, "[NAME]" optional, and "NAME..." may be repeated.
    operands: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()


# Every command takes these.
COMMON_FLAGS = (
    Flag("no-color", "Print no colour."),
    Flag("compact-warnings", "Show only the summary of each warning."),
    Flag("consolidate-warnings", "Show one of each group of similar warnings. With false, show all.", default=True),
    Flag("consolidate-errors", "Show one of each group of similar errors."),
)


class Invocation:
    """One run of a command. Where a flag is given twice, the last one counts."""

    def __init__(self, name: str, command: Command, words: Sequence[str], sandbox: bool, original_folder: str) -> None:
        self.name = name
        self.sandbox = sandbox
        # The working directory before -chdir.
        self.original_folder = original_folder
        self.operands: list[str] = []
        # Each flag's name and value, in the order given.
        self.given: list[tuple[str, str]] = []
        self._flags = {flag.name: flag for flag in (*command.flags, *COMMON_FLAGS)}
        self._parse(words)
        self._count_operands(command.operands)
        self.terminal = Terminal(
            colour=not self.switch("no-color"),
            can_ask="input" not in self._flags or self.switch("input"),
            compact_warnings=self.switch("compact-warnings"),
            consolidated=[each for each in ("warning", "error") if self.switch(f"consolidate-{each}s")],
            for_people=name in _PROSE_COMMANDS and not self.switch("json"),
        )

    def declares(self, name: str) -> bool:
        return name in self._flags

    def texts(self, name: str) -> list[str]:
        return [value for each, value in self.given if each == name]

    @property
    def variable_inputs(self) -> list[tuple[str, str]]:
        """The -var and -var-file flags, whose order decides which value wins."""
        return [(name, value) for name, value in self.given if name in ("var", "var-file")]

    def text(self, name: str, default: str = "") -> str:
        return [default, *self.texts(name)][-1]

    def switch(self, name: str) -> bool:
        """A switch that the command doesn't declare is off."""
        if value := self.text(name):
            return _BOOLEANS[value]
        return name in self._flags and self._flags[name].default

    def integer(self, name: str, minimum: int = 0) -> int | None:
        if not self.texts(name):
            return None
        text = self.text(name)
        if not re.fullmatch("[0-9]{1,18}", text) or int(text) < minimum:
            raise self.misuse(f'-{name} takes a whole number from {minimum} up, not "{text}".')
        return int(text)

    def seconds(self, name: str) -> float:
        """A duration as Go writes it, such as 1m30s. It is 0 if it isn't given."""
        if not self.texts(name):
            return 0.0
        from language.durations import seconds

        length = seconds(self.text(name))
        if length is None:
            raise self.misuse(f'-{name} takes a duration such as 30s or 1m30s, not "{self.text(name)}".')
        return length

    def one_of(self, *names: str) -> str:
        """Which of these switches is on, or "". Two of them together are refused."""
        chosen = [name for name in names if self.switch(name)]
        if len(chosen) > 1:
            raise self.misuse(f"-{chosen[0]} and -{chosen[1]} can't be used together.")
        return chosen[0] if chosen else ""

    def misuse(self, detail: str) -> EngineError:
        return error("Invalid arguments", f'{detail}\n\nRun "engine {self.name} -help" for its usage.')

    def _parse(self, words: Sequence[str]) -> None:
        rest = iter(words)
        for word in rest:
            name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
            flag = self._flags.get(name)
            if word == "--":
                self.operands += rest
            # An id to import may be a negative number.
            elif word == "-" or not word.startswith("-") or (self.operands and not flag and word[1].isdigit()):
                self.operands.append(word)
            elif flag is None and name in ("sandbox", "chdir"):
                raise self.misuse(f'-{name} comes before the command, as in "engine {word} {self.name}".')
            elif flag is None:
                raise self.misuse(f"There is no flag -{name}." + suggest(f"-{name}", (f"-{n}" for n in self._flags)))
            elif flag.value:
                found = value if equals else next(rest, None)
                if found is None:
                    raise self.misuse(f"-{name} needs a value: -{name}={flag.value}.")
                self.given.append((name, found))
            elif equals and value.lower() not in _BOOLEANS:
                raise self.misuse(f'-{name} is true or false, not "{value}".')
            else:
                self.given.append((name, value.lower() or "true"))

    def _count_operands(self, declared: Sequence[str]) -> None:
        required = [each for each in declared if not each.startswith("[")]
        if len(self.operands) < len(required):
            raise self.misuse(f"{required[len(self.operands)].rstrip('.')} is missing.")
        if len(self.operands) > len(declared) and not any("..." in each for each in declared):
            raise self.misuse(f'"{self.operands[len(declared)]}" is one argument too many.')
