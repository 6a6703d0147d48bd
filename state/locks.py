"""Who holds a lock, in the JSON that Terraform and OpenTofu write and read."""

from __future__ import annotations

import os
import pwd

from msgspec import DecodeError, Struct, field, json

from language.stamps import new_uuid, utc_time
from state import TERRAFORM_VERSION
from state.errors import StateError

_OPERATIONS = {"plan": "OperationTypePlan", "apply": "OperationTypeApply", "refresh": "OperationTypeRefresh"}


class Heartbeat(Struct, frozen=True):
    """Only our locks have one. A holder whose `count` stands still for `lease` seconds is dead."""

    version: int
    lease: float = 0.0
    count: int = 0
    # Names one set of process ids, so that a run on the same machine can tell at once whether `pid` is alive.
    machine: str = ""
    pid: int = 0


class LockInfo(Struct, frozen=True, rename="pascal", omit_defaults=True):
    id: str = field(default="", name="ID")
    operation: str = ""
    info: str = ""
    who: str = ""
    version: str = ""
    created: str = ""
    path: str = ""
    heartbeat: Heartbeat | None = None


class LockHeld(StateError):
    def __init__(self, place: str, holder: LockInfo) -> None:
        facts = {"ID": holder.id, "Operation": holder.operation, "Who": holder.who, "Created": holder.created}
        lines = "".join(f"\n  {name + ':':<11}{fact}" for name, fact in facts.items() if fact)
        super().__init__(
            "Error acquiring the state lock",
            f"Another run holds the lock on {place}.{lines}\n\n"
            'Wait for it with -lock-timeout. If that run is certainly over, use "engine force-unlock ID".',
        )
        self.holder = holder


def check_lock_id(place: str, holder: LockInfo, lock_id: str) -> None:
    """For `force-unlock`, which only releases the lock that it was told to. An unreadable lock has no id."""
    if holder.id and holder.id != lock_id:
        raise StateError("Wrong lock ID", f'The lock on {place} has the ID "{holder.id}", not "{lock_id}".')


def new_lock(operation: str, path: str) -> LockInfo:
    return LockInfo(new_uuid(), _OPERATIONS.get(operation, operation), "", who(), TERRAFORM_VERSION, utc_time(), path)


def parse_lock(data: bytes | None) -> LockInfo:
    """A lock that can't be read is still a lock, of an unknown holder."""
    try:
        return json.decode(data or b"{}", type=LockInfo)
    except (DecodeError, ValueError):
        return LockInfo()


def who() -> str:
    try:
        user = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        user = str(os.getuid())
    return f"{user}@{os.uname().nodename}"
