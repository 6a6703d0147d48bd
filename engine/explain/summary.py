"""A plan in a few lines: destructive changes first, replacements under their root cause, and like with like."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, field

from engine.explain.secrets import Secrets
from engine.explain.wording import own_reason
from engine.plan import REPLACEMENTS, Change, Plan
from language.addresses import InstanceAddress, Target
from language.values.display import attribute_path
from language.values.model import Keyed, Unknown, same

if TYPE_CHECKING:
    from engine.explain.causes import Cause

# Up to this many objects are listed one by one. More are grouped by their block, or failing that, by their type.
_FEW = 8
_MOST_LINES = 10
_MOST_DESTRUCTIVE_LINES = 25
# These leave out the key or module that a change's own heading names, so that one line can stand for many.
_SHARED_REASONS = {
    "delete_because_count_index": "count is lower",
    "delete_because_each_key": "for_each lacks the key",
    "delete_because_no_module": "its module instance is gone",
    "delete_because_no_resource_config": "its block is gone",
    "delete_because_wrong_repetition": "the block is repeated in another way now",
}


class Line(Struct):
    subject: str
    remark: str = ""
    # What the change will cost, in its provider's words.
    consequences: Sequence[str] = ()
    objects: int = 1


class Section(Struct):
    """`action` is that of its changes, or "deferred". `left_out` counts the objects that no line stands for."""

    title: str
    action: str
    lines: list[Line]
    left_out: int = 0
    root_causes: Sequence[str] = ()

    @property
    def objects(self) -> int:
        return self.left_out + sum(line.objects for line in self.lines)


class Summary(Struct):
    sections: list[Section] = field(default_factory=list)
    renames: list[tuple[Target, Target]] = field(default_factory=list)


def summarize(plan: Plan, secrets: Secrets) -> Summary:
    by_action: dict[str, list[Change]] = {}
    for change in plan.changes:
        if change.action != "no-op" and (change.address.resource.mode == "managed" or change.action == "read"):
            by_action.setdefault("replace" if change.action in REPLACEMENTS else change.action, []).append(change)
        if change.importing or change.previous_address:
            by_action.setdefault("import" if change.importing else "move", []).append(change)
    summary = Summary()
    for action, (title, remark) in _KINDS.items():
        if action == "replace" and action in by_action:
            summary.sections += _replacements(plan, by_action[action], secrets)
        elif action in by_action:
            summary.sections.append(_section(title, action, by_action[action], remark, secrets))
    if plan.deferred:
        lines = [
            Line(str(each.address), f"because {each.explanation}" + (f" ({each.span})" if each.span else ""))
            for each in plan.deferred
        ]
        shown = lines[:_MOST_DESTRUCTIVE_LINES]
        summary.sections.append(Section("Deferred to a later round", "deferred", shown, len(lines) - len(shown)))
    if "delete" in by_action and "create" in by_action:
        from engine.explain.renames import find_renames

        summary.renames = find_renames(plan)
    return summary


def _because(change: Change, _: bool) -> str:
    reason = _SHARED_REASONS.get(change.reason) or own_reason(change)
    return f"because {reason}" if reason else ""


def _updated(change: Change, _: bool) -> str:
    """The attributes that change, apart from those that the provider only has to work out again."""
    before, after = change.before, change.after
    if not isinstance(before, Keyed) or not isinstance(after, Keyed):
        return ""
    computed = change.schema.block.holding["computed"]
    names = [name for name, item in sorted(after.items.items()) if not same(before.items.get(name, item), item)]
    names = [name for name in names if not (name in computed and isinstance(after.items[name], Unknown))] or names
    return f"changing {', '.join(names)}" if names else ""


def _moved(change: Change, grouped: bool) -> str:
    return f"from {_name(change.previous_address, grouped)}" if change.previous_address else ""


def _nothing(change: Change, grouped: bool) -> str:
    return ""


# In the order shown: each kind's title, and what to remark on each change, given whether changes are being grouped.
_KINDS: dict[str, tuple[str, Callable[[Change, bool], str]]] = {
    "delete": ("Destroy", _because),
    "replace": ("Replace", _nothing),
    "forget": ("Forget, without destroying", _nothing),
    "update": ("Update in place", _updated),
    "import": ("Import", _nothing),
    "move": ("Move", _moved),
    "create": ("Create", _nothing),
    "read": ("Read during apply", _nothing),
}


def _name(address: InstanceAddress, grouped: bool) -> str:
    """When grouped, each key is a star."""
    if not grouped:
        return address.label
    module = "".join([f"module.{name}." if key is None else f"module.{name}[*]." for name, key in address.module])
    return f"{module}{address.resource}{'' if address.key is None else '[*]'}"


def _section(
    title: str, action: str, changes: Sequence[Change], remark: Callable[[Change, bool], str], secrets: Secrets
) -> Section:
    most = _MOST_DESTRUCTIVE_LINES if action in ("delete", "replace") else _MOST_LINES
    grouped = len(changes) > _FEW
    groups = _group(changes, lambda change: (_name(change.address, grouped), remark(change, grouped)))
    if len(groups) > most:
        groups = _group(changes, lambda change: (f"{change.address.resource.type}.*", ""))
    lines = []
    # What has a cost comes first, so that it is never among the lines left out.
    for (name, text, costs), members in sorted(groups.items(), key=lambda group: not group[0][2])[:most]:
        if len(members) == 1:
            name, text = members[0].address.label, remark(members[0], False)
        lines.append(Line(name, text, [secrets.scrub(each) for each in costs], len(members)))
    return Section(title, action, lines, len(changes) - sum(line.objects for line in lines))


def _group(
    changes: Sequence[Change], describe: Callable[[Change], tuple[str, str]]
) -> dict[tuple[str, str, tuple[str, ...]], list[Change]]:
    groups: dict[tuple[str, str, tuple[str, ...]], list[Change]] = {}
    for change in changes:
        groups.setdefault((*describe(change), tuple(change.consequences)), []).append(change)
    return groups


def _replacements(plan: Plan, changes: Sequence[Change], secrets: Secrets) -> list[Section]:
    from engine.explain.causes import Causes

    causes = Causes(plan, secrets)
    traced = {change.address: causes.of(change) for change in changes}
    many_roots = len({root for cause in traced.values() for root in cause.roots}) > _FEW
    by_roots: dict[tuple[str, ...], list[Change]] = {}
    for change in changes:
        roots = dict.fromkeys(_statement(root, many_roots, located=True) for root in traced[change.address].roots)
        by_roots.setdefault(tuple(roots), []).append(change)

    def remark(change: Change, grouped: bool) -> str:
        return _first_links(traced[change.address], grouped)

    groups = list(by_roots.items())
    sections = []
    for sentences, members in groups[:_MOST_LINES]:
        # The objects that a root cause is about come before those that it reaches.
        members.sort(key=lambda each: all(root.change is not each for root in traced[each.address].roots))
        sections.append(_section("Replace", "replace", members, remark, secrets))
        sections[-1].root_causes = sentences
    if rest := [change for _, members in groups[_MOST_LINES:] for change in members]:
        sections.append(_section("Replace, for other causes", "replace", rest, remark, secrets))
    return sections


def _statement(cause: Cause, grouped: bool, located: bool = False) -> str:
    name = _name(cause.change.address, grouped)
    if cause.path:
        return f"{attribute_path(cause.path)} of {name} {cause.predicate}{cause.place if located else ''}"
    return f"{name} {cause.predicate}"


def _first_links(cause: Cause, grouped: bool) -> str:
    """The start of a chain of causes: the arguments that force the replacement, and what changes the first of them."""
    arguments = [attribute_path(each.path) for each in cause.because if each.path]
    links = [f"because its {', '.join(arguments)} {'change' if arguments[1:] else 'changes'}"] if arguments else []
    further = [above for each in cause.because for above in (each.because if each.path else [each])]
    if further:
        links.append(f"because {_statement(further[0], grouped)}")
    return ", ".join(links)
