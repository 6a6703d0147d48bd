"""Small snapshots and stores, for tests of the state package."""

import json

from language.addresses import BUILTIN_PROVIDER, InstanceAddress, ProviderAddress, Resource
from state.backends.arguments import open_backend
from state.backends.local import LocalBackend
from state.snapshot import Intent, Snapshot, StoredObject
from state.store import Store

PROVIDER = ProviderAddress(BUILTIN_PROVIDER)


def at(name, key=None, deposed=""):
    return InstanceAddress((), Resource("managed", "terraform_data", name), key, deposed)


def thing(identifier, text=None, **fields):
    given = text and {"value": text, "type": "string"}
    attributes = {"id": identifier, "input": given, "output": given, "triggers_replace": None}
    return StoredObject(PROVIDER, json.dumps(attributes, separators=(",", ":")).encode(), **fields)


def intent(name):
    return Intent(at(name), thing(None), f"request-{name}", 1.5)


def holding(**identifiers):
    return Snapshot(objects={at(name): thing(identifier) for name, identifier in identifiers.items()})


def ids(snapshot):
    return {
        address.resource.name + "~" * bool(address.deposed): json.loads(stored.attributes)["id"]
        for address, stored in snapshot.objects.items()
    }


def local_store(folder, **options):
    return Store(LocalBackend(str(folder)).storage("default"), rescue_folder=str(folder), **options)


def remote_store(remote, folder, workspace="default", **options):
    backend = open_backend(remote.kind, remote.arguments, str(folder), str(folder / "backend"))
    return Store(backend.storage(workspace), rescue_folder=str(folder), **options)


def unfolded(store):
    """A journal that never folds before it closes, as in a run that is large or short."""
    journal = store.begin(store.read())
    journal._can_afford_fold = lambda: False
    return journal


def interrupted(store, changes, intents=()):
    """Leave what a run leaves that is killed after one commit."""
    journal = unfolded(store)
    journal.record(changes)
    for each in intents:
        journal.intend(each)
    journal.commit()
