"""A plugin's process: its environment, its output, and its end."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from threading import Thread

from language.addresses import ProviderSource
from language.diagnostics import EngineError, error

_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
_SDK_LOGS = ("SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX")
_START_SECONDS = 60
_EXIT_SECONDS = 2
_KEPT_BYTES = 1 << 20
_SHOWN_LINES = 30
_SMALL_PLUGIN_BYTES = 64 << 20
# Debug lines say nothing about a crash, and may quote secrets.
_CHATTER = r'"@level": ?"(?:trace|debug|info)"|\[(?:TRACE|DEBUG|INFO)\]'
# The pipe closes when the engine dies, however it dies.
_GUARD = 'read _; kill -s KILL -- "$1"; rm -rf -- "$2"'


class Process:
    def __init__(self, source: ProviderSource, executable: str, folder: str, certificate: str) -> None:
        self._source = source
        self._output = bytearray()
        self._silent = False
        self._first_line: SimpleQueue[bytes] = SimpleQueue()
        self._forward_logs = os.environ.get("TF_LOG_PROVIDER", "off").lower() not in ("", "off")
        # A socket's path may have about 100 bytes.
        temporary = next(each for each in (os.environ.get("TMPDIR"), "/tmp") if each and len(each.encode()) < 56)
        self.private_folder = os.path.abspath(os.path.join(temporary, f"engine-{os.urandom(8).hex()}"))
        # In a terminal a plugin's helpers may need to ask for a password. Elsewhere it leaves the process group, so
        # that a signal for the whole job lets the engine stop it gracefully.
        detached = not os.isatty(0)
        try:
            os.mkdir(self.private_folder, 0o700)
            self._plugin = subprocess.Popen(
                [executable],
                cwd=folder,
                env=self._environment(executable, certificate),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=detached,
            )
        except OSError as failure:
            with suppress(OSError):
                os.rmdir(self.private_folder)
            raise error(f"Cannot start the plugin {source}", f"{failure.filename}: {failure.strerror}.") from None
        victim = -self._plugin.pid if detached else self._plugin.pid
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "guard", str(victim), self.private_folder],
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._listener = Thread(target=self._read_errors, daemon=True)
        self._listener.start()
        Thread(target=self._read_output, daemon=True).start()

    def first_line(self) -> str:
        """What the plugin prints once it listens. It is empty if the plugin exits or takes too long."""
        try:
            return self._first_line.get(timeout=_START_SECONDS).decode(errors="replace").strip()
        except Empty:
            return ""

    def has_exited(self) -> bool:
        """It isn't reaped until `end`, so that the guard can never kill another process of the same id."""
        return self._silent

    def note(self, output: bytes) -> None:
        self._output += output
        del self._output[:-_KEPT_BYTES]
        if self._forward_logs:
            with suppress(OSError):
                _log(output)

    def failure(self, summary: str, detail: str) -> EngineError:
        """An error that ends with what the plugin last printed: from its panic on, if it had one."""
        self._listener.join(_EXIT_SECONDS)
        text = self._output.decode(errors="replace")
        lines = [line[:400] for line in text.splitlines() if not re.search(_CHATTER, line)]
        panics = (number for number, line in enumerate(lines) if line.startswith(("panic: ", "fatal error: ")))
        shown = "\n".join(f"  {line}" for line in lines[next(panics, -_SHOWN_LINES) :][:_SHOWN_LINES]).rstrip()
        return error(summary, f"{detail} Its last output:\n\n{shown}" if shown else f"{detail} It printed nothing.")

    def end(self, patient: bool) -> None:
        """`patient` gives a plugin that was told to exit a moment to do so."""
        if patient:
            self._listener.join(_EXIT_SECONDS)
        self._plugin.kill()
        try:
            os.rmdir(self.private_folder)
            self._guard.kill()
        except OSError:
            pass  # Something is still in it, so it is left to the guard.
        self._guard.communicate()
        self._plugin.wait()

    def _read_output(self) -> None:
        assert isinstance(self._plugin.stdout, BufferedReader)
        self._first_line.put(self._plugin.stdout.readline(_KEPT_BYTES))
        self._drain(self._plugin.stdout)

    def _read_errors(self) -> None:
        assert isinstance(self._plugin.stderr, BufferedReader)
        self._drain(self._plugin.stderr)
        self._silent = True

    def _drain(self, stream: BufferedReader) -> None:
        with stream:
            while output := stream.read1():
                self.note(output)

    def _environment(self, executable: str, certificate: str) -> dict[str, str]:
        # Unless told not to, a plugin spends two thirds of each call on a trace log.
        own_log = "PROVIDER_" + self._source.type.upper().replace("-", "_")
        level = os.environ["TF_LOG_PROVIDER"] if self._forward_logs else "off"
        defaults = {f"TF_LOG_{name}": level for name in (*_SDK_LOGS, own_log)}
        # A small plugin spends a fifth of each call collecting its tiny heap. A large one's mustn't grow fivefold.
        if os.path.getsize(executable) < _SMALL_PLUGIN_BYTES:
            defaults["GOGC"] = "400"
        return {
            **defaults,
            **os.environ,
            "TF_PLUGIN_MAGIC_COOKIE": _COOKIE,
            "PLUGIN_PROTOCOL_VERSIONS": "5,6",
            "PLUGIN_CLIENT_CERT": certificate,
            "PLUGIN_UNIX_SOCKET_DIR": self.private_folder,
        }


def _log(output: bytes) -> None:
    path = os.environ.get("TF_LOG_PATH")
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600) if path else os.dup(2)
    with open(descriptor, "wb") as log:
        log.write(output)
