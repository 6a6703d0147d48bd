"""The sandbox, served as a user would serve it."""

import os
import re
import subprocess
from contextlib import contextmanager

from tests.support.folder import ENGINE


@contextmanager
def served(path, *arguments, delay=0):
    """The URL of `engine sandbox serve`, run in the folder `path` on a free port."""
    with subprocess.Popen(
        [ENGINE, "sandbox", "serve", *map(str, arguments)],
        cwd=path,
        env={**os.environ, "ENGINE_SANDBOX_DELAY": str(delay)},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
