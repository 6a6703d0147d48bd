"""What `-show-sensitive` puts in the place of the run's secrets."""

from __future__ import annotations

from engine.explain.secrets import Secrets
from language.values.marks import strip
from language.values.model import Value
from providers.schema import Block


class Revealed(Secrets):
    """Values lose their marks. Messages and logs are still scrubbed."""

    def mask(self, value: Value) -> Value:
        return strip(value)

    def mask_objects(self, block: Block, *values: Value) -> list[Value]:
        return [strip(value) for value in values]
