"""`engine providers`"""

from __future__ import annotations

from collections.abc import Iterator

from engine.cli import flags
from engine.cli.command import Command, Invocation
from engine.cli.installing import installing
from engine.config.model import Configuration
from engine.config.versions import parse_constraints
from engine.install.lockfile import read_locks
from engine.install.needs import needs_of, service_of
from engine.install.plugins import describe_service
from engine.stored import providers_in
from language.addresses import ModulePath
from language.registries import canonical, spellings


def run(invocation: Invocation) -> int:
    with installing(invocation) as (project, session):
        configuration, state = project.configuration, project.state()
        lines = ["", "Providers required by configuration:", ".", *_tree(configuration, (), "")]
        if stored := sorted({address.source for address in providers_in(state)}):
            lines += ["", "Providers required by state:", "", *(f"    provider[{source}]" for source in stored)]
        locks = read_locks(session.folder)
        needs = needs_of(configuration, state)
        lines += ["", "Served by:", ""] if needs else []
        for need in needs:
            service, override = service_of(need), session.settings.dev_overrides.get(canonical(need.source))
            locked = next(
                (f"v{locks[each].version}" for each in spellings(need.source) if each in locks), "not installed"
            )
            version = f" ({locked})" if service.wants_plugin and not override else ""
            lines.append(f"    {need.source}: {describe_service(service, override)}{version}")
    invocation.terminal.line("\n".join(lines))
    return 0


def _tree(configuration: Configuration, path: ModulePath, indent: str) -> Iterator[str]:
    module = configuration.modules[path]
    required = {f"provider[{each.source}] {parse_constraints(each.version)}" for each in module.requirements.values()}
    branches = [(text.rstrip(), "") for text in sorted(required)] + [(f"module.{name}", name) for name in module.calls]
    for number, (text, call) in enumerate(branches, 1):
        last = number == len(branches)
        yield f"{indent}{'└──' if last else '├──'} {text}"
        if call:
            yield from _tree(configuration, (*path, call), indent + ("    " if last else "│   "))


COMMAND = Command(run=run, example="engine providers", flags=flags.VARIABLES)
