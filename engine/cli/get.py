"""`engine get`"""

from __future__ import annotations

from functools import partial

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.installing import given_variables, installing
from engine.install.modules import install_modules
from engine.testing.discovery import DEFAULT_TEST_FOLDER


def run(invocation: Invocation) -> int:
    with installing(invocation) as (_, session):
        variables = partial(given_variables, invocation, session)
        test_folder = invocation.text("test-directory", DEFAULT_TEST_FOLDER)
        install_modules(session, variables, invocation.switch("update"), test_folder)
    return 0


COMMAND = Command(
    run=run,
    description='Does only the part of "init" that installs modules.',
    example="engine get -update",
    flags=(
        Flag("update", "Fetch the modules again, at the newest versions allowed."),
        flags.TEST_DIRECTORY,
        *flags.VARIABLES,
    ),
)
