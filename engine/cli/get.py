"""`engine get`"""

from __future__ import annotations

from functools import partial

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.installing import given_variables, installing
from engine.install.modules import install_modules


def run(invocation: Invocation) -> int:
    with installing(invocation) as (_, session):
        install_modules(session, partial(given_variables, invocation, session), invocation.switch("update"))
    return 0


COMMAND = Command(
    run=run,
    description='Does only the part of "init" that installs modules.',
    example="engine get -update",
    flags=(Flag("update", "Fetch the modules again, at the newest versions allowed."), *flags.VARIABLES),
)
