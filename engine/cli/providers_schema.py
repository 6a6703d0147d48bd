"""`engine providers schema`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project
from engine.install.needs import needs_of
from engine.views.json_values import dump
from engine.views.schema_json import provider_document


def run(invocation: Invocation) -> int:
    if not invocation.switch("json"):
        raise invocation.misuse("The schemas can only be printed as JSON, so -json is required.")
    with open_project(invocation) as project:
        configuration, state = project.configuration, project.state()
        project.catalog.prepare(configuration, state)
        needs = needs_of(configuration, state, builtin=True)
        schemas = {str(need.source): provider_document(project.catalog.create(need.source).schema()) for need in needs}
    invocation.terminal.line(dump({"format_version": "1.0"} | ({"provider_schemas": schemas} if schemas else {})))
    return 0


COMMAND = Command(
    run=run,
    description="Prints the schema of each provider that the configuration or the state uses.",
    example="engine providers schema -json",
    flags=(flags.JSON, *flags.VARIABLES),
)
