"""`engine completion`"""

from __future__ import annotations

from engine.cli import table
from engine.cli.command import COMMON_FLAGS, Command, Flag, Invocation

# Each script asks the program, so that it never goes out of date. Where there is no answer, files are offered.
_SCRIPTS = {
    "bash": """\
_engine() {
  COMPREPLY=($("$1" completion "-line=${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _engine engine
""",
    "zsh": """\
_engine() {
  local -a found
  found=($($words[1] completion "-line=${words[1,CURRENT]}" 2>/dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _engine engine
""",
    "fish": """\
complete -c engine -a '(engine completion -line=(commandline -cp) 2>/dev/null)'
""",
}


def run(invocation: Invocation) -> int:
    if invocation.texts("line"):
        invocation.terminal.write("".join([f"{word}\n" for word in completions(invocation.text("line"))]))
    elif invocation.operands and invocation.operands[0] in _SCRIPTS:
        invocation.terminal.write(_SCRIPTS[invocation.operands[0]])
    else:
        raise invocation.misuse(f"Name a shell: {', '.join(_SCRIPTS)}.")
    return 0


def completions(line: str) -> list[str]:
    """The words that could finish the last one of a command line."""
    *before, begun = line.split(" ")
    words = [word for word in before[1:] if word and not word.startswith("-")]
    name = next((each for each in (" ".join(words[:2]), " ".join(words[:1])) if each in table.SUMMARIES), "")
    if not begun.startswith("-"):
        offered = list(table.subcommands(" ".join(words)))
    else:
        names = [flag.name for flag in (*table.load(name).flags, *COMMON_FLAGS)] if name else []
        dashes = "--" if begun.startswith("--") else "-"
        offered = [dashes + each for each in (*names, *(() if words else ("chdir", "sandbox", "version")), "help")]
    return sorted(word for word in offered if word.startswith(begun))


COMMAND = Command(
    run=run,
    description="SHELL is bash, zsh or fish. Add the example to the shell's start-up file.",
    example='eval "$(engine completion bash)"',
    operands=("[SHELL]",),
    flags=(Flag("line", "Print the words that could finish this command line. The scripts use it.", "TEXT"),),
)
