"""The token for a registry or mirror: from TF_TOKEN_*, a `credentials` block, or a credentials helper."""

from __future__ import annotations

import os
import subprocess
from glob import escape, glob

import msgspec

from engine.install.settings import Settings, host_key, plugin_folders
from language.diagnostics import error


class _Credentials(msgspec.Struct):
    token: str = ""


def token_for(host: str, settings: Settings) -> str:
    key = host_key(host)
    variables = {
        host_key(name.removeprefix("TF_TOKEN_").replace("__", "-").replace("_", ".")): value
        for name, value in os.environ.items()
        if name.startswith("TF_TOKEN_")
    }
    token = variables.get(key) or settings.tokens.get(key) or (_ask_helper(key, settings) if settings.helper else "")
    if not (token := token.strip()).isascii() or not token.isprintable():
        raise error("Invalid token", f"The token for {host} has characters that can't go in an HTTP header.")
    return token


def _ask_helper(host: str, settings: Settings) -> str:
    name, *arguments = settings.helper
    program = f"terraform-credentials-{name}"
    patterns = (f"{escape(program)}{suffix}" for suffix in ("", "_v*"))
    places = [f"{escape(folder)}/{inner}" for folder in plugin_folders(".") for inner in ("", "*_*/")]
    found = [path for pattern in patterns for place in places for path in sorted(glob(place + pattern))]
    summary = f'The credentials helper "{name}" failed'
    if not found:
        raise error(summary, f"There is no {program} in ~/.terraform.d/plugins.")
    try:
        done = subprocess.run([found[0], *arguments, "get", host], stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise error(summary, done.stderr.decode(errors="replace").strip())
        return msgspec.json.decode(done.stdout, type=_Credentials).token
    except (OSError, msgspec.DecodeError) as failure:
        raise error(summary, f"{failure}.") from None
