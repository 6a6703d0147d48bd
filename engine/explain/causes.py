"""Why an object changes, traced back to what its author edited."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct, field

from engine.config.bodies import span_of_path
from engine.explain.origins import Origins, changed_attributes, references_at, value_at
from engine.explain.secrets import Secrets
from engine.explain.wording import VERBS, own_reason, shown_at, transition
from engine.plan import Change, Plan
from engine.views.alignment import unchanged
from language.addresses import InstanceAddress
from language.diagnostics import Span
from language.values.model import Keyed, List, Path, Tuple, Value, is_known, same

# Enough to name every root in a summary, and few enough that merging them stays linear.
_MOST_ROOTS = 5


class Cause(Struct, eq=False):
    """That an object changes, or with a `path`, that one of its arguments does."""

    change: Change
    path: Path = ()
    # What follows the object's address or the argument's name: "is replaced", 'goes from "a" to "b"'.
    predicate: str = ""
    span: Span | None = None
    because: list[Cause] = field(default_factory=list)
    # The causes at the ends of `because`. A cause that has none is its own root.
    roots: list[Cause] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f" at {self.span}" if self.span else ""


class Causes:
    def __init__(self, plan: Plan, secrets: Secrets) -> None:
        self._plan = plan
        self._secrets = secrets
        self._origins = Origins(plan)
        self._known: dict[tuple[InstanceAddress, Path], Cause] = {}

    def of(self, change: Change) -> Cause:
        """Chains may be as long as the graph is deep, so this keeps a stack of its own."""
        top = self._cause(change)
        stack = [top]
        while stack:
            cause = stack[-1]
            if not cause.predicate:
                (self._explain_argument if cause.path else self._explain_object)(cause)
                stack += [each for each in cause.because if not each.roots]
                continue
            stack.pop()
            if not cause.roots:
                found = dict.fromkeys(root for each in cause.because for root in each.roots)
                cause.roots = list(found)[:_MOST_ROOTS] or [cause]
        return top

    @cached_property
    def _changes(self) -> dict[InstanceAddress, Change]:
        return {change.address: change for change in self._plan.changes}

    @cached_property
    def _vanished(self) -> set[InstanceAddress]:
        return {change.address for change in self._plan.drift if change.action == "delete"}

    @cached_property
    def _drifted(self) -> dict[InstanceAddress, Change]:
        return {change.address: change for change in self._plan.drift if change.action == "update"}

    def _cause(self, change: Change, path: Path = ()) -> Cause:
        return self._known.setdefault((change.address, path), Cause(change, path))

    def _explain_object(self, cause: Cause) -> None:
        change = cause.change
        cause.predicate = VERBS[change.action]
        if change.address in self._vanished and change.action == "create":
            cause.predicate += ", as it was deleted outside this configuration"
        elif reason := own_reason(change):
            cause.predicate += f", as {self._secrets.scrub(reason)}"
        elif change.triggered_by and change.triggered_by in self._changes:
            cause.predicate += " through replace_triggered_by"
            cause.because = [self._cause(self._changes[change.triggered_by])]
        elif change.action not in ("no-op", "create", "delete", "forget"):
            paths = [leaf for path in self._deciding_paths(change) for leaf in self._narrowed(change, path)]
            cause.because = [self._cause(change, path) for path in paths]

    def _deciding_paths(self, change: Change) -> list[Path]:
        # A set's elements have no names, so a path stops there. Of a path and its parent, the longer says more.
        paths = dict.fromkeys(_named_part(path) for path in change.replace_paths)
        parents = {path[:length] for path in paths for length in range(len(path))}
        if forcing := [path for path in paths if path and path not in parents]:
            return forcing
        changed: list[Path] = [(name,) for name in changed_attributes(change)]
        if change.action == "read":
            return [path for path in changed if self._origins.find(change, path)]
        members = change.schema.block.attributes
        return [
            path
            for path in changed
            if self._is_written(change, path) or not (path[0] in members and members[str(path[0])].computed)
        ]

    def _narrowed(self, change: Change, path: Path) -> list[Path]:
        """The places within an argument that differ, where they are few enough to name."""
        masked = self._secrets.mask_change(change)
        places = _differences(shown_at(masked.before, path), shown_at(masked.after, path), path)
        # What the provider will work out again is an effect of the change, not a cause.
        edited = (each for each in places if self._is_written(change, each) or is_known(value_at(change.after, each)))
        found = list(islice(edited, _MOST_ROOTS))
        return found if 0 < len(found) < _MOST_ROOTS else [path]

    def _is_written(self, change: Change, path: Path) -> bool:
        node = self._plan.graph.resources.get(change.address.config)
        return node is not None and references_at(node.block.body, path) is not None

    def _explain_argument(self, cause: Cause) -> None:
        change, path = cause.change, cause.path
        if node := self._plan.graph.resources.get(change.address.config):
            cause.span = span_of_path(node.block.body, path) or node.block.span
        if found := self._origins.find(change, path):
            origin, name = found
            is_edited = origin.action not in ("create", "read") and self._is_written(origin, (name,))
            cause.predicate = "changes"
            paths = self._narrowed(origin, (name,)) if is_edited else [()]
            cause.because = [self._cause(origin, each) for each in paths]
            return
        cause.predicate = transition(self._secrets.mask_change(change), path)
        drift = self._drifted.get(change.address)
        if drift and not same(value_at(drift.before, path), value_at(drift.after, path)):
            cause.predicate += " (it was changed outside this configuration)"


def _differences(before: Value | None, after: Value | None, path: Path) -> Iterator[Path]:
    if unchanged(before, after):
        return
    if isinstance(before, Keyed) and isinstance(after, Keyed):
        for name in sorted({*before.items, *after.items}):
            yield from _differences(before.items.get(name), after.items.get(name), (*path, name))
    elif isinstance(before, List | Tuple) and isinstance(after, List | Tuple) and len(before.items) == len(after.items):
        for index, (old, new) in enumerate(zip(before.items, after.items, strict=True)):
            yield from _differences(old, new, (*path, index))
    else:
        yield path


def _named_part(path: Path) -> Path:
    return path[: next((index for index, step in enumerate(path) if not isinstance(step, str | int)), len(path))]
