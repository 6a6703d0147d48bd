"""`engine init`"""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING

from engine.backend_init import BackendOptions, initialize_backend
from engine.cli import flags
from engine.cli.command import Command, Flag, Invocation
from engine.cli.installing import given_variables, installing
from engine.config.loader import load, load_settings
from engine.install.modules import copy_module, install_modules
from engine.install.needs import needs_of
from engine.install.plugins import Options, install_plugins
from engine.install.session import Session
from engine.testing.discovery import DEFAULT_TEST_FOLDER
from engine.views.installing import InstallStream
from language.diagnostics import EngineError

if TYPE_CHECKING:
    from engine.project import Project
    from state.snapshot import Snapshot


def run(invocation: Invocation) -> int:
    if invocation.text("lockfile") not in ("", "readonly"):
        raise invocation.misuse('The only mode of -lockfile is "readonly".')
    folders = [each for each in invocation.texts("plugin-dir") if each]
    options = Options(invocation.switch("upgrade"), bool(invocation.text("lockfile")), folders)
    if options.upgrade and options.readonly:
        raise invocation.misuse("-upgrade and -lockfile=readonly can't be used together.")
    view = InstallStream(invocation.terminal) if invocation.switch("json") else None
    with installing(invocation, view) as (project, session):
        variables = partial(given_variables, invocation, session)
        if source := invocation.text("from-module"):
            copy_module(session, source)
        if invocation.switch("backend") and not invocation.sandbox:
            _initialize_backend(invocation, session)
        if invocation.switch("get"):
            test_folder = invocation.text("test-directory", DEFAULT_TEST_FOLDER)
            configuration = install_modules(session, variables, options.upgrade, test_folder)
        else:
            configuration = load(session.folder, session.data_dir, variables)
        for each in configuration.warnings:
            session.progress.warn(each)
        install_plugins(session, needs_of(configuration, _state(invocation, project)), options)
        empty = "" if configuration.sources else " It has no configuration files yet."
        session.progress.say(f"The folder is initialized.{empty}")
    return 0


def _initialize_backend(invocation: Invocation, session: Session) -> None:
    options = BackendOptions(
        configs=invocation.texts("backend-config"),
        migrate_state=invocation.switch("migrate-state"),
        force_copy=invocation.switch("force-copy"),
        reconfigure=invocation.switch("reconfigure"),
        lock=invocation.switch("lock"),
        lock_timeout=invocation.seconds("lock-timeout"),
    )
    settings = load_settings(session.folder)
    variables = cache(partial(given_variables, invocation, session, settings))
    confirm, say = invocation.terminal.confirm, session.progress.say
    initialize_backend(session.folder, session.data_dir, settings, variables, options, confirm, say)


def _state(invocation: Invocation, project: Project) -> Snapshot | None:
    """An object that is no longer configured still needs its plugin, to be destroyed."""
    try:
        return project.state()
    except EngineError:
        if invocation.switch("backend"):
            raise
        return None


COMMAND = Command(
    run=run,
    description="Built-in drivers and local modules need no init. It is always safe to run again.",
    example="engine init -upgrade",
    flags=(
        Flag("upgrade", "Take the newest modules and plugins that the constraints allow."),
        Flag("plugin-dir", "Take plugins only from this mirror. May be repeated.", "DIR"),
        Flag("lockfile", 'With "readonly", fail rather than change the lock file\'s versions.', "MODE"),
        Flag("get", "Install modules. With false, they must be installed already.", default=True),
        Flag("from-module", "First copy this module into the folder, which must be empty.", "SOURCE"),
        Flag("backend", "Set up the backend. With false, leave it as it is.", default=True),
        Flag("backend-config", "A backend argument, or a file of them. May be repeated.", "NAME=VALUE|PATH"),
        Flag("migrate-state", "Move the state to the backend that is now configured."),
        Flag("force-copy", "The same, without asking."),
        Flag("reconfigure", "Use the backend that is now configured, and move nothing."),
        flags.TEST_DIRECTORY,
        *flags.VARIABLES,
        *flags.LOCKING,
        flags.INPUT,
        flags.IGNORE_REMOTE_VERSION,
        flags.JSON,
    ),
)
