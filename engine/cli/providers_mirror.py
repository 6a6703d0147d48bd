"""`engine providers mirror`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.installing import PLATFORM, installing
from engine.install.needs import needs_of
from engine.install.platforms import mirror_plugins


def run(invocation: Invocation) -> int:
    with installing(invocation) as (project, session):
        needs, platforms = needs_of(project.configuration), invocation.texts("platform")
        mirror_plugins(session, needs, platforms, invocation.operands[0], invocation.switch("lock-file"))
    return 0


COMMAND = Command(
    run=run,
    description="The folder serves as a filesystem mirror, and as a network mirror behind any web server.",
    example="engine providers mirror -platform=linux_arm64 /srv/providers",
    operands=("DIR",),
    flags=(
        PLATFORM,
        Flag("lock-file", "Take the locked versions. With false, take the newest allowed.", default=True),
        *flags.VARIABLES,
    ),
)
