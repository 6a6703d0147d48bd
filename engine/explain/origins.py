"""Which other object's change an argument takes its new value from."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from engine.config.bodies import body_traversals
from engine.config.model import Local, ModuleCall, Output
from engine.graph.model import Edge, Node, ResourceNode
from engine.graph.references import resource_name
from engine.plan import Change, Plan
from language.addresses import ConfigAddress, Key, ModuleAddress
from language.syntax.nodes import Body, Expression, Traversal
from language.syntax.references import traversals
from language.values.marks import strip
from language.values.model import NULL, Keyed, Path, Value, is_known, items_of, same
from language.values.operations import at_path


class _Mention(Struct, frozen=True):
    """A resource that an argument refers to, directly or through locals, variables and outputs."""

    address: ConfigAddress
    key: Key
    # "" where the reference doesn't say, as in `pool[count.index].id` or `pool[*].id`.
    attribute: str


def value_at(value: Value, path: Path) -> Value:
    found = at_path(strip(value), path)
    return NULL if found is None else found


def changed_attributes(change: Change) -> list[str]:
    before, after = strip(change.before), strip(change.after)
    if not isinstance(after, Keyed):
        return []
    old = before.items if isinstance(before, Keyed) else {}
    return [name for name in sorted(after.items) if name not in old or not same(old[name], after.items[name])]


def references_at(body: Body, path: Path) -> list[Traversal] | None:
    """Those of the argument or nested block at `path`. None if it isn't written."""
    name, *rest = [step for step in path if isinstance(step, str)] or [""]
    if name in body.attributes:
        return list(traversals(body.attributes[name].expression))
    blocks = [each for each in body.blocks if name == (each.labels[0] if each.type == "dynamic" else each.type)]
    written = []
    for block in blocks:
        whole = block.type == "dynamic" or block.labels or not rest
        found = list(body_traversals(block.body)) if whole else references_at(block.body, tuple(rest))
        if found is not None:
            written.append(found)
    return [each for found in written for each in found] if written else None


