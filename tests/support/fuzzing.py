"""What must hold for any text at all. With atheris installed, `python -m tests.support.fuzzing FOLDER` searches."""

import sys
from contextlib import suppress

from engine.config.bodies import body_calls, body_traversals
from engine.config.modules import read_module
from engine.config.report import Report
from language.address_parsing import parse_provider_address, parse_target
from language.diagnostics import EngineError, Source
from language.syntax.files import decode_source, parse_body
from language.syntax.formatter import format_source
from language.syntax.parser import parse_expression, parse_file, parse_template
from language.syntax.references import descendants


def check_text(text):
    """Each reader gives a result or an `EngineError`, and every span lies within the text."""
    for parse in (parse_expression, parse_template):
        try:
            spans = [node.span for node in descendants(parse(Source("text", text)))]
        except EngineError as failure:
            spans = [each.span for each in failure.diagnostics]
        assert all(0 <= span.start <= span.end <= len(text) for span in spans)
    for parse in (parse_target, parse_provider_address):
        with suppress(EngineError):
            parse(text)
    for name in ("main.tf", "main.tf.json"):
        with suppress(EngineError):
            body = parse_body(Source(name, text))
            body_traversals(body)
            body_calls(body)
            read_module(".", [Source(name, text), Source(name.replace("main", "override"), text)], Report())
    try:
        formatted = format_source(Source("main.tf", text))
    except EngineError:
        return
    parse_file(Source("main.tf", formatted))


def check_bytes(data):
    try:
        source = decode_source(data, "main.tf")
    except EngineError:
        return
    check_text(source.text)


if __name__ == "__main__":
    import atheris

    atheris.instrument_all()
    atheris.Setup(sys.argv, check_bytes)
    atheris.Fuzz()
