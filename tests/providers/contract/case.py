"""For each resource type: a first configuration, and a change to each argument with what its fact sheet says of it.

Steps add up. A step's first path is the argument that it is about. None takes an argument out.
"""

from msgspec import Struct

UPDATE, REPLACE = "update", "delete-then-create"


class Case(Struct, kw_only=True):
    type: str
    first: dict
    steps: list
    # A request that changes the object behind the engine's back, with {} for the last part of its id.
    drift: tuple
    drift_action: str = UPDATE
    # The import ids besides its own id, as its attributes fill them in.
    import_ids: tuple = ()
    # HCL for what it refers to.
    around: str = ""


def updates(changes, prefix=""):
    return [(UPDATE, {prefix + path: value}) for path, value in changes.items()]


def replacements(changes, prefix=""):
    return [(REPLACE, {prefix + path: value}) for path, value in changes.items()]
