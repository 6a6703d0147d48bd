"""Runs tasks in dependency order on one thread, and hands only their blocking calls to workers."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

from engine.events import Event, Listener, Stopping, Warned
from engine.walk.interrupts import on_interrupt
from language.diagnostics import Diagnostic, EngineError
from language.values.types import too_deep

T = TypeVar("T")
# A task's work yields an int to wait for a slot, at that priority, or a function to have a worker call it.
Steps: TypeAlias = Generator[int | Callable[[], Any], Any, T]

DEFAULT_PARALLELISM = 10
_MOST_WORKERS = 1024
# How long results may pile up before they are committed and reported.
_BATCH_SECONDS = 0.05
_TICK_SECONDS = 1.0


class Blocked(Exception):
    """Ends a task without an error, and without starting what waits for it."""


class Task:
    """It starts once it has been released and everything that it waits for is done."""

    __slots__ = ("deferred", "dependents", "done", "has_slot", "steps", "waiting", "work")

    def __init__(self, work: Callable[[], Steps[None] | None] | None = None) -> None:
        self.work = work
        self.steps: Steps[None] | None = None
        self.waiting = 1
        self.dependents: list[Task] = []
        self.done = False
        self.has_slot = False
        # Passed on to every task that waits for this one.
        self.deferred = False

    def wait_for(self, other: Task) -> None:
        if not other.done:
            other.dependents.append(self)
            self.waiting += 1
        elif other.deferred:
            self.deferred = True


class Scheduler:
    def __init__(self, listener: Listener, parallelism: int | None, on_stop: Callable[[], None]) -> None:
        self.listener = listener
        self.parallelism = parallelism
        self.on_stop = on_stop
        # Makes results durable. It is called before events are sent and before any worker is given a call.
        self.commit: Callable[[], None] = lambda: None
        self.events: list[Event] = []
        self.errors: list[Diagnostic] = []
        self.stopping = False
        self._free_slots = parallelism or DEFAULT_PARALLELISM
        self._ready: deque[Task] = deque()
        self._queued: list[tuple[int, int, Task]] = []
        self._arrival = count()
        self._unsent: list[tuple[Task, Callable[[], Any]]] = []
        self._after_commit: list[threading.Event] = []
        self._jobs: SimpleQueue[tuple[Task, Callable[[], Any]] | None] = SimpleQueue()
        self._inbox: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._running = 0
        self._workers = 0
        self.interrupts = 0
        self._can_commit = True
        self._bug: Exception | None = None
        self._thread = threading.get_ident()

    def release(self, task: Task) -> None:
        task.waiting -= 1
        if not task.waiting:
            self._ready.append(task)

    def start(self, work: Callable[[], Steps[None] | None]) -> Task:
        task = Task(work)
        self.release(task)
        return task

    def post(self, action: Callable[[], object]) -> None:
        """From any thread: have the scheduling thread do something."""
        if threading.get_ident() == self._thread:
            action()
        else:
            self._inbox.put(action)

    def emit(self, event: Event) -> None:
        """From any thread."""
        if threading.get_ident() == self._thread:
            self.events.append(event)
        else:
            self._inbox.put(partial(self.emit, event))

    def warn(self, diagnostic: Diagnostic) -> None:
        self.events.append(Warned(diagnostic))

    def post_durably(self, action: Callable[[], object]) -> None:
        """The same, but a worker waits until what the action recorded is committed."""
        committed = threading.Event()
        self.post(action)
        if threading.get_ident() != self._thread:
            self.post(partial(self._after_commit.append, committed))
            committed.wait()

    def run(self) -> None:
        """Run until nothing more can. Failures are left in `errors`."""
        try:
            with on_interrupt(self._interrupt):
                while self.interrupts < 2 and self._turn():
                    pass
                self._receive(0)
                self._flush()
        finally:
            for _ in range(self._workers):
                self._jobs.put(None)
            self._workers = 0
        bug, self._bug = self._bug, None
        if bug:
            raise bug

    def _turn(self) -> bool:
        deadline = time.monotonic() + _BATCH_SECONDS
        while self._can_start() and time.monotonic() < deadline:
            if self._queued and self._free_slots:
                task = heappop(self._queued)[2]
                self._free_slots -= 1
                task.has_slot = True
            else:
                task = self._ready.popleft()
            self._advance(task, None, None)
        self._flush()
        if not self._running and not self._can_start():
            return False
        self._receive(0 if self._can_start() else _TICK_SECONDS)
        return True

    def _can_start(self) -> bool:
        return not self.stopping and bool(self._ready or (self._queued and self._free_slots))

    def _advance(self, task: Task, result: object, failure: BaseException | None) -> None:
        try:
            if task.steps is None:
                task.steps = task.work() if task.work else None
            if task.steps is not None:
                request = task.steps.throw(failure) if failure else task.steps.send(result)
                if isinstance(request, int):
                    heappush(self._queued, (-request, next(self._arrival), task))
                else:
                    self._unsent.append((task, request))
                return
            task.done = True
        except StopIteration:
            task.done = True
        except EngineError as raised:
            # An interrupt is reported once, not by every call that it ended.
            self.errors += [each for each in raised.diagnostics if not self.interrupts or each.summary != "Interrupted"]
        except RecursionError:
            self.errors += too_deep().diagnostics
        except Blocked:
            pass
        except Exception as bug:
            self._wind_down(bug)
        self._free_slots += task.has_slot
        task.work = task.steps = None
        if task.done:
            for dependent in task.dependents:
                dependent.deferred |= task.deferred
                self.release(dependent)
            task.dependents.clear()

    def _flush(self) -> None:
        if self._can_commit:
            try:
                self.commit()
            except EngineError as failure:
                self.errors += failure.diagnostics
                self._can_commit = False
                self.stopping = True
        while self._after_commit:
            self._after_commit.pop().set()
        unsent, self._unsent = self._unsent, []
        for job in unsent:
            if self.stopping:
                self._advance(job[0], None, Blocked())
            else:
                self._send(job)
        events, self.events = self.events, []
        try:
            self.listener(events)
        except Exception as bug:
            self._wind_down(bug)

    def _wind_down(self, bug: Exception) -> None:
        """The calls in progress are making real objects, so their results are recorded before `run` raises."""
        self.stopping = True
        self._bug = self._bug or bug

    def _send(self, job: tuple[Task, Callable[[], Any]]) -> None:
        self._running += 1
        if self._workers < min(self._running, _MOST_WORKERS):
            self._workers += 1
            # A second interrupt must be able to end the process while calls are still in progress.
            threading.Thread(target=self._serve, daemon=True).start()
        self._jobs.put(job)

    def _serve(self) -> None:
        while job := self._jobs.get():
            task, function = job
            try:
                self._inbox.put(partial(self._resume, task, function(), None))
            except Exception as failure:
                self._inbox.put(partial(self._resume, task, None, failure))

    def _resume(self, task: Task, result: object, failure: BaseException | None) -> None:
        self._running -= 1
        self._advance(task, result, failure)

    def _receive(self, seconds: float) -> None:
        try:
            self._inbox.get(timeout=seconds)()
            while True:
                self._inbox.get_nowait()()
        except Empty:
            pass

    def _interrupt(self) -> None:
        """Runs in a signal handler, between any two bytecodes, so it only sets flags and queues the rest."""
        self.interrupts += 1
        self.stopping = True
        self._inbox.put(self._stop if self.interrupts == 1 else lambda: None)

    def _stop(self) -> None:
        self.events.append(Stopping())
        self.errors.append(Diagnostic("Interrupted", "Everything that was done is recorded. Run again to carry on."))
        self.on_stop()
