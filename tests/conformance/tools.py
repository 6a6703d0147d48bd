"""Ways to run a command line. A tool takes (arguments, folder, environment, stdin) and gives (status, out, err)."""

import gc
import importlib
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache

from tests.support.tools import PEERS

TIMEOUT = 120


def program(*command):
    def run(arguments, folder, environment, stdin=""):
        try:
            done = subprocess.run(
                [*command, *arguments],
                cwd=folder,
                env=environment,
                timeout=TIMEOUT,
                input=stdin.encode(),
                capture_output=True,
            )
        except subprocess.TimeoutExpired:
            return "timed out", "", ""
        return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")

    return run


def reference(name):
    return program(PEERS / "bin" / name)


def forked_engine(arguments, folder, environment, stdin=""):
    """The engine's real entry point in a process of its own, but without the cost of starting Python again."""
    entry_point = _loaded_entry_point()
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        child = os.fork()
        if not child:
            _become_engine(entry_point, arguments, folder, environment, (given, out, err))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        return status, out.read().decode(errors="replace"), err.read().decode(errors="replace")


@cache
def _loaded_entry_point():
    for package in ("language", "engine", "state", "providers.builtin", "providers.changes", "providers.plugin"):
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            if not module.name.startswith("state.backends.") and not module.name.endswith("__main__"):
                # Only the commands that need a broken module should fail, and they will.
                with suppress(ImportError):
                    importlib.import_module(module.name)
    return sys.modules["engine.cli.main"].run


def _become_engine(entry_point, arguments, folder, environment, streams):
    status = 1
    try:
        gc.freeze()
        signal.alarm(TIMEOUT)
        for descriptor, stream in enumerate(streams):
            os.dup2(stream.fileno(), descriptor)
        sys.stdin, sys.stdout, sys.stderr = (os.fdopen(fd, mode, encoding="utf-8") for fd, mode in enumerate("rww"))
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv = ["engine", *arguments]
        entry_point()
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(status)
