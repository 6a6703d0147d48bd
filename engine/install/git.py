"""Fetching a module's package with the `git` program, and so with the user's own credentials."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from binascii import a2b_base64
from urllib.parse import parse_qsl, unquote, urlencode

from engine.install.redaction import without_secrets
from language.diagnostics import EngineError, error

_SCHEMES = ("https", "http", "ssh", "git", "file")


def clone(address: str, folder: str, scratch: str) -> None:
    """`address` is a URL whose query may have `ref`, `depth` and `sshkey`. `scratch` is a private folder."""
    url, _, query = address.partition("?")
    arguments = dict(parse_qsl(query.replace("+", "%2B")))
    ref, depth, key = (arguments.pop(name, "") for name in ("ref", "depth", "sshkey"))
    scheme, _, rest = url.partition("://")
    if scheme not in _SCHEMES:
        raise _invalid(address, f"Its scheme must be one of {', '.join(_SCHEMES)}.")
    # Nothing in a source may be taken for an option, by git or by the ssh that it runs.
    if any(part.startswith("-") for part in (ref, *re.split(r"[@\[]", unquote(rest.partition("/")[0])))):
        raise _invalid(address, 'Its ref, user and host must not start with "-".')
    if not (url + ref).isprintable() or not re.fullmatch("[0-9]{0,9}", depth):
        raise _invalid(address, "It has a control character, or a depth that is not a number.")
    environment = _environment(_key_file(address, key, scratch) if key else "")

    def git(*words: str) -> None:
        try:
            done = subprocess.run(["git", *words], env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as failure:
            raise error("Cannot run git", f"It is needed for {without_secrets(address)}: {failure.strerror}.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise error("Cannot fetch the module", without_secrets(f"git failed on {address}\n\n{said}"))

    url += f"?{urlencode(arguments)}" if arguments else ""
    shallow = [f"--depth={depth}"] if int(depth or 0) else []
    if shallow and ref:
        git("clone", "--quiet", *shallow, f"--branch={ref}", "--", url, folder)
    else:
        git("clone", "--quiet", *shallow, "--", url, folder)
        if ref:
            git("-C", folder, "checkout", "--quiet", ref, "--")
    if os.path.exists(os.path.join(folder, ".gitmodules")):
        git("-C", folder, "submodule", "update", "--quiet", "--init", "--recursive", *shallow)


def _environment(key_file: str) -> dict[str, str]:
    # In a git hook these point at the user's own repository, which a checkout would then change.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
    environment = {name: value for name, value in os.environ.items() if name not in own}
    if key_file:
        environment["GIT_SSH_COMMAND"] = f"{os.environ.get('GIT_SSH_COMMAND') or 'ssh'} -i {shlex.quote(key_file)}"
    return environment


def _key_file(address: str, key: str, scratch: str) -> str:
    path = os.path.join(scratch, "sshkey")
    try:
        decoded = a2b_base64(key)
    except ValueError:
        raise _invalid(address, "Its sshkey is not Base64.") from None
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(decoded)
    return path


def _invalid(address: str, detail: str) -> EngineError:
    return error("Invalid module source", f"{without_secrets(address)} can't be fetched. {detail}")
