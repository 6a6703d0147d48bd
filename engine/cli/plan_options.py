"""The flags that decide what a plan holds."""

from __future__ import annotations

from typing import Literal

from engine.cli.command import Invocation
from engine.plan import PlanOptions
from language.addresses import Target
from language.diagnostics import EngineError, error


def plan_options(invocation: Invocation, mode: Literal["normal", "destroy", "refresh-only"] = "normal") -> PlanOptions:
    if chosen := invocation.one_of("destroy", "refresh-only"):
        mode = "destroy" if chosen == "destroy" else "refresh-only"
    options = PlanOptions(
        mode=mode,
        refresh=invocation.switch("refresh") or not invocation.declares("refresh"),
        targets=_addresses(invocation, "target"),
        excludes=_addresses(invocation, "exclude"),
        replace=_addresses(invocation, "replace"),
        allow_destroy=_addresses(invocation, "allow-destroy"),
        generate_config_out=invocation.text("generate-config-out"),
    )
    if options.conflict:
        raise invocation.misuse(options.conflict)
    for each in options.replace:
        if not each.resource or each.resource.mode != "managed":
            raise invocation.misuse(f"-replace takes an instance of a managed resource, and {each} isn't one.")
    return options


def parse_address(text: str) -> Target:
    from language.address_parsing import parse_target

    try:
        return parse_target(text)
    except EngineError as failure:
        # A shell that took the quotes off a key is by far the likeliest cause.
        hint = "\n\nA shell removes quotes, so write a key like this: 'a.b[\"key\"]'" if "[" in text else ""
        raise error(f'Invalid address "{text}"', failure.reason + hint) from None


def _addresses(invocation: Invocation, flag: str) -> tuple[Target, ...]:
    texts = invocation.texts(flag)
    for path in invocation.texts(f"{flag}-file"):
        from language.syntax.files import read_source

        lines = [line.strip() for line in read_source(path, path).text.split("\n")]
        listed = [line for line in lines if line and not line.startswith("#")]
        # No targets at all would mean everything.
        if not listed and flag == "target":
            raise invocation.misuse(f'"{path}" lists no addresses.')
        texts += listed
    return tuple(map(parse_address, texts))
