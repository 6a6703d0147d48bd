"""`engine console`"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import copied_secrets, open_project
from engine.explain.secrets import Secrets
from engine.views.run_text import TextView
from engine.views.terminal import Terminal
from language.diagnostics import EngineError
from language.evaluator import Scope, evaluate
from language.syntax.files import decode_source
from language.syntax.nodes import Call
from language.syntax.parser import parse_expression
from language.syntax.references import calls
from language.values.display import display
from language.values.model import type_of
from language.values.types import CollectionType, ObjectType, TupleType, Type

_HELP = 'Type an expression, such as cidrsubnet(var.cidr, 4, 1) or type(local.pools). "exit" or Ctrl-D leaves.'


def run(invocation: Invocation) -> int:
    terminal = invocation.terminal
    interactive = sys.stdin.isatty()
    with open_project(invocation, TextView(terminal, quiet=True)) as project:
        scope = project.scope()
        secrets = copied_secrets(project, project.state())
        answer = None
        for text in _expressions(_typed_lines(terminal) if interactive else sys.stdin):
            try:
                answer = _HELP if text == "help" else _answer(text, scope, secrets)
            except EngineError as failure:
                if not interactive:
                    raise
                terminal.report(failure.diagnostics)
                continue
            if interactive:
                terminal.line(answer)
        # From a pipe, only the last answer is printed.
        if not interactive and answer is not None:
            terminal.line(answer)
    return 0


def _typed_lines(terminal: Terminal) -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> ") + "\n"
    terminal.line()


def _expressions(lines: Iterable[str]) -> Iterator[str]:
    """An expression goes on while a bracket is open, or until an empty line."""
    text = ""
    for line in lines:
        text += line
        if text.strip() == "exit":
            return
        if not line.strip() or not _is_unfinished(text):
            if text.strip():
                yield text.strip()
            text = ""
    if text.strip():
        yield text.strip()


def _is_unfinished(text: str) -> bool:
    bare = re.sub(r'"(?:[^"\\\n]|\\.)*"|(?:#|//).*', "", text)
    return sum(map(bare.count, "([{")) > sum(map(bare.count, ")]}"))


def _answer(text: str, scope: Scope, secrets: Secrets) -> str:
    expression = parse_expression(decode_source(os.fsencode(text + "\n"), "<console-input>"))
    if isinstance(expression, Call) and expression.name == "type" and len(expression.arguments) == 1:
        return _type_text(type_of(evaluate(expression.arguments[0], scope)))
    value = evaluate(expression, scope)
    revealed = any(call.name == "nonsensitive" for call in calls(expression))
    return display(value if revealed else secrets.mask(value))


def _type_text(type_: Type, pad: str = "") -> str:
    inner = pad + "    "
    if isinstance(type_, CollectionType):
        element = _type_text(type_.element, inner)
        return f"{type_.kind}(\n{inner}{element},\n{pad})" if "\n" in element else f"{type_.kind}({element})"
    if isinstance(type_, ObjectType) and type_.attributes:
        lines = [f"{inner}{name}: {_type_text(each, inner)},\n" for name, each in type_.attributes.items()]
        return f"object({{\n{''.join(lines)}{pad}}})"
    if isinstance(type_, TupleType) and type_.elements:
        lines = [f"{inner}{_type_text(each, inner)},\n" for each in type_.elements]
        return f"tuple([\n{''.join(lines)}{pad}])"
    return {"object": "object({})", "tuple": "tuple([])"}.get(type_.kind, type_.kind)


COMMAND = Command(
    run=run,
    description="On a terminal it prints each answer. From a pipe it prints the last one.",
    example="echo 'cidrsubnet(\"10.0.0.0/16\", 8, 2)' | engine console",
    flags=(*flags.VARIABLES, flags.STATE),
)
