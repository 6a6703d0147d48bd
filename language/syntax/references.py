"""What an expression refers to. No walk here recurses, except into a `for`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from language.syntax import nodes
from language.syntax.nodes import Call, Expression, For, Literal, Traversal

_CHILDREN: dict[type[Expression], Callable[[Any], Sequence[Expression]]] = {
    nodes.Literal: lambda _: (),
    nodes.Traversal: lambda _: (),
    nodes.SplatItem: lambda _: (),
    nodes.Access: lambda node: (node.source,),
    nodes.Index: attrgetter("source", "key"),
    nodes.Splat: attrgetter("source", "each"),
    nodes.Call: attrgetter("arguments"),
    nodes.Unary: lambda node: (node.operand,),
    nodes.Binary: attrgetter("left", "right"),
    nodes.Conditional: attrgetter("condition", "if_true", "if_false"),
    nodes.Parenthesized: lambda node: (node.inner,),
    nodes.TupleConstructor: attrgetter("items"),
    nodes.ObjectConstructor: lambda node: [each for item in node.items for each in item if type(each) is not Literal],
    nodes.For: lambda node: [each for each in (node.collection, node.key, node.value, node.condition) if each],
    nodes.Template: attrgetter("parts"),
    nodes.Interpolation: lambda node: (node.inner,),
    nodes.TemplateFor: lambda node: (node.loop,),
}
# The second argument of `convert` is a type, whose keywords only look like references and calls.
_EVALUATED = _CHILDREN | {
    nodes.Call: lambda node: node.arguments[:1] if node.name in ("convert", "core::convert") else node.arguments
}


def as_traversal(expression: Expression) -> Expression:
    """Where only a name can stand, `null`, `true` and `false` are names too: one provider is called null."""
    start = expression.source if isinstance(expression, nodes.Access) else expression
    if isinstance(start, Literal) and start.span.text in ("null", "true", "false"):
        return Traversal(
            expression.span, start.span.text, expression.steps if isinstance(expression, nodes.Access) else ()
        )
    return expression


def descendants(expression: Expression) -> Iterator[Expression]:
    """An expression and everything in it, in the order of the text."""
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, nodes.ObjectConstructor):
            pending += [each for key, value in reversed(node.items) for each in (value, key)]
        else:
            pending += reversed(_CHILDREN[type(node)](node))


def height(expression: Expression) -> int:
    """How deeply an expression nests. A chain of operators is one level."""
    highest = 0
    pending = [(expression, 1)]
    while pending:
        node, level = pending.pop()
        highest = max(highest, level)
        pending += [(each, level + (type(node) is not nodes.Binary)) for each in _CHILDREN[type(node)](node)]
    return highest


def traversals(expression: Expression) -> list[Traversal]:
    """The references to names that the expression doesn't bind itself, in the order of the text."""
    found: list[Traversal] = []
    pending = [expression]
    while pending:
        node = pending.pop()
        if type(node) is Traversal:
            found.append(node)
        elif type(node) is For:
            found += traversals(node.collection)
            for part in (node.key, node.value, node.condition):
                if part:
                    found += [each for each in traversals(part) if each.root not in (node.key_name, node.value_name)]
        elif type(node) is not Literal:
            pending += reversed(_EVALUATED[type(node)](node))
    return found


def calls(expression: Expression) -> list[Call]:
    found: list[Call] = []
    pending = [expression]
    while pending:
        node = pending.pop()
        if type(node) is Call:
            found.append(node)
        pending += reversed(_EVALUATED[type(node)](node))
    return found
