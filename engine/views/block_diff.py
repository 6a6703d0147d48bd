"""An object's attributes and nested blocks, or the difference between two, as its schema lays them out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from engine.views.alignment import Pair, align_sets, unchanged
from engine.views.literals import UNKNOWN_TEXT, labels
from engine.views.value_diff import KEEP, ValueDiff, below, member_pairs, present
from language.values.marks import mark, unmark
from language.values.model import Keyed, Marked, Path, Sequential, Unknown, Value
from language.values.strings import go_quoted
from providers.schema import Block, Nested


class BlockDiff(ValueDiff):
    def whole_body(self, block: Block, value: Value, sign: str, pad: str) -> str:
        """Everything that is set in an object, with one sign."""
        items = _members(value)
        attributes = block.attributes
        names = tuple([name for name in attributes if present(items.get(name)) is not None])
        end = f" {self.style('-> null', 'dim')}\n" if sign is self.remove else "\n"
        text = "".join(
            [
                f"{pad}{sign}{label}{self.whole(items[name], sign, pad, not attributes[name].type.has_dynamic)}{end}"
                for name, label in labels(names)
            ]
        )
        for name in sorted(block.blocks):
            nested = block.blocks[name]
            blocks = [
                self._whole_block(header, nested.block, each, sign, pad)
                for header, _, (each, _) in _block_pairs(name, nested, items.get(name), None)
                if each is not None
            ]
            text += ("\n" if blocks and text else "") + "".join(blocks)
        return text

    def changed_body(
        self, block: Block, before: Value, after: Value, pad: str, paths: Sequence[Path] = (), in_full: bool = False
    ) -> str:
        """What differs between two objects. `in_full` shows the rest too."""
        old, new = _members(before), _members(after)
        pairs = {name: pair for name, pair in member_pairs(old, new, True).items() if name in block.attributes}
        sparse = {name for name in pairs if not block.attributes[name].type.has_dynamic}
        text = self.members(pairs, pad, paths, sparse, in_full=in_full)
        hidden = 0
        for name in sorted(block.blocks):
            nested, inside = block.blocks[name], below(paths, name)
            blocks = []
            for header, key, pair in _block_pairs(name, nested, old.get(name), new.get(name)):
                if unchanged(*pair) and not in_full:
                    hidden += 1
                    continue
                forces = inside if key is None else [*below(inside, key), *(path for path in inside if not path)]
                if nested.nesting == "set" and inside:
                    forces = [()]
                blocks.append(self._changed_block(header, nested.block, pair, pad, forces, in_full))
            text += ("\n" if blocks and text else "") + "".join(blocks)
        return text + ("\n" if hidden and text else "") + self.hidden(hidden, "unchanged block", pad)

    def _whole_block(self, header: str, block: Block, value: Value, sign: str, pad: str) -> str:
        if isinstance(value, Unknown):
            return f"{pad}{sign}{header} {UNKNOWN_TEXT}\n"
        if isinstance(value, Marked):
            body = f"{pad}      {self.style('# (sensitive contents hidden)', 'dim')}\n"
        else:
            body = self.whole_body(block, value, sign, pad + "    ")
        return _braced(f"{pad}{sign}{header}", body, pad)

    def _changed_block(
        self, header: str, block: Block, pair: Pair, pad: str, paths: Sequence[Path], in_full: bool
    ) -> str:
        before, after = pair
        if before is None or after is None:
            sign, value = (self.add, after) if before is None else (self.remove, before)
            assert value is not None
            return self.flag(self._whole_block(header, block, value, sign, pad), paths)
        if unchanged(before, after):
            return self._whole_block(header, block, after, KEEP, pad)
        if isinstance(before, Marked) or isinstance(after, Marked | Unknown):
            shown = before if isinstance(before, Marked) else after
            text = self.flag(self._whole_block(header, block, shown, self.update, pad), paths)
            return self.sensitivity_note(before, after, pad) + text
        body = self.changed_body(block, before, after, pad + "    ", paths, in_full)
        return self.flag(_braced(f"{pad}{self.update}{header}", body, pad), paths)


def _braced(start: str, body: str, pad: str) -> str:
    return f"{start} {{\n{body}{pad}  }}\n" if body else f"{start} {{}}\n"


def _members(value: Value) -> Mapping[str, Value]:
    value, marks = unmark(value)
    if not isinstance(value, Keyed):
        return {}
    return {name: mark(item, marks) for name, item in value.items.items()} if marks else value.items


def _block_pairs(
    name: str, nested: Nested, before: Value | None, after: Value | None
) -> Iterator[tuple[str, str | int | None, Pair]]:
    """Each block of one type: its header, its key within the type, and itself before and after."""
    before, after = _unless_empty(nested, before), _unless_empty(nested, after)
    if before is None and after is None:
        return
    if nested.is_single or isinstance(before, Marked) or isinstance(after, Marked):
        yield name, None, (before, after)
    elif isinstance(before, Unknown) or isinstance(after, Unknown):
        if isinstance(before, Unknown) or before is None:
            yield name, None, (before, after)
        else:
            yield from _block_pairs(name, nested, before, None)
            yield name, None, (None, after)
    elif nested.nesting == "map":
        was, now = (each.items if isinstance(each, Keyed) else {} for each in (before, after))
        pairs = member_pairs(was, now, sparse=False)
        for key in sorted(pairs):
            yield f"{name} {go_quoted(key)}", key, pairs[key]
    else:
        old, new = (each.items if isinstance(each, Sequential) else () for each in (before, after))
        for index, pair in enumerate(align_sets(old, new) if nested.nesting == "set" else zip_longest(old, new)):
            yield name, index, pair


def _unless_empty(nested: Nested, value: Value | None) -> Value | None:
    inner = value.value if isinstance(value, Marked) else value
    if not nested.is_single and isinstance(inner, Keyed | Sequential) and not inner.items:
        return None
    return present(value)
