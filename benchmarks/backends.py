"""The fleet, with its state in each remote backend. The servers are those of the tests, and need the `test` extra."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from random import Random
from typing import Any

from benchmarks.cases import Case
from benchmarks.workloads import fleet

SERVERS = ExitStack()


@cache
def _remotes() -> Callable[[str], Any]:
    from tests.support.backends import servers

    return SERVERS.enter_context(servers())


def fleet_in(kind: str, size: int, rng: Random) -> Case:
    files, steps = fleet(size, rng)
    return Case({**files, "backend.tf": _remotes()(kind).block}, steps)
