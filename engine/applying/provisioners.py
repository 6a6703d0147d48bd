"""`local-exec`."""

from __future__ import annotations

import os
import subprocess
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from engine.config.decode import decode
from engine.config.model import Provisioner
from engine.events import Provisioning
from engine.walk.frame import Frame
from engine.walk.instance import Instance
from engine.walk.repetition import Symbols
from engine.walk.run import Run
from engine.walk.scheduler import Steps
from language.diagnostics import EngineError, error, warning
from language.values.marks import strip
from language.values.model import MARKS, Keyed, Object, Sequential, is_known, traits
from language.values.types import BOOL, STRING, list_of, map_of
from providers.schema import Attribute, Block

SCHEMA = Block(
    {
        "command": Attribute(STRING, required=True),
        "interpreter": Attribute(list_of(STRING), optional=True),
        "working_dir": Attribute(STRING, optional=True),
        "environment": Attribute(map_of(STRING), optional=True),
        "quiet": Attribute(BOOL, optional=True),
    }
)
_HIDDEN = "(output hidden, as the provisioner is given a secret)"
_LINES_IN_ERROR = 40


class Provisioners:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._running: set[subprocess.Popen[str]] = set()

    def stop(self) -> None:
        for process in list(self._running):
            with suppress(ProcessLookupError):
                process.terminate()

    def provision(
        self, instance: Instance, blocks: Iterable[Provisioner], frame: Frame, symbols: Symbols
    ) -> Steps[None]:
        for block in blocks:
            config = decode(block.body, SCHEMA, frame, symbols)
            if self._run.sandbox:
                instance.warn(warning("Provisioner not run", "The sandbox runs no provisioners.", block.span))
                continue
            bare = strip(config)
            if not isinstance(bare, Object) or not is_known(bare):
                raise error("Invalid provisioner", "Its arguments are still not known.", block.span)
            try:
                yield from instance.ask(partial(self._execute, instance, block, bare, bool(traits(config) & MARKS)))
                instance.scheduler.emit(Provisioning(instance.address, "complete"))
            except EngineError:
                instance.scheduler.emit(Provisioning(instance.address, "errored"))
                if not block.continue_on_failure or instance.scheduler.stopping:
                    raise

    def _execute(self, instance: Instance, block: Provisioner, config: Object, secret: bool) -> None:
        command, interpreter, folder, environment = (
            config.items[name] for name in ("command", "interpreter", "working_dir", "environment")
        )
        if not isinstance(command, str) or not command:
            raise error("Invalid local-exec provisioner", "Its command is empty.", block.span)
        words = (
            [each for each in interpreter.items if isinstance(each, str)] if isinstance(interpreter, Sequential) else []
        )
        given = environment.items if isinstance(environment, Keyed) else {}
        shown = _HIDDEN if secret else "(command hidden by quiet)" if config.items["quiet"] is True else command
        instance.scheduler.emit(Provisioning(instance.address, "start", shown))
        try:
            process = subprocess.Popen(
                [*(words or ["/bin/sh", "-c"]), command],
                cwd=os.path.join(self._run.folder, folder if isinstance(folder, str) else ""),
                env=os.environ | {name: value for name, value in given.items() if isinstance(value, str)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except (OSError, ValueError) as failure:
            raise error("local-exec could not start", _HIDDEN if secret else f"{failure}.", block.span) from None
        self._running.add(process)
        lines: deque[str] = deque(maxlen=_LINES_IN_ERROR)
        with process:
            for line in process.stdout or ():
                if not secret:
                    lines.append(line.rstrip("\n"))
                    instance.scheduler.emit(Provisioning(instance.address, "output", lines[-1]))
        self._running.remove(process)
        if process.returncode:
            detail = "\n".join([f"The command ended with status {process.returncode}: {shown}", *lines])
            raise error("local-exec failed", detail, block.span)
