"""`engine providers lock`"""

from __future__ import annotations

from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.installing import PLATFORM, installing
from engine.install.needs import needs_of
from engine.install.platforms import lock_plugins
from engine.install.selection import DIRECT
from engine.install.settings import Method
from language.address_parsing import parse_provider_source
from language.registries import canonical

_MIRRORS = {"fs-mirror": "filesystem_mirror", "net-mirror": "network_mirror"}


def run(invocation: Invocation) -> int:
    mirrors = [Method(kind, invocation.text(flag)) for flag, kind in _MIRRORS.items() if invocation.text(flag)]
    if len(mirrors) > 1:
        raise invocation.misuse("-fs-mirror and -net-mirror can't be used together.")
    with installing(invocation) as (project, session):
        needs = {canonical(need.source): need for need in needs_of(project.configuration)}
        chosen = dict.fromkeys(canonical(parse_provider_source(each)) for each in invocation.operands)
        if unused := chosen.keys() - needs.keys():
            raise invocation.misuse(f"The configuration doesn't use {min(unused)}.")
        lock_plugins(
            session, [needs[each] for each in chosen or needs], invocation.texts("platform"), mirrors or DIRECT
        )
    return 0


COMMAND = Command(
    run=run,
    description="Asks each provider's own registry, whatever the CLI configuration says. It installs nothing.",
    example="engine providers lock -platform=linux_amd64 -platform=darwin_arm64",
    operands=("[PROVIDER...]",),
    flags=(
        PLATFORM,
        Flag("fs-mirror", "Ask this filesystem mirror instead.", "DIR"),
        Flag("net-mirror", "Ask this network mirror instead.", "URL"),
        *flags.VARIABLES,
    ),
)
