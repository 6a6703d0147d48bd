"""`init`'s part in backends: saving their settings, and moving states from one to the next."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec import Struct

from engine.backend import Variables, ciphers, current_workspace, select_workspace, static_scope, uses_backend
from language.diagnostics import Diagnostic, Source, error, plural
from state import files, format4
from state.backends.local import LocalBackend
from state.errors import Blank
from state.snapshot import Snapshot
from state.storage import DEFAULT_WORKSPACE, Storage
from state.store import Store
from state.workspaces import Workspaces

if TYPE_CHECKING:
    from engine.backend_settings import Chosen, Saved
    from engine.config.model import Module


class BackendOptions(Struct, frozen=True, kw_only=True):
    # Each is NAME=VALUE, or the path of a file of arguments.
    configs: Sequence[str] = ()
    migrate_state: bool = False
    force_copy: bool = False
    reconfigure: bool = False
    lock: bool = True
    lock_timeout: float = 0.0


def initialize_backend(
    folder: str,
    data_dir: str,
    settings: Module,
    variables: Variables,
    options: BackendOptions,
    confirm: Callable[[str], bool],
    say: Callable[[str], None],
) -> None:
    """The settings are saved last, so an init that fails or is killed can be run again."""
    if options.reconfigure and (options.migrate_state or options.force_copy):
        raise error("Invalid arguments", "-reconfigure can't be used with -migrate-state or -force-copy.")
    if not settings.backend and any(options.configs):
        say("Warning: -backend-config is ignored, since there is no backend block. The state is local.")
    if not uses_backend(settings, data_dir):
        return
    from engine.backend_settings import Chosen, from_block, read_saved, write_saved

    saved = None if options.reconfigure else read_saved(data_dir)
    chosen, block_hash, unchanged = None, 0, not saved and not options.reconfigure
    if settings.backend:
        chosen = from_block(settings.backend, static_scope(folder, settings, variables))
        block_hash = chosen.hash()
        chosen, unchanged = _complete(chosen, saved, options.configs, folder)
    cipher, plan_cipher, _ = ciphers(folder, settings, variables)

    def warn(warning: Diagnostic) -> None:
        say(f"Warning: {warning}")

    def workspaces(backend: Chosen | None) -> Workspaces:
        opened = backend.open(folder, data_dir) if backend else LocalBackend(folder)
        return Workspaces(opened, cipher, plan_cipher, folder, warn)

    if saved and not unchanged and not (options.migrate_state or options.force_copy):
        raise error(
            "Backend configuration changed",
            "Add -migrate-state to take the state along, or -reconfigure to leave it where it is.",
            chosen.span if chosen else None,
        )
    target = workspaces(chosen)
    # Reaching it now shows a wrong bucket or password before anything depends on it.
    probe = target.backend.storage(current_workspace(data_dir) if target.backend.has_workspaces else DEFAULT_WORKSPACE)
    probe.read()
    probe.close()
    moved: list[str] = []
    if not unchanged:
        source = workspaces(Chosen(saved.type, saved.config) if saved else None)
        moved = _migrate(source, target, options, confirm, say)
    write_saved(data_dir, chosen, block_hash)
    if not target.backend.has_workspaces and current_workspace(data_dir) != DEFAULT_WORKSPACE:
        select_workspace(data_dir, DEFAULT_WORKSPACE)
    for name in () if saved else moved:
        _retire(source, name, options)
    if not unchanged:
        say(f'The state is now kept by the "{chosen.kind if chosen else "local"}" backend.')


def _complete(block: Chosen, saved: Saved | None, configs: Sequence[str], folder: str) -> tuple[Chosen, bool]:
    """The block with -backend-config's arguments, and whether that is what was saved."""
    from engine.backend_settings import same_settings
    from language.evaluator import ConstantScope
    from language.syntax.files import parse_body, read_source

    if saved and not configs and block.is_saved_as(saved):
        return block.with_saved(saved), True
    for text in filter(None, configs):
        name, equals, value = text.partition("=")
        if not equals:
            block.add(parse_body(read_source(os.path.join(folder, text), text)), ConstantScope())
        elif _takes_collection(block, name.strip()):
            block.add(parse_body(Source("-backend-config", f"{text}\n")), ConstantScope())
        else:
            block.values[name.strip()] = value
            block.spans.pop(name.strip(), None)
    return block, bool(saved and saved.type == block.kind and same_settings(block.checked(), saved))


def _takes_collection(block: Chosen, name: str) -> bool:
    from msgspec import inspect

    from state.backends.arguments import settings_type

    info = inspect.type_info(settings_type(block.kind))
    assert isinstance(info, inspect.StructType)
    kinds = [kind for field in info.fields if field.name == name for kind in getattr(field.type, "types", ())]
    return any(isinstance(kind, inspect.CollectionType | inspect.DictType | inspect.StructType) for kind in kinds)


def _migrate(
    source: Workspaces,
    target: Workspaces,
    options: BackendOptions,
    confirm: Callable[[str], bool],
    say: Callable[[str], None],
) -> list[str]:
    """Copy each workspace that holds anything. Returns those that the target now has."""
    timeout = options.lock_timeout if options.lock else None
    names = source.names()
    if not target.backend.has_workspaces and (
        others := [name for name in names[1:] if _contents(source.store(name)).objects]
    ):
        raise error(
            "The new backend has no workspaces",
            f"It can't take the state of {', '.join(others)}. Move or delete those workspaces first.",
        )
    moved = []
    for name in names if target.backend.has_workspaces else names[:1]:
        if _same_file(source.store(name).storage, target.store(name).storage):
            continue
        with ExitStack() as locks:
            old = locks.enter_context(source.locked(name, "migration", timeout))
            snapshot = _contents(old)
            if not (snapshot.objects or snapshot.outputs or snapshot.pending):
                if name not in target.names():
                    target.create(name, timeout)
                continue
            # Another name for the same place, such as a new password, would otherwise wait for its own lock.
            present = _contents(target.store(name))
            if present.lineage == snapshot.lineage and format4.same_content(present, snapshot):
                moved.append(name)
                continue
            new = locks.enter_context(target.locked(name, "migration", timeout))
            question = f"Copy the state from {old.storage.place} to {new.storage.place}?"
            if tracked := _contents(new).managed_count:
                question += f" That would replace a state that tracks {plural(tracked, 'object')}."
            if options.force_copy or confirm(question):
                new.replace(snapshot)
                moved.append(name)
                say(f"Copied the state to {new.storage.place}.")
    return moved


def _contents(store: Store) -> Snapshot:
    """When the references move a local state away, they leave an empty file beside its backup."""
    try:
        return store.read()
    except Blank as problem:
        if store.storage.is_remote:
            raise
        store.warn("An empty state was taken for one that has been moved", problem.diagnostics[0].detail)
        return Snapshot()


def _same_file(first: Storage, second: Storage) -> bool:
    return not (first.is_remote or second.is_remote) and os.path.realpath(first.place) == os.path.realpath(second.place)


def _retire(source: Workspaces, name: str, options: BackendOptions) -> None:
    """Leave only a backup of a default local state, so that no later init offers to copy it over a newer one."""
    with source.locked(name, "migration", options.lock_timeout if options.lock else None) as store:
        snapshot = store.read()
        sealed = store.cipher.seal_state(format4.encode(snapshot), snapshot.serial, snapshot.lineage)
        files.write(store.storage.backup_path, sealed)
        store.delete()
