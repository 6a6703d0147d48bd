"""Finding sensitive values where they carry no mark: in what a provider copied them to, and in messages."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from engine.config.model import Configuration
from engine.plan import Change, Plan, Schemas, schema_key
from language.diagnostics import Diagnostic, Source, Span
from language.values.display import display
from language.values.marks import map_items, mark, strip, unmark
from language.values.model import (
    SENSITIVE,
    Keyed,
    Marked,
    Null,
    Object,
    Sequential,
    Set,
    Unknown,
    Value,
    items_of,
    traits,
)
from language.values.numbers import Real
from language.values.strings import go_quoted, quote
from providers.schema import Block
from state.snapshot import Snapshot

# Shorter secrets turn up by chance: under the first length anywhere, under the second inside a longer value.
_SHORTEST = 4
_SHORTEST_PART = 6
# What one step of a search costs, beside the characters that it reads.
_STEP_COST = 100


class Secrets:
    def __init__(self) -> None:
        # By their first characters and then their length, so that a search is linear however many there are.
        self._texts: dict[str, dict[int, set[str]]] = {}
        # Numbers and short strings can't be searched for, but a value that is shown whole can be compared with them.
        self._small: set[Value] = set()

    def __bool__(self) -> bool:
        return bool(self._texts)

    def learn(self, value: Value) -> None:
        """Remember the strings and numbers in the sensitive parts of a value."""
        self._add(each for part in _sensitive_parts(value) for each in _scalars(part))

    def learn_object(self, value: Value, block: Block) -> None:
        """Only what the object was given counts. What its provider made up, the provider marks where it matters."""
        for part in _given_secrets(value, block):
            self._add(_scalars(part))

    def learn_variables(self, configuration: Configuration, given: Mapping[str, Value]) -> None:
        for name, variable in configuration.root.variables.items():
            value = given.get(name, variable.default)
            if (variable.sensitive or variable.ephemeral) and value is not None:
                self.learn(mark(value, SENSITIVE))

    def learn_plan(self, plan: Plan) -> None:
        self.learn_variables(plan.configuration, plan.variables)
        for change in (*plan.changes, *plan.drift):
            for value in change.before, change.after:
                if traits(value) & SENSITIVE:
                    self.learn_object(value, change.schema.block)
        for value, block in _marked_objects(plan.prior_state, plan.schemas, "data"):
            self.learn_object(value, block)

    def learn_copies(self, snapshot: Snapshot, schemas: Schemas) -> None:
        """Remember the secrets that a stored object was given, and that it also holds without a mark."""
        for value, block in _marked_objects(snapshot, schemas, "data", "managed"):
            given = Secrets()
            given.learn_object(value, block)
            self._add(secret for text in _strings(value) for secret in given._within(text))
            self._small |= given._small

    def mask(self, value: Value) -> Value:
        """A value with every string that holds a secret marked."""
        return self._mask(value, set()) if self._texts else value

    def mask_objects(self, block: Block, *values: Value) -> list[Value]:
        """Versions of one object. Its computed attributes are also searched for its own secrets, however short."""
        parts = [part for value in values if traits(value) & SENSITIVE for part in _given_secrets(value, block)]
        if not parts and not self._texts:
            return list(values)
        own = {(type(each), each) for part in parts for each in (part, *_strings(part)) if not _is_blank(each)}
        computed = block.holding["computed"]
        return [
            map_items(value, lambda name, item: self._mask(item, own if name in computed else set()))
            for value in values
        ]

    def mask_change(self, change: Change) -> Change:
        before, after = self.mask_objects(change.schema.block, change.before, change.after)
        if before is change.before and after is change.after:
            return change
        return replace(change, before=before, after=after, replace_because=self.scrub(change.replace_because))

    def scrub(self, text: str) -> str:
        """Text for people, with each secret in it replaced."""
        for secret in sorted(self._found(text), key=len, reverse=True):
            text = text.replace(secret, "(sensitive value)")
        return text

    def scrub_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        """The quoted source is blanked character for character, so that lines and columns stay right."""
        span = diagnostic.span
        if span and (found := self._found(span.source.text[max(span.start - 1000, 0) : span.end + 1000])):
            text = span.source.text
            for secret in sorted(found, key=len, reverse=True):
                text = text.replace(secret, "\n".join(["*" * len(line) for line in secret.split("\n")]))
            span = Span(Source(span.source.name, text), span.start, span.end)
        summary, detail = self.scrub(diagnostic.summary), self.scrub(diagnostic.detail)
        small = {quote(each) if isinstance(each, str) else display(each) for each in self._small if diagnostic.values}
        values = tuple(
            (name, "secret" if shown in small or self._found(shown) else shown) for name, shown in diagnostic.values
        )
        return replace(diagnostic, summary=summary, detail=detail, span=span, values=values)

    def _add(self, secrets: Iterable[str | int | Real]) -> None:
        for text in secrets:
            if not isinstance(text, str) or 0 < len(text) < _SHORTEST:
                self._small.add(text)
            if not isinstance(text, str):
                continue
            # Messages show a value quoted, and a file's last newline is often dropped.
            for form in {text, text.strip(), quote(text)[1:-1], go_quoted(text)[1:-1]}:
                if len(form) >= _SHORTEST and not form.isspace():
                    self._texts.setdefault(form[:_SHORTEST], {}).setdefault(len(form), set()).add(form)

    def _found(self, text: str) -> set[str]:
        return {
            secret
            for start in _held(text, self._texts.keys(), _SHORTEST)
            for length, secrets in self._texts[start].items()
            for secret in _held(text, secrets, length)
        }

    def _within(self, text: str) -> list[str]:
        return [secret for secret in self._found(text) if secret == text or len(secret) >= _SHORTEST_PART]

    def _mask(self, value: Value, own: set[tuple[type, Value]]) -> Value:
        if own and (type(value), value) in own:
            return mark(value, SENSITIVE)
        if isinstance(value, str):
            return mark(value, SENSITIVE) if self._within(value) else value
        if isinstance(value, Keyed) and any(map(self._within, value.items if self._texts else ())):
            return mark(value, SENSITIVE)
        if isinstance(value, Set):
            holds_one = any(traits(self._mask(item, own)) & SENSITIVE for item in value.items)
            return mark(value, SENSITIVE) if holds_one else value
        return map_items(value, lambda _, item: self._mask(item, own))


def _held(text: str, pieces: Collection[str], length: int) -> set[str]:
    """Which of these pieces, all of one length, a text holds."""
    places = range(len(text) - length + 1)
    if len(pieces) * (_STEP_COST + len(text)) < len(places) * (_STEP_COST + length):
        return {piece for piece in pieces if piece in text}
    return {piece for index in places if (piece := text[index : index + length]) in pieces}


def _scalars(value: Value) -> Iterator[str | int | Real]:
    """The strings and numbers outside the marked parts."""
    if isinstance(value, str | int | Real) and not isinstance(value, bool):
        yield value
    for item in items_of(value):
        yield from _scalars(item)


def _strings(value: Value) -> Iterator[str]:
    return (each for each in _scalars(value) if isinstance(each, str))


def _is_blank(value: Value) -> bool:
    return (
        value == "" or isinstance(value, Null | Unknown) or (isinstance(value, Keyed | Sequential) and not value.items)
    )


def _sensitive_parts(value: Value) -> Iterator[Value]:
    if isinstance(value, Marked):
        yield strip(value)
    elif traits(value) & SENSITIVE:
        for item in items_of(value):
            yield from _sensitive_parts(item)


def _given_secrets(value: Value, block: Block) -> Iterator[Value]:
    value, _ = unmark(value)
    for name, item in value.items.items() if isinstance(value, Object) else ():
        attribute = block.attributes.get(name)
        if attribute is None or attribute.optional or attribute.required:
            yield from _sensitive_parts(item)


def _marked_objects(snapshot: Snapshot, schemas: Schemas, *modes: str) -> Iterator[tuple[Value, Block]]:
    for address, stored in snapshot.objects.items():
        if stored.sensitive_attributes and address.resource.mode in modes:
            from engine.stored import stored_value

            if schema := schemas.get(schema_key(stored.provider, address.resource)):
                yield stored_value(stored, schema), schema.block
