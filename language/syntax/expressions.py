"""Expressions of the native syntax.

`multiline` says whether line breaks are mere space, as they are inside ( ), [ ] and ${ }.
"""

from __future__ import annotations

import re

from language.diagnostics import Span
from language.syntax import nodes, templates
from language.syntax.lexicon import NAME, NUMBER
from language.syntax.limits import SHALLOW, allow_depth
from language.syntax.nodes import Expression, Literal, Step, Traversal
from language.syntax.references import height
from language.syntax.scanner import Scanner, next_item, number
from language.values.model import NULL, Value
from language.values.strings import normalized

_operand = re.compile(rf'[ \t]*+(?:("[^"\\$%\r\n]*+")|({NAME})|({NUMBER})|([-!"\[{{(]|<<))').match
_STRING, _NAME, _NUMBER = 1, 2, 3
_follower = re.compile(
    rf"[ \t]*+(?:\.({NAME})|([\r\n#]|/[/*])|([=!<>]=|&&|\|\||[-+*/<>?]|%(?!\{{))|([\[(]|::|\.(?!\.\.)))"
).match
_ATTRIBUTE, _SPACE, _OPERATOR = 1, 2, 3

_KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": NULL}
_LEVELS = ["?", "||", "&&", "== !=", "< <= > >=", "+ -", "* / %"]
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_FEW_WRAPS = 3


