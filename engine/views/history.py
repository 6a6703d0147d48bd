"""The state's history, and what differs between two of its snapshots."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import json

from engine.explain.secrets import Secrets
from engine.explain.wording import shown_at
from engine.plan import Schemas, schema_key
from engine.stored import stored_value
from engine.views.columns import columns
from engine.views.literals import SENSITIVE_TEXT
from engine.views.style import Style
from engine.views.value_diff import KEEP, ValueDiff
from language.addresses import InstanceAddress
from language.diagnostics import EngineError
from language.values.display import attribute_path
from language.values.json_codec import to_plain
from language.values.marks import mark
from language.values.model import SENSITIVE, Marked, Value
from providers.schema import Schema
from state import format4
from state.history import Entry
from state.snapshot import Snapshot, StoredObject, StoredOutput

_FLAGS = ("provider", "tainted", "schema_version", "create_before_destroy", "prevent_destroy", "dependencies")
_PAD = " " * 6


def history_table(entries: Sequence[Entry]) -> str:
    if not entries:
        return "The state has no history yet.\n"
    rows = [("SERIAL", "RECORDED", "OBJECTS", "OPERATION", "BY")]
    rows += [(str(e.serial), e.time, str(e.objects), e.operation or "(found)", e.who) for e in entries]
    return columns(rows)


def snapshot_diff(before: Snapshot, after: Snapshot, schemas: Schemas, style: Style) -> str:
    return _Diff(before, after, schemas, style).text()


class _Diff:
    def __init__(self, before: Snapshot, after: Snapshot, schemas: Schemas, style: Style) -> None:
        self._before, self._after, self._schemas = before, after, schemas
        self._values = ValueDiff(style)
        self._secrets = Secrets()
        for snapshot in before, after:
            for address, stored in snapshot.objects.items():
                if stored.sensitive_attributes and (read := self._read(address, stored)):
                    self._secrets.learn_object(read[0], read[1].block)

    def text(self) -> str:
        signs, lines = self._values, []
        before, after = self._before.objects, self._after.objects
        changed = [
            each for each in before.keys() | after.keys() if not format4.same_object(before.get(each), after.get(each))
        ]
        for address in sorted(changed, key=InstanceAddress.sort_key):
            name = address.label
            if address in before and address in after:
                lines.append(f"  {signs.update}{name}\n")
                lines += self._object_lines(address, before[address], after[address])
            else:
                lines.append(f"  {signs.remove if address in before else signs.add}{name}\n")
        lines += self._output_lines()
        if not lines:
            return "No differences.\n"
        added, removed = len(after.keys() - before.keys()), len(before.keys() - after.keys())
        return f"{''.join(lines)}\n{added} added, {len(changed) - added - removed} changed, {removed} removed.\n"

    def _read(self, address: InstanceAddress, stored: StoredObject) -> tuple[Value, Schema] | None:
        schema = self._schemas.get(schema_key(stored.provider, address.resource))
        try:
            return (
                (stored_value(stored, schema), schema) if schema and schema.version == stored.schema_version else None
            )
        except EngineError:
            return None

    def _object_lines(self, address: InstanceAddress, before: StoredObject, after: StoredObject) -> Iterator[str]:
        old, new = self._read(address, before), self._read(address, after)
        if old and new:
            yield from self._value_lines(*self._secrets.mask_objects(new[1].block, old[0], new[0]))
        else:
            # Without its schema, any attribute may be a secret.
            first, second = (json.decode(each.attributes, type=dict) for each in (before, after))
            names = sorted(name for name in first.keys() | second.keys() if first.get(name) != second.get(name))
            yield from (f"{_PAD}{self._values.update}{name} = (hidden)\n" for name in names)
        for flag in _FLAGS:
            if getattr(before, flag) != getattr(after, flag):
                was, now = (json.encode(_plain(getattr(each, flag))).decode() for each in (before, after))
                yield f"{_PAD}# {flag}: {was} -> {now}\n"

    def _value_lines(self, before: Value, after: Value) -> Iterator[str]:
        from deepdiff import DeepDiff

        found = DeepDiff(
            to_plain(before),
            to_plain(after),
            view="tree",
            zip_ordered_iterables=True,
            threshold_to_diff_deeper=0,
            ignore_private_variables=False,
        )
        paths = sorted((level.path(output_format="list") for levels in found.values() for level in levels), key=str)
        # Several changes inside one secret are one line.
        yield from dict.fromkeys(self._change_line(path, before, after) for path in paths)

    def _change_line(self, path: list[str | int], before: Value | None, after: Value | None) -> str:
        depth = 0
        while depth < len(path) and not isinstance(before, Marked) and not isinstance(after, Marked):
            before, after = shown_at(before, (path[depth],)), shown_at(after, (path[depth],))
            depth += 1
        return self._line(attribute_path(tuple(path[:depth])), before, after, _PAD)

    def _line(self, label: str, before: Value | None, after: Value | None, pad: str) -> str:
        signs = self._values
        sign = signs.add if before is None else signs.remove if after is None else signs.update
        if isinstance(before, Marked) or isinstance(after, Marked):
            return f"{pad}{sign}{label} = {SENSITIVE_TEXT}\n"
        return signs.entry(f"{label} = ", (before, after), pad)

    def _output_lines(self) -> Iterator[str]:
        before, after = self._before.outputs, self._after.outputs
        first, second = format4.encode_outputs(before), format4.encode_outputs(after)
        for name in sorted(first.keys() | second.keys()):
            if first.get(name) != second.get(name):
                yield self._line(f"output.{name}", self._output(before.get(name)), self._output(after.get(name)), KEEP)

    def _output(self, output: StoredOutput | None) -> Value | None:
        return None if output is None else self._secrets.mask(mark(output.value, SENSITIVE * output.sensitive))


def _plain(flag: object) -> object:
    return flag if isinstance(flag, int | tuple) else str(flag)