class Origins:
    """Expressions aren't evaluated again. Where a reference could mean several instances, the old values decide."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._instances: dict[ConfigAddress, list[Change]] = {}
        for change in plan.changes:
            if change.action not in ("delete", "forget"):
                self._instances.setdefault(change.address.config, []).append(change)
        self._mentions: dict[tuple[Node, Path], list[_Mention]] = {}
        self._carrying: dict[Node, list[Edge]] = {}
        self._groups: dict[tuple[ConfigAddress, int], dict[ModuleAddress, _Group]] = {}

    def find(self, change: Change, path: Path) -> tuple[Change, str] | None:
        """The object and attribute whose change reaches `path` of `change`, if any does."""
        node = self._plan.graph.resources.get(change.address.config)
        if node is None:
            return None
        if (node, path) not in self._mentions:
            self._mentions[node, path] = self._follow(node, references_at(node.block.body, path) or [])
        before, after = value_at(change.before, path), value_at(change.after, path)
        old, new = set(_texts(before)), set(_texts(after))
        groups = [(mention, self._group(mention.address, change)) for mention in self._mentions[node, path]]
        # First whatever held a value that this argument loses, then whatever else could have changed it.
        held = [
            (mention, each) for mention, group in groups for text in sorted(old - new) for each in group.holding(text)
        ]
        likely = [(mention, each) for mention, group in groups for each in group.likely(mention, change)]
        # A known value may have been edited in place, so it takes evidence to blame another object for it.
        is_sole_source = len(groups) == 1 and bool(groups[0][0].attribute) and _is_derived(node.block.body, path)
        for mention, (origin, attribute) in held + likely:
            theirs = value_at(origin.after, (attribute,))
            if mention.attribute not in ("", attribute) or mention.key not in (None, origin.address.key):
                continue
            if not is_known(after):
                if not is_known(theirs):
                    return origin, attribute
            elif is_known(theirs) and (
                is_sole_source or _carries(new - old, theirs, value_at(origin.before, (attribute,)))
            ):
                return origin, attribute
        return None

    def _group(self, address: ConfigAddress, user: Change) -> _Group:
        """The instances that `user` could refer to: those that share the module instances above both."""
        names = zip(address.path, user.address.module, strict=False)
        depth = next((index for index, (name, step) in enumerate(names) if name != step[0]), None)
        depth = min(len(address.path), len(user.address.module)) if depth is None else depth
        if (address, depth) not in self._groups:
            groups = self._groups[address, depth] = {}
            for change in self._instances.get(address, ()):
                groups.setdefault(change.address.module[:depth], _Group()).add(change)
        return self._groups[address, depth].get(user.address.module[:depth]) or _Group()

    def _follow(self, start: Node, found: list[Traversal]) -> list[_Mention]:
        mentions: dict[_Mention, None] = {}
        seen = {start}
        edges = _edges_of(start, found)
        for edge in edges:
            if isinstance(edge.node, ResourceNode):
                mentions[_Mention(edge.node.address, edge.key, _attribute_named(edge))] = None
            elif edge.node not in seen:
                seen.add(edge.node)
                if edge.node not in self._carrying:
                    self._carrying[edge.node] = self._value_edges(edge.node)
                edges += self._carrying[edge.node]
        return list(mentions)

    def _value_edges(self, node: Node) -> list[Edge]:
        """The edges that carry a value, not those of `depends_on` or conditions."""
        declared = node.declaration
        expression: Expression | None = None
        if isinstance(declared, Local | Output):
            expression = declared.expression
        elif isinstance(declared, ModuleCall):
            return [edge for edge in node.needs if edge.node.kind == "output" or edge.traversal]
        elif node.kind == "variable" and node.path:
            call = self._plan.configuration.modules[node.path[:-1]].calls[node.path[-1]]
            expression = call.arguments.get(node.name.removeprefix("var."))
            if expression and call.repetition and any(each.root == "each" for each in traversals(expression)):
                named = self._plan.graph.named[node.path[:-1]][f"module.{call.name}"]
                return [*_edges_of(node, list(traversals(expression))), named.needs[0]]
        return _edges_of(node, list(traversals(expression))) if expression else []


class _Group:
    """Instances of one resource, indexed by what changes in them."""

    def __init__(self) -> None:
        self._by_key: dict[Key, list[tuple[Change, str]]] = {}
        self._by_old_text: dict[str, list[tuple[Change, str]]] = {}
        self._first: dict[str, tuple[Change, str]] = {}

    def add(self, change: Change) -> None:
        changed = [(change, name) for name in changed_attributes(change)] if change.action != "no-op" else []
        self._by_key.setdefault(change.address.key, changed)
        for each in changed:
            self._first.setdefault(each[1], each)
            for text in _texts(value_at(change.before, (each[1],))):
                self._by_old_text.setdefault(text, []).append(each)

    def holding(self, text: str) -> list[tuple[Change, str]]:
        """A value that many instances held identifies none of them."""
        found = self._by_old_text.get(text, [])
        return found if found and found[0][0] is found[-1][0] else []

    def likely(self, mention: _Mention, user: Change) -> list[tuple[Change, str]]:
        """The changes of the instance that has the mention's key, or else one of the user's, or else of any."""
        keys = mention.key, user.address.key, *(key for _, key in reversed(user.address.module))
        shared = (self._by_key[key] for key in keys if key is not None and key in self._by_key)
        return next(shared, list(self._first.values()))


def _is_derived(body: Body, path: Path) -> bool:
    """Whether a whole argument is computed from just one reference."""
    return len(path) == 1 and len(references_at(body, path) or ()) == 1


def _edges_of(node: Node, found: list[Traversal]) -> list[Edge]:
    if isinstance(node, ResourceNode) and node.block.repetition and any(each.root == "each" for each in found):
        found = [*found, *traversals(node.block.repetition.expression)]
    places = {each.span for each in found}
    return [edge for edge in node.needs if edge.traversal and edge.traversal.span in places]


def _attribute_named(edge: Edge) -> str:
    if edge.traversal is None:
        return ""
    steps = edge.traversal.steps[resource_name(edge.traversal)[1] :]
    return next((str(step.key) for step in steps[:2] if step.is_attribute), "")


def _carries(gained: set[str], after: Value, before: Value) -> bool:
    """Whether something that is new in `after` is part of a text that an argument has gained."""
    joined = "\n".join(gained)
    return any(text in joined for text in set(_texts(after)) - set(_texts(before)))


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str | int) and value != "":
        yield str(value).lower()
    for item in items_of(value):
        yield from _texts(item)
