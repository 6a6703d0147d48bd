"""What a later command needs to know to destroy a test's state: the runs that made it, and what they were given."""

from __future__ import annotations

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from language.diagnostics import error
from language.values import msgpack_codec
from language.values.marks import mark, strip
from language.values.model import EPHEMERAL, SENSITIVE, Object, Value, traits
from language.values.types import DYNAMIC


class Origin(Struct):
    file: str
    # The runs that applied to the state, in order, and the runs whose outputs those used.
    runs: list[str]
    used: set[str]
    # The Unix time of the last apply.
    applied: float
    # By run and name: each output so far, and whether it is sensitive.
    outputs: dict[str, dict[str, tuple[bytes, bool]]]

    def run_outputs(self) -> dict[str, Object]:
        return {
            run: Object(
                {
                    name: mark(msgpack_codec.decode(data, DYNAMIC), SENSITIVE * is_sensitive)
                    for name, (data, is_sensitive) in outputs.items()
                }
            )
            for run, outputs in self.outputs.items()
        }


def packed(run_outputs: Mapping[str, Object]) -> dict[str, dict[str, tuple[bytes, bool]]]:
    """An ephemeral output is never written down."""
    return {
        run: {name: _packed(value) for name, value in outputs.items.items() if not traits(value) & EPHEMERAL}
        for run, outputs in run_outputs.items()
    }


def _packed(value: Value) -> tuple[bytes, bool]:
    return msgpack_codec.encode(strip(value), DYNAMIC), bool(traits(value) & SENSITIVE)


def encode(origin: Origin) -> bytes:
    return msgspec.json.encode(origin)


def decode(data: bytes, path: str) -> Origin:
    try:
        return msgspec.json.decode(data, type=Origin)
    except msgspec.DecodeError as problem:
        raise error("A test's record is damaged", f"{path}: {problem}.") from None
