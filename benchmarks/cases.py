"""What a workload is: files, and the commands to time on them."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

REVISION = 'variable "revision" {\n  default = 0\n}\n'
MARKER = REVISION + 'resource "terraform_data" "marker" {\n  input = var.revision\n}\n'


class Step(NamedTuple):
    """A step with no name is not shown. It only prepares the next."""

    name: str
    arguments: str
    # Text that a right result prints.
    expected: str = ""
    # Written before the step runs.
    files: Mapping[str, str] = {}


class Case(NamedTuple):
    files: Mapping[str, str]
    steps: Sequence[Step]


Workload = Callable[[int, Random], Case]


def plans(count: int) -> list[Step]:
    return [Step(name, "plan", f"Plan: {count} to add") for name in ("cold plan", "plan")]


def apply(count: int, name: str = "apply") -> Step:
    return Step(name, "apply -auto-approve", f"Resources: {count} added")


def destroy(count: int) -> Step:
    return Step("destroy", "destroy -auto-approve", f"Resources: {count} destroyed")


def lifetime(count: int) -> list[Step]:
    """For a configuration of `count` instances and the marker."""
    return [
        *plans(count + 1),
        apply(count + 1),
        Step("no-op plan", "plan", "No changes"),
        Step("change one", "apply -auto-approve -var revision=1", "0 added, 1 changed, 0 destroyed"),
        Step("state list", "state list", "terraform_data.marker"),
        destroy(count + 1),
    ]
