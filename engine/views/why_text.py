"""The whole chain of causes for one object, and what depends on it."""

from __future__ import annotations

from collections import Counter

from engine.explain.causes import Cause, Causes
from engine.explain.secrets import Secrets
from engine.explain.wording import VERBS
from engine.graph.model import ResourceNode
from engine.plan import Change, Plan
from engine.views.style import Style, printable
from language.addresses import ConfigAddress, Target
from language.diagnostics import error, suggest
from language.values.display import attribute_path

# A longer chain goes on without further indentation.
_DEEPEST = 12


def render_why(plan: Plan, target: Target, style: Style, secrets: Secrets) -> str:
    changes = [change for change in plan.changes if target.contains(change.address)]
    deferred = [each for each in plan.deferred if _overlap(target, each.address)]
    blocks = {address.config for address in plan.prior_state.objects if target.contains(address)}
    blocks |= {change.address.config for change in changes}
    if not blocks and not deferred:
        hint = suggest(str(target), [str(change.address) for change in plan.changes])
        raise error("No such object", f"Neither the plan nor the state has {target}.{hint}")
    causes = Causes(plan, secrets)
    parts = [explanation(causes.of(change), style, secrets) for change in changes if change.action != "no-op"]
    parts += [f"{style(str(each.address), 'bold')} is deferred,\n  because {each.explanation}\n" for each in deferred]
    parts = parts or [f"{style(str(target), 'bold')} stays as it is.\n"]
    return "\n".join([*parts, _dependents(plan, blocks, style)])


def explanation(top: Cause, style: Style, secrets: Secrets, most_lines: int | None = None) -> str:
    lines = [f"{style(str(top.change.address), 'bold')} {printable(top.predicate)}"]
    stack = [(each, top.change, 1) for each in reversed(top.because)]
    told: set[Cause] = set()
    while stack and len(lines) != most_lines:
        cause, about, depth = stack.pop()
        repeated = " (see above)" if cause in told and cause.because else ""
        lines.append(f"{'  ' * min(depth, _DEEPEST)}because {printable(_clause(cause, about))}{repeated}")
        if not repeated:
            stack += [(each, cause.change, depth + 1) for each in reversed(cause.because)]
        told.add(cause)
    if stack:
        lines += [f"  ... and in the end because {printable(_clause(root, top.change))}" for root in top.roots]
    lines += [style(f"! {printable(secrets.scrub(each))}", "yellow") for each in top.change.consequences]
    return "\n".join([*lines, ""])


def _clause(cause: Cause, about: Change) -> str:
    """`about` is the object of the clause before."""
    if not cause.path:
        return f"{cause.change.address} {cause.predicate}"
    name = attribute_path(cause.path)
    subject = f"its {name}" if cause.change is about else f"{name} of {cause.change.address}"
    return f"{subject} {cause.predicate}{cause.place}"


def _overlap(first: Target, second: Target) -> bool:
    shorter, longer = sorted([str(first), str(second)], key=len)
    return longer == shorter or longer.startswith((f"{shorter}.", f"{shorter}["))


def _dependents(plan: Plan, blocks: set[ConfigAddress], style: Style) -> str:
    graph = plan.graph
    own = {graph.resources[block] for block in blocks if block in graph.resources}
    reached = graph.descendants(own) - own
    fates: dict[ConfigAddress, Counter[str]] = {}
    for change in plan.changes:
        fates.setdefault(change.address.config, Counter())[VERBS[change.action]] += 1
    lines = []
    for node in graph.nodes:
        if node in reached and isinstance(node, ResourceNode):
            counts = fates.get(node.address, Counter())
            fate = ", ".join([f"{verb} ({count})" if counts.total() > 1 else verb for verb, count in counts.items()])
            lines.append(f"  {node} {fate}".rstrip())
        elif node in reached and node.kind == "output" and not node.path:
            lines.append(f"  {node}")
    return "\n".join([style("What depends on it:", "bold"), *lines, ""]) if lines else "Nothing depends on it.\n"
