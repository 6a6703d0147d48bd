"""`engine output`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.session import copied_secrets, new_secrets, open_project, sandbox_hint
from engine.views.json_values import dump, known_part
from engine.views.state_text import render_outputs
from language.diagnostics import error, suggest, warning
from language.values.display import display
from language.values.model import Keyed, Null, Sequential, Value
from state.snapshot import Snapshot


def run(invocation: Invocation) -> int:
    form = invocation.one_of("json", "raw")
    terminal = invocation.terminal
    if form == "raw" and not invocation.operands:
        raise invocation.misuse("-raw prints one output, so it needs a NAME.")
    with open_project(invocation) as project:
        snapshot = project.state()
        if not snapshot.outputs and form != "json":
            detail = "Declare an output in the root module, and apply it." + sandbox_hint(project)
            terminal.report([warning("No outputs found", detail)])
        elif invocation.operands:
            terminal.write(_one(snapshot, invocation.operands[0], form))
        elif form == "json":
            from engine.views.state_json import outputs_document

            terminal.line(dump(outputs_document(snapshot.outputs), indent=2))
        else:
            terminal.write(render_outputs(snapshot.outputs, copied_secrets(project, snapshot, new_secrets(invocation))))
    return 0


def _one(snapshot: Snapshot, name: str, form: str) -> str:
    if name not in snapshot.outputs:
        detail = (
            f"The state has no such output. One that is new must be applied first.{suggest(name, snapshot.outputs)}"
        )
        raise error(f'Output "{name}" not found', detail)
    value = snapshot.outputs[name].value
    if form == "raw":
        return _raw(name, value)
    return (dump(known_part(value)) if form == "json" else display(value)) + "\n"


def _raw(name: str, value: Value) -> str:
    if isinstance(value, Null | Keyed | Sequential):
        what = "null" if isinstance(value, Null) else f"of type {value.type.kind}"
        raise error(
            "Unsupported value for -raw", f'-raw prints a string, number or bool. "{name}" is {what}: use -json.'
        )
    return value if isinstance(value, str) else display(value)


COMMAND = Command(
    run=run,
    description="The list hides sensitive values. Asking for one by name, or for JSON, shows them.",
    example="engine output -raw kubeconfig",
    operands=("[NAME]",),
    flags=(
        flags.JSON,
        Flag("raw", "Print a string as it is, without quotes or a newline."),
        flags.SHOW_SENSITIVE,
        flags.STATE,
        *flags.VARIABLES,
    ),
)
