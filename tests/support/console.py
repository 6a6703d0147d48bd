"""What an expression shows in a reference's console, and what it shows here, in one form that can be compared.

To record new cases, append their expressions to a file in tests/language/functions/cases, one a line, and run
`tests/peers/offline .venv/bin/python -m tests.support.console FILE...`.
"""

import os
import pty
import re
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

from language.diagnostics import EngineError, Source
from language.evaluator import Scope, evaluate
from language.functions import Environment
from language.syntax.parser import parse_expression
from language.values.display import display
from language.values.model import EPHEMERAL, UNKNOWN, Marked, Object, type_of
from tests.support.tools import reference

ARROW = "  =>  "
_MODULE = """
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
resource "terraform_data" "late" { input = "x" }
variable "ephemeral" {
  default   = "e"
  ephemeral = true
}
locals { unknown = terraform_data.late.output }
"""
_SYMBOLS = {"local": Object({"unknown": UNKNOWN}), "var": Object({"ephemeral": Marked("e", EPHEMERAL)})}
_PROMPT = b"\x1b[J\x1b[2K\r>  \x08"


def value_of(expression, folder=".", applying=True, **symbols):
    """An expression may use `local.unknown`, `var.ephemeral` and `symbols`."""
    scope = Scope()
    scope.environment = Environment(str(folder), applying, "")
    return evaluate(parse_expression(Source("test", expression)), scope, _SYMBOLS | symbols)


def shown(expression, folder="."):
    try:
        value = value_of(expression, folder)
    except EngineError:
        return "error"
    return _one_line(display(value), _type_text(type_of(value)))


def _type_text(type_):
    if type_.kind == "tuple":
        return f"tuple([{''.join(_type_text(each) + ',' for each in type_.elements)}])"
    if type_.kind == "object":
        return f"object({{{''.join(f'{name}:{_type_text(each)},' for name, each in type_.attributes.items())}}})"
    return f"{type_.kind}({_type_text(type_.element)})" if hasattr(type_, "element") else type_.kind


def _one_line(value, type_):
    value = value.replace("\n", "⏎").replace("\r", "␍") if "<<" in value else re.sub(r"\n *", "", value)
    return f"{value} : {''.join(type_.split()).replace(',)', ')')}"


class Console:
    """Piped input shows only its last result, so this types at a terminal."""

    def __init__(self, folder, name="terraform"):
        Path(folder, "main.tf").write_text(_MODULE)
        self._terminal, other_end = pty.openpty()
        termios.tcsetwinsize(other_end, (50, 30_000))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
        self._process = subprocess.Popen([reference(name), "console", "-no-color"], cwd=folder, **streams)
        os.close(other_end)
        self._read(_PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def _answer(self, expression):
        os.write(self._terminal, expression.encode() + b"\n")
        return "\n".join(self._read(b"\r\n" + _PROMPT).split("\r\n")[1:-1])

    def _read(self, ending):
        output = bytearray()
        while not output.endswith(ending):
            output += os.read(self._terminal, 1 << 16)
        return output.decode(errors="replace")

    def shown(self, expression):
        value = self._answer(expression)
        if value.startswith("\nError: "):
            return "error"
        # `type` of an unknown value is itself unknown, but not of a tuple that holds one.
        return _one_line(value, "".join(self._answer(f"type([{expression}])").split())[len("tuple([") : -len(",])")])


def cases_in(path):
    """Each line of a file of cases, as an expression and what it showed. Comments and blank lines show nothing."""
    return [line.partition(ARROW)[::2] for line in Path(path).read_text().split("\n")[:-1]]


def _record(path):
    with tempfile.TemporaryDirectory() as folder, Console(folder, "tofu" if "tofu" in path else "terraform") as console:
        lines = [text + ARROW + console.shown(text) if text[:1] not in "#" else text for text, _ in cases_in(path)]
    Path(path).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        _record(argument)