class ExpressionParser(Scanner):
    def expression(self, at: int, multiline: bool, depth: int, floor: int = 0) -> Expression:
        """The longest expression at an offset whose operators have a precedence of at least `floor`."""
        text, source = self.text, self.source
        if depth > SHALLOW:
            allow_depth(depth, Span(source, at, at))
        found = _operand(text, at) or _operand(text, at := self.skip(at, multiline))
        if found is None:
            raise self.expected("an expression", at)
        kind = found.lastindex or 0
        token = found[kind]
        start, end = found.span(kind)
        node: Expression
        if kind == _STRING:
            node = Literal(Span(source, start, end), token[1:-1] if token.isascii() else normalized(token[1:-1]))
        elif kind == _NAME:
            if token in _KEYWORDS:
                node = Literal(Span(source, start, end), _KEYWORDS[token])
            else:
                if not token.isascii():
                    self.check_name(token, start)
                node = Traversal(Span(source, start, end), token, ())
        elif kind == _NUMBER:
            span = Span(source, start, end)
            node = Literal(span, number(token, span))
        else:
            node = self._compound(token, start, multiline, depth + 1)
            end = node.span.end

        found = _follower(text, end)
        while found:
            kind = found.lastindex or 0
            if kind == _SPACE:
                if not multiline and found[kind] == "\n":
                    break
                found = self._follower_after_space(found, multiline)
            elif kind == _OPERATOR:
                operator = found[kind]
                level = _PRECEDENCE[operator]
                if level < floor:
                    break
                if not level:
                    return self._conditional(node, found.end(), multiline, depth + 1)
                right = self.expression(found.end(), multiline, depth + 1, level + 1)
                node = nodes.Binary(Span(source, start, right.span.end), operator, node, right)
                found = _follower(text, right.span.end)
            elif found[kind] in ("(", "::"):
                if node.span.end != start + len(token) or not self.word(start):
                    break
                node = self._call(token, start, found.start(kind), multiline, depth + 1)
                found = _follower(text, node.span.end)
            else:
                node, found = self._postfix(node, found, multiline, depth)
        return node

    def _follower_after_space(self, found: re.Match[str], multiline: bool) -> re.Match[str] | None:
        if not multiline and found[_SPACE] != "/*":
            return None
        after = _follower(self.text, self.skip(found.start(), multiline))
        return after if after and after.lastindex != _SPACE else None

    def _compound(self, token: str, start: int, multiline: bool, depth: int) -> Expression:
        if token == "{":
            return self._object(start, depth)
        if token == "[":
            return self._tuple(start, depth)
        if token == '"':
            return templates.quoted(self, start, depth)
        if token == "<<":
            return templates.heredoc(self, start, depth)
        if token == "(":
            inner = self.expression(start + 1, True, depth)
            end = self.past(")", inner.span.end, "to close the parenthesis")
            return nodes.Parenthesized(Span(self.source, start, end), inner)
        operand = self.expression(start + 1, multiline, depth, len(_LEVELS))
        return nodes.Unary(Span(self.source, start, operand.span.end), token, operand)

    def _conditional(self, condition: Expression, at: int, multiline: bool, depth: int) -> Expression:
        if_true = self.expression(at, multiline, depth)
        at = self.past(":", if_true.span.end, "and the result for a false condition", multiline)
        if_false = self.expression(at, multiline, depth)
        span = Span(self.source, condition.span.start, if_false.span.end)
        return nodes.Conditional(span, condition, if_true, if_false)

    def _postfix(
        self, node: Expression, found: re.Match[str] | None, multiline: bool, depth: int
    ) -> tuple[Expression, re.Match[str] | None]:
        """`node` with the attributes, indexes and splats that follow it, and what comes after those."""
        text, source, start = self.text, self.source, node.span.start
        steps: list[Step] = []
        wraps = 0
        while found:
            kind = found.lastindex or 0
            at, end = found.span(kind)
            if kind == _ATTRIBUTE:
                name = found[kind]
                if not name.isascii():
                    self.check_name(name, at)
                steps.append(Step(Span(source, at - 1, end), normalized(name), True))
            elif kind == _SPACE:
                found = self._follower_after_space(found, multiline)
                continue
            elif text[at] not in ".[":
                break
            else:
                suffix = self._after_dot(at, multiline) if text[at] == "." else self._in_brackets(at, multiline, depth)
                end = suffix.span.end
                if isinstance(suffix, Step):
                    steps.append(suffix)
                else:
                    wraps += 1
                    allow_depth(depth + wraps, suffix.span)
                    suffix.source, suffix.span = _with_steps(node, steps), Span(source, start, end)
                    node, steps = suffix, []
            found = _follower(text, end)
        # Each index pushes down all that came before it, which was read before that could be counted.
        if wraps > _FEW_WRAPS:
            allow_depth(depth + height(node), node.span)
        return _with_steps(node, steps), found

    def _in_brackets(self, start: int, multiline: bool, depth: int) -> Step | nodes.Index | nodes.Splat:
        """The caller gives an index or splat its `source`."""
        at = self.skip(start + 1)
        if self.text.startswith("*", at):
            item = nodes.SplatItem(Span(self.source, start, self.past("]", at + 1, "to close the splat", multiline)))
            allow_depth(depth + 1, item.span)
            each, _ = self._postfix(item, _follower(self.text, item.span.end), multiline, depth + 1)
            return nodes.Splat(each.span, item, each)
        key = self.expression(at, True, depth + 1)
        span = Span(self.source, start, self.past("]", key.span.end, "to close the index"))
        return Step(span, key.value, False) if isinstance(key, Literal) else nodes.Index(span, key, key)

    def _after_dot(self, dot: int, multiline: bool) -> Step | nodes.Splat:
        at = self.skip(dot + 1, multiline)
        if not self.text.startswith("*", at):
            return self._dotted_step(dot, multiline)
        # The older splat takes in only the steps that are written with dots.
        item = nodes.SplatItem(Span(self.source, dot, at + 1))
        steps: list[Step] = []
        at = self.skip(at + 1, multiline)
        while self.text.startswith(".", at) and not self.text.startswith("...", at):
            steps.append(self._dotted_step(at, multiline))
            at = self.skip(steps[-1].span.end, multiline)
        each = _with_steps(item, steps)
        return nodes.Splat(each.span, item, each)

    def _dotted_step(self, dot: int, multiline: bool) -> Step:
        at = self.skip(dot + 1, multiline)
        found = _operand(self.text, at)
        if found and (digits := found[_NUMBER]):
            if "." in digits:
                detail = "Two indexes in a row can't be written with dots. Write them as [0][1]."
                raise self.fail("Invalid index", detail, at, found.end())
            span = Span(self.source, dot, found.end())
            return Step(span, number(digits, span), False)
        name = self.name(at, "an attribute name after the dot")
        return Step(Span(self.source, dot, at + len(name)), normalized(name), True)

    def _call(self, name: str, start: int, at: int, multiline: bool, depth: int) -> Expression:
        text = self.text
        parts = [name]
        while text.startswith("::", at):
            at = self.skip(at + 2, multiline)
            parts.append(self.name(at, 'a function name after "::"'))
            at = self.skip(at + len(parts[-1]), multiline)
        if not text.startswith("(", at):
            raise self.expected('"(" and the arguments of the function', at)
        arguments, at = self._sequence(self.skip(at + 1), ")", depth)
        expand_last = text.startswith("...", at)
        if expand_last:
            at = self.past(")", at + 3, 'after the argument that "..." expands') - 1
        elif not text.startswith(")", at):
            raise self.expected('"," or ")" after an argument', at, start)
        return nodes.Call(Span(self.source, start, at + 1), "::".join(parts), arguments, expand_last)

    def _sequence(self, at: int, closer: str, depth: int) -> tuple[tuple[Expression, ...], int]:
        """Expressions with commas between them, and the offset of the token that follows."""
        text = self.text
        items = []
        while text[at : at + 1] != closer:
            item = self.expression(at, True, depth)
            items.append(item)
            at = self.skip(item.span.end)
            if text[at : at + 1] != ",":
                break
            at = self.skip(at + 1)
        return tuple(items), at

    def _tuple(self, start: int, depth: int) -> Expression:
        at = self.skip(start + 1)
        if self.text.startswith("for", at) and self.word(at) == "for":
            return self._for(start, at, "]", depth)
        items, at = self._sequence(at, "]", depth)
        if not self.text.startswith("]", at):
            raise self.expected('"," or "]" after an item', at, start)
        return nodes.TupleConstructor(Span(self.source, start, at + 1), items)

    def _object(self, start: int, depth: int) -> Expression:
        text, source = self.text, self.source
        items: list[tuple[Expression, Expression]] = []
        found = next_item(text, start + 1)
        separator, name, equals = found.groups()
        if name == "for":
            return self._for(start, found.start(2), "}", depth)
        if separator and separator[0] == ",":
            raise self.expected("a key", found.start(1))
        while True:
            key: Expression
            if equals and name.isascii():
                at, end = found.span(2)
                key = Literal(Span(source, at, end), name)
                at = found.end()
            else:
                at = found.start(2) if name else found.end()
                if text.startswith("}", at):
                    return nodes.ObjectConstructor(Span(source, start, at + 1), tuple(items))
                key, at = self._key(at, name, depth)
            value = self.expression(at, False, depth)
            items.append((key, value))
            found = next_item(text, value.span.end)
            separator, name, equals = found.groups()
            if not separator and (name or not text.startswith("}", found.end())):
                raise self.expected('",", a new line or "}" after an item', self.skip(value.span.end, False), start)

    def _key(self, at: int, name: str | None, depth: int) -> tuple[Expression, int]:
        """An object's key, and the offset of its value."""
        key = self.expression(at, False, depth)
        if name and key.span.end == at + len(name):
            key = Literal(key.span, normalized(name))
        at = self.skip(key.span.end, False)
        if not self.text.startswith(("=", ":"), at) or self.text.startswith(("=>", "::"), at):
            raise self.expected('"=" and a value after the key', at)
        return key, at + 1

    def loop_header(self, at: int, depth: int) -> tuple[str | None, str, Expression]:
        """The names and collection of `for key, value in collection`."""
        key_name = None
        at = self.skip(at + len("for"))
        value_name = self.name(at, 'a name after "for"')
        at = self.skip(at + len(value_name))
        if self.text.startswith(",", at):
            at = self.skip(at + 1)
            key_name, value_name = value_name, self.name(at, "a name for the value")
            at += len(value_name)
        return key_name, value_name, self.expression(self.past("in", at, "after the names of the loop"), True, depth)

    def _for(self, start: int, at: int, closer: str, depth: int) -> Expression:
        key_name, value_name, collection = self.loop_header(at, depth)
        value = self.expression(self.past(":", collection.span.end, "after the collection"), True, depth)
        key = condition = None
        at = self.skip(value.span.end)
        if self.text.startswith("=>", at):
            key, value = value, self.expression(at + 2, True, depth)
            at = self.skip(value.span.end)
        if grouped := self.text.startswith("...", at):
            at = self.skip(at + 3)
        if self.word(at) == "if":
            condition = self.expression(at + 2, True, depth)
            at = condition.span.end
        span = Span(self.source, start, self.past(closer, at, "to close the for expression"))
        if (key is None) == (closer == "}") or (grouped and key is None):
            detail = (
                'Write [for … : value] for a tuple, and {for … : key => value} for an object, which "..." may group.'
            )
            raise self.fail("Invalid for expression", detail, (key or value).span.start, value.span.end)
        return nodes.For(span, key_name, value_name, collection, key, value, condition, grouped)


def _with_steps(node: Expression, steps: list[Step]) -> Expression:
    if not steps:
        return node
    span = Span(node.span.source, node.span.start, steps[-1].span.end)
    if isinstance(node, Traversal):
        return Traversal(span, node.root, (*node.steps, *steps))
    return nodes.Access(span, node, tuple(steps))
