"""A scratch root module, driven through the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

ENGINE = str(Path(sys.executable).parent / "engine")


class Folder:
    def __init__(self, path):
        self.path = Path(path)
        self.environment = {**os.environ, "TF_INPUT": "0", "NO_COLOR": "1", "ENGINE_SANDBOX_DELAY": "0"}

    def write(self, text, name="main.tf"):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")
        return self

    def run(self, *arguments, status=0, tool=ENGINE, stdin=""):
        """The finished process. Its exit status must be `status`, unless that is None."""
        done = subprocess.run(
            [tool, *map(str, arguments)],
            cwd=self.path,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback (most recent call" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, **options).stdout)
