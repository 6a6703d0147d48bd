"""A graph in the DOT and Mermaid languages. An arrow points at what is needed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from engine.graph.model import Node
from language.addresses import ModulePath, path_text
from language.values.strings import go_quoted


def render_dot(needs: Mapping[Node, Sequence[Node]]) -> str:
    lines = ["digraph G {", '  rankdir = "RL";', '  node [shape = rect, fontname = "sans-serif"];']
    for path, nodes in _by_module(needs).items():
        members = [f"  {go_quoted(_name(node))} [label={go_quoted(_label(node))}];" for node in nodes]
        if path:
            title = [f'  label = "{path_text(path)}"', '  fontname = "sans-serif"']
            members = [f'  subgraph "cluster_{path_text(path)}" {{', *[f"  {each}" for each in title + members], "  }"]
        lines += members
    lines += [f"  {go_quoted(_name(node))} -> {go_quoted(_name(needed))};" for node, needed in _edges(needs)]
    return "\n".join([*lines, "}", ""])


def render_mermaid(needs: Mapping[Node, Sequence[Node]]) -> str:
    modules = _by_module(needs)
    names = {node: f"n{number}" for number, node in enumerate(node for nodes in modules.values() for node in nodes)}
    lines = ["flowchart RL"]
    for number, (path, nodes) in enumerate(modules.items()):
        members = [f'  {names[node]}["{_label(node).replace(chr(34), "#quot;")}"]' for node in nodes]
        if path:
            members = [f'  subgraph m{number}["{path_text(path)}"]', *[f"  {each}" for each in members], "  end"]
        lines += members
    lines += [f"  {names[node]} --> {names[needed]}" for node, needed in _edges(needs)]
    return "\n".join([*lines, ""])


def _label(node: Node) -> str:
    """A module's call and its result have one name."""
    return node.name + " (expand)" * (node.kind == "call")


def _name(node: Node) -> str:
    return str(node) + " (expand)" * (node.kind == "call")


def _by_module(nodes: Iterable[Node]) -> dict[ModulePath, list[Node]]:
    modules: dict[ModulePath, list[Node]] = {}
    for node in sorted(nodes, key=_order):
        modules.setdefault(node.path, []).append(node)
    return modules


def _edges(needs: Mapping[Node, Sequence[Node]]) -> list[tuple[Node, Node]]:
    return [(node, needed) for node in sorted(needs, key=_order) for needed in sorted(needs[node], key=_order)]


def _order(node: Node) -> tuple[ModulePath, str]:
    return node.path, _label(node)
