"""How tests came out, and what a runner tells as it goes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct, field

from engine.explain.secrets import Secrets
from engine.plan import Plan, Schemas
from language.addresses import InstanceAddress
from language.diagnostics import Diagnostic
from state.snapshot import Snapshot

# After "fail" the file's other runs go on. After "error" they are skipped.
Status: TypeAlias = Literal["pending", "skip", "pass", "fail", "error"]
_ORDER: tuple[Status, ...] = ("pending", "skip", "pass", "fail", "error")


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=_ORDER.index, default="pending")


class RunResult(Struct):
    name: str
    status: Status = "skip"
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # A Unix time.
    started: float = 0.0
    seconds: float = 0.0
    # What a run that only planned would do, and what one that applied has made.
    plan: Plan | None = None
    state: Snapshot | None = None
    schemas: Schemas = field(default_factory=dict)


class Leftover(Struct):
    """Real objects that a test made and didn't destroy, and the state file that tracks them."""

    path: str
    addresses: list[InstanceAddress]
    # With -sandbox, if they are in it.
    command: str

    @property
    def advice(self) -> str:
        listed = "".join(f"\n  - {each}" for each in self.addresses)
        return (
            f"These may still exist:{listed}\n\nTheir state is kept. To destroy them, run this here, with the "
            f"variables and credentials that the test had:\n\n  {self.command} test -cleanup"
        )


class FileResult(Struct):
    name: str
    runs: list[RunResult] = field(default_factory=list)
    # Those of the file as a whole, and of cleaning up.
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def status(self) -> Status:
        if any(each.severity == "error" for each in self.diagnostics):
            return "error"
        return worst(each.status for each in self.runs) if self.runs else "pass"


class Observer(Protocol):
    # The runner adds to these, and the observer hides them.
    secrets: Secrets

    def found(self, runs_by_file: Mapping[str, Sequence[str]]) -> None: ...

    def warn(self, diagnostics: Sequence[Diagnostic]) -> None: ...

    def file_progress(self, file: str, progress: Literal["starting", "teardown"]) -> None: ...

    def run_progress(self, file: str, run: str, progress: Literal["starting", "teardown"]) -> None: ...

    def run_finished(self, file: str, result: RunResult) -> None: ...

    def left_behind(self, file: str, run: str, leftover: Leftover) -> None: ...

    def file_finished(self, result: FileResult) -> None: ...

    def interrupted(self) -> None: ...
