"""`engine import`"""

from __future__ import annotations

from collections.abc import Mapping

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.session import open_project
from language.address_parsing import parse_instance
from language.addresses import InstanceAddress


def run(invocation: Invocation) -> int:
    if len(invocation.operands) == 1:
        _import_by_id(invocation, invocation.operands[0])
    else:
        address, identifier = invocation.operands
        _import(invocation, {parse_instance(address): identifier})
    invocation.terminal.line(invocation.terminal.style("\nImport successful!", "green"))
    return 0


def _import_by_id(invocation: Invocation, identifier: str) -> None:
    from engine.adoption.by_id import prepare, written

    with open_project(invocation) as project:
        adoption = prepare(project, identifier)
    with written(project.folder, adoption) as name:
        _import(invocation, adoption.identifiers)
    invocation.terminal.line(f"The configuration is in {name}.")


def _import(invocation: Invocation, identifiers: Mapping[InstanceAddress, str]) -> None:
    with open_project(invocation) as project:
        project.import_objects(identifiers)
    for address in identifiers:
        invocation.terminal.line(f"Imported {address}")


COMMAND = Command(
    run=run,
    description="With an address, the object goes to that resource block. With the id alone, a driver finds out what "
    "it is and writes its configuration to a new file. A cluster's pools come with it.",
    example="engine import scaleway_k8s_cluster.main fr-par/11111111-1111-1111-1111-111111111111",
    operands=("[ADDRESS]", "ID"),
    flags=(
        *flags.VARIABLES,
        *flags.LOCKING,
        flags.INPUT,
        flags.PARALLELISM,
        *flags.STATE_FILES,
        flags.IGNORE_REMOTE_VERSION,
    ),
)
