"""One value, or the difference between two, in the notation of a plan.

An entry is `pad`, a two-column sign, a label and a value. What the value holds is indented four columns further.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from engine.views.alignment import Pair, align_lists, align_sets, unchanged, with_context
from engine.views.literals import SENSITIVE_TEXT, UNKNOWN_TEXT, embedded_json, labels, lines_of, scalar
from engine.views.style import Style
from language.diagnostics import plural
from language.values.marks import strip
from language.values.model import Keyed, Map, Marked, Null, Path, Sequential, Set, Unknown, Value, same
from language.values.strings import go_quoted

KEEP = "  "
# Shown even when they are unchanged, since they tell which object this is.
_IDENTIFYING = ("id", "name", "tags")
_CONTEXT_LINES = 5


def below(paths: Sequence[Path], key: str | int) -> Sequence[Path]:
    return [path[1:] for path in paths if path and path[0] == key] if paths else paths


class ValueDiff:
    """`paths` are the places that force a replacement. Where `sparse`, objects leave out their null attributes."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.add = style("+", "green") + " "
        self.remove = style("-", "red") + " "
        self.update = style("~", "yellow") + " "
        self._arrow = f" {style('->', 'yellow')} "
        self._to_null = " " + style("-> null", "dim")
        self._forces = " " + style("# forces replacement", "red")
        # Many instances have the same script or policy.
        self._long_string = lru_cache(maxsize=64)(self._string)

    def whole(self, value: Value, sign: str, pad: str, sparse: bool = False) -> str:
        """A value whose every part has the same sign."""
        if type(value) is str:
            return self._long_string(value, sign, pad) if "\n" in value or value[:1] in "{[" else go_quoted(value)
        if type(value) is Unknown:
            return UNKNOWN_TEXT
        inner = pad + "    "
        if isinstance(value, Keyed):
            items = value.items
            is_map = type(value) is Map
            names = tuple(items) if is_map or not sparse else tuple([n for n in items if type(items[n]) is not Null])
            lines = [
                f"{inner}{sign}{label}{self.whole(items[name], sign, inner, sparse)}\n"
                for name, label in labels(names, is_map)
            ]
            return f"{{\n{''.join(lines)}{pad}  }}" if lines else "{}"
        if isinstance(value, Sequential):
            lines = [f"{inner}{sign}{self.whole(item, sign, inner, sparse)},\n" for item in value.items]
            return f"[\n{''.join(lines)}{pad}  ]" if lines else "[]"
        return scalar(value) or ""

    def entry(self, label: str, pair: Pair, pad: str, paths: Sequence[Path] = (), sparse: bool = False) -> str:
        """The lines of an attribute, or without a label, of a list's element."""
        before, after = pair
        note = ""
        if before is None:
            assert after is not None
            sign, text = self.add, self.whole(after, self.add, pad, sparse)
        elif after is None:
            sign, text = self.remove, self.whole(before, self.remove, pad, sparse) + (self._to_null if label else "")
        elif same(before, after):
            return f"{pad}{KEEP}{label}{self.whole(after, KEEP, pad, sparse)}{'' if label else ','}\n"
        else:
            sign, text = self.update, self._changed(before, after, pad, paths, sparse)
            note = self.sensitivity_note(before, after, pad)
        return note + self.flag(f"{pad}{sign}{label}{text}{'' if label else ','}\n", paths)

    def flag(self, lines: str, paths: Sequence[Path]) -> str:
        """Say on the first line that this forces a replacement, unless a part of it already says so."""
        if paths and (() in paths or f"{self._forces}\n" not in lines):
            return lines.replace("\n", f"{self._forces}\n", 1)
        return lines

    def hidden(self, count: int, noun: str, pad: str) -> str:
        return f"{pad}  {self.style(f'# ({plural(count, noun)} hidden)', 'dim')}\n" if count else ""

    def sensitivity_note(self, before: Value, after: Value, pad: str) -> str:
        if isinstance(before, Marked) == isinstance(after, Marked):
            return ""
        what = "becomes sensitive" if isinstance(after, Marked) else "will no longer be sensitive"
        rest = " Its value stays the same." if same(strip(before), strip(after)) else ""
        return f"{pad}{self.style(f'# This {what}.{rest}', 'yellow')}\n"

    def members(
        self,
        pairs: Mapping[str, Pair],
        pad: str,
        paths: Sequence[Path],
        sparse: Container[str],
        is_map: bool = False,
        in_full: bool = False,
    ) -> str:
        """The entries that differ or identify an object or map, and a count of the rest. `sparse` names members."""
        lines = []
        hidden = 0
        for name, label in labels(tuple(pairs), is_map):
            if not in_full and unchanged(*pairs[name]) and (is_map or name not in _IDENTIFYING):
                hidden += 1
            else:
                lines.append(self.entry(label, pairs[name], pad, below(paths, name), name in sparse))
        return "".join(lines) + self.hidden(hidden, "unchanged element" if is_map else "unchanged attribute", pad)

    def _changed(self, before: Value, after: Value, pad: str, paths: Sequence[Path], sparse: bool) -> str:
        inner = pad + "    "
        if isinstance(before, Marked) or isinstance(after, Marked):
            return SENSITIVE_TEXT
        if isinstance(before, str) and isinstance(after, str):
            return self._changed_string(before, after, pad)
        if isinstance(before, Keyed) and isinstance(after, Keyed):
            is_map = type(after) is Map
            pairs = member_pairs(before.items, after.items, sparse and not is_map)
            note = self._type_note(before, after, list(pairs.values()))
            return f"{{{note}\n{self.members(pairs, inner, paths, pairs if sparse else (), is_map)}{pad}  }}"
        if isinstance(before, Sequential) and isinstance(after, Sequential):
            return self._changed_sequence(before, after, pad, paths, sparse)
        return self.whole(before, self.remove, pad, sparse) + self._arrow + self.whole(after, self.add, pad, sparse)

    def _changed_sequence(
        self, before: Sequential, after: Sequential, pad: str, paths: Sequence[Path], sparse: bool
    ) -> str:
        inner = pad + "    "
        if isinstance(before, Set) and isinstance(after, Set):
            # An order means nothing in a set, so all that stays is counted once, at the end.
            pairs = sorted(align_sets(before.items, after.items), key=lambda pair: unchanged(*pair))
            shown = with_context(pairs, 0)
        else:
            pairs = align_lists(before.items, after.items)
            shown = with_context(pairs, 1)
        lines = []
        index = 0
        for each in shown:
            if isinstance(each, int):
                lines.append(self.hidden(each, "unchanged element", inner))
                index += each
            else:
                lines.append(self.entry("", each, inner, below(paths, index), sparse))
                index += each[1] is not None
        return f"[{self._type_note(before, after, pairs)}\n{''.join(lines)}{pad}  ]"

    def _type_note(self, before: Keyed | Sequential, after: Keyed | Sequential, pairs: Sequence[Pair]) -> str:
        """Without this, a tuple that became a list would be a change with nothing to show for it."""
        if not all(unchanged(*pair) for pair in pairs):
            return ""
        kinds = f": {before.type.kind} to {after.type.kind}" if before.type.kind != after.type.kind else ""
        return " " + self.style(f"# only its type changes{kinds}", "dim")

    def _string(self, text: str, sign: str, pad: str) -> str:
        if (document := embedded_json(text)) is not None:
            inner = self.whole(document, sign, pad + "    ")
            return f"jsonencode(\n{pad}      {inner}\n{pad}  )" if "\n" in inner else f"jsonencode({inner})"
        if "\n" not in text:
            return go_quoted(text)
        return "".join(["<<-EOT\n", *[f"{pad}      {line}\n" for line in lines_of(text)], f"{pad}  EOT"])

    def _changed_string(self, before: str, after: str, pad: str) -> str:
        inner = pad + "    "
        old, new = embedded_json(before), embedded_json(after)
        if old is not None and new is not None:
            if same(old, new):
                return f"jsonencode( # whitespace changes\n{inner}{KEEP}{self.whole(new, KEEP, inner)}\n{pad}  )"
            return f"jsonencode(\n{inner}{self.update}{self._changed(old, new, inner, (), False)}\n{pad}  )"
        if old is not None or new is not None:
            return self.whole(before, self.remove, pad) + self._arrow + self.whole(after, self.add, pad)
        old_lines, new_lines = lines_of(before), lines_of(after)
        # Line endings alone don't show in a heredoc.
        if "\n" not in before + after or old_lines == new_lines:
            return go_quoted(before) + self._arrow + go_quoted(after)
        lines = []
        for each in with_context(align_lists(old_lines, new_lines, edits=False), _CONTEXT_LINES):
            if isinstance(each, int):
                lines.append(self.hidden(each, "unchanged line", inner))
            else:
                sign = self.add if each[0] is None else self.remove if each[1] is None else KEEP
                lines.append(f"{inner}{sign}{each[1] if each[0] is None else each[0]}\n")
        return f"<<-EOT\n{''.join(lines)}{pad}  EOT"


def present(value: Value | None) -> Value | None:
    """None for a null, sensitive or not."""
    return None if type(value.value if type(value) is Marked else value) is Null else value


def member_pairs(before: Mapping[str, Value], after: Mapping[str, Value], sparse: bool) -> dict[str, Pair]:
    pairs = {name: (before.get(name), after.get(name)) for name in {**before, **after}}
    if not sparse:
        return pairs
    kept = {name: (present(old), present(new)) for name, (old, new) in pairs.items()}
    return {name: pair for name, pair in kept.items() if pair[0] is not None or pair[1] is not None}
