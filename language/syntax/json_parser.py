"""JSON text to literals, tuples and objects that know their place in the file."""

from __future__ import annotations

import re
from json import JSONDecodeError, JSONDecoder

from language.diagnostics import EngineError, Source, Span, error
from language.syntax.limits import SHALLOW, allow_depth
from language.syntax.nodes import Expression, Literal, ObjectConstructor, TupleConstructor
from language.syntax.scanner import always_matching, number
from language.values.model import NULL, Value
from language.values.strings import normalized

_token = always_matching(
    r'[ \t\r\n]*+(?:("[^"\\\0-\x1f]*+")|(-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)|([a-zA-Z]++|.?))'
)
_PLAIN_STRING, _NUMBER, _OTHER = 1, 2, 3
_KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": NULL}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(source: Source) -> Expression:
    value = _value(source, _token(source.text, 0), 0)
    rest = _token(source.text, value.span.end)
    if rest[_OTHER] != "":
        raise _expected("the end of the file", source, rest)
    return value


def _value(source: Source, token: re.Match[str], depth: int) -> Expression:
    kind = token.lastindex or 0
    text = token[kind]
    span = Span(source, *token.span(kind))
    if kind == _PLAIN_STRING:
        return Literal(span, normalized(text[1:-1]))
    if kind == _NUMBER:
        return Literal(span, number(text, span))
    if text in _KEYWORDS:
        return Literal(span, _KEYWORDS[text])
    if text == '"':
        return _escaped_string(source, span.start)
    if text not in ("{", "["):
        raise _expected("a value", source, token)
    if depth > SHALLOW:
        allow_depth(depth, span)
    return _container(source, span.start, "}" if text == "{" else "]", depth + 1)


def _container(source: Source, start: int, closer: str, depth: int) -> Expression:
    text = source.text
    keys: list[Expression] = []
    values: list[Expression] = []
    token = _token(text, start + 1)
    while values or token[_OTHER] != closer:
        if closer == "}":
            if not token[_PLAIN_STRING] and token[_OTHER] != '"':
                raise _expected("a property name in quotes", source, token)
            keys.append(_value(source, token, depth))
            colon = _token(text, keys[-1].span.end)
            if colon[_OTHER] != ":":
                raise _expected('":" after the property name', source, colon)
            token = _token(text, colon.end())
        values.append(_value(source, token, depth))
        token = _token(text, values[-1].span.end)
        if token[_OTHER] == closer:
            break
        if token[_OTHER] == "":
            raise error(
                "Invalid JSON", f'The file ends before the matching "{closer}".', Span(source, start, start + 1)
            )
        if token[_OTHER] != ",":
            raise _expected(f'"," or "{closer}"', source, token)
        comma, token = token.end(), _token(text, token.end())
        if token[_OTHER] == closer:
            raise error("Invalid JSON", "JSON allows no comma after the last item.", Span(source, comma - 1, comma))
    span = Span(source, start, token.end())
    if closer == "}":
        return ObjectConstructor(span, tuple(zip(keys, values, strict=True)))
    return TupleConstructor(span, tuple(values))


def _escaped_string(source: Source, start: int) -> Literal:
    try:
        value, end = JSONDecoder().raw_decode(source.text, start)
    except JSONDecodeError as failure:
        detail = "This string is not closed, or holds a control character or an unknown escape."
        raise error("Invalid JSON", detail, Span(source, start, max(failure.pos, start + 1))) from None
    return Literal(Span(source, start, end), normalized(_LONE_SURROGATE.sub("\ufffd", value)))


def _expected(wanted: str, source: Source, token: re.Match[str]) -> EngineError:
    span = Span(source, *token.span(token.lastindex or 0))
    return error("Invalid JSON", f"Expected {wanted}, but found {span.text[:40] or 'the end of the file'}.", span)
