"""`modules/modules.json`, where `init` notes which module it installed for each call. Terraform defines the format."""

from __future__ import annotations

import os

import msgspec

from engine.config.model import ModuleCall
from engine.config.sources import is_local
from engine.config.versions import parse_constraints, parse_version
from engine.install.module_sources import is_same_source
from language.addresses import ModulePath
from language.diagnostics import error


class Record(msgspec.Struct, rename="pascal", omit_defaults=True):
    # The names of the calls that lead to the module, with dots between them.
    key: str
    source: str
    dir: str
    version: str = ""


class Manifest(msgspec.Struct, rename="pascal"):
    modules: list[Record] | None = None


def manifest_path(data_dir: str | os.PathLike[str]) -> str:
    return os.path.join(data_dir, "modules", "modules.json")


def read_manifest(data_dir: str | os.PathLike[str]) -> dict[str, Record]:
    path = manifest_path(data_dir)
    try:
        with open(path, "rb") as file:
            manifest = msgspec.json.decode(file.read() or b"{}", type=Manifest)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as failure:
        detail = f'{path}: {failure}. Delete it, and run "engine init".'
        raise error("Cannot read the list of installed modules", detail) from None
    return {record.key: record for record in manifest.modules or ()}


def satisfies(record: Record, call: ModuleCall) -> bool:
    """Whether what was installed is still what a call asks for."""
    if is_local(record.source) or not record.source or not is_same_source(call.source, record.source):
        return False
    if not call.version:
        return True
    return bool(record.version) and parse_constraints(call.version, for_provider=False).allows(
        parse_version(record.version)
    )


def installed_folder(records: dict[str, Record], path: ModulePath, call: ModuleCall) -> str:
    record = records.get(".".join(path))
    if record is None:
        raise error("Module is not installed", f'Run "engine init" to fetch {call.source}.', call.span)
    if not satisfies(record, call):
        installed = f"{record.source} {record.version}".rstrip()
        detail = f'What is installed is {installed}. Run "engine init" to fetch what this call now asks for.'
        raise error("Module source or version has changed", detail, call.source_span)
    return record.dir.replace("\\", "/")
