"""Child processes that do tasks. The local back end and a Celery worker both run on these."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, LifoQueue, SimpleQueue

from msgspec import DecodeError, json

from workers.messages import Event, Lost, Presence, Reply, Setup, Task

TASK_SECONDS = 3600
"""Compilers and machines have limits of their own, so a task that takes this long is stuck."""
TASKS_PER_CHILD = 200
"""A heap that holds arrays of all sizes fragments, so a child makes way for a fresh one now and then."""
_EXIT_SECONDS = 5


class TaskProcess:
    """A child process that does tasks under one setup."""

    def __init__(self, setup: Setup) -> None:
        self._process = subprocess.Popen(
            # -P keeps the user's own `optimizer.py` or `kernel/` off the module path.
            [sys.executable, "-P", "-m", "workers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._unsent = json.encode(setup) + b"\n"
        self._tasks = 0

    @property
    def fit(self) -> bool:
        return self._process.poll() is None and self._tasks < TASKS_PER_CHILD

    def perform(self, task: Task) -> Reply:
        self._tasks += 1
        watchdog = threading.Timer(TASK_SECONDS, self._process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._input.write(self._unsent + json.encode(task) + b"\n")
            self._input.flush()
            self._unsent = b""
            reply: Reply = json.decode(self._output.readline(), type=Reply)
        except (OSError, ValueError, DecodeError):
            status = self.stop()
            how = (
                f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
            )
            return Lost(campaign=task.plan.campaign, task=task.id, reason=f"its process {how}")
        finally:
            watchdog.cancel()
        return reply

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._input.close()

    def stop(self) -> int:
        self.ask_to_stop()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._output.close()
        return self._process.wait()


class Children:
    """Starts a child when a thread needs one, and again after it died or has done its share."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._idle: LifoQueue[TaskProcess] = LifoQueue()
        self._all: set[TaskProcess] = set()
        self._lock = threading.Lock()
        self._closed = False

    def perform(self, task: Task) -> Reply:
        with self._lock:
            if self._closed:
                return Lost(campaign=task.plan.campaign, task=task.id, reason="it stopped", started=False)
            child = self._take()
        try:
            return child.perform(task)
        finally:
            self._idle.put(child)

    def _take(self) -> TaskProcess:
        while not self._idle.empty():
            child = self._idle.get()
            if child.fit:
                return child
            child.stop()
            self._all.remove(child)
        child = TaskProcess(self._setup)
        self._all.add(child)
        return child

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for child in self._all:
            child.ask_to_stop()
        for child in self._all:
            child.stop()


class LocalPool:
    """The back end that needs no server."""

    NAME = "local"
    trouble = ""

    def __init__(self, setup: Setup, jobs: int) -> None:
        self.slots = self.window = jobs
        self._children = Children(setup)
        self._threads = ThreadPoolExecutor(jobs)
        self._done: SimpleQueue[Future[Reply]] = SimpleQueue()
        self._next_presence = 0.0

    def send(self, task: Task) -> None:
        self._threads.submit(self._children.perform, task).add_done_callback(self._done.put)

    def receive(self, timeout: float) -> list[Event]:
        if time.monotonic() >= self._next_presence:
            self._next_presence = time.monotonic() + 1
            return [Presence(self.NAME, self.slots)]
        replies = []
        with suppress(Empty):
            replies.append(self._done.get(timeout=timeout).result())
            while True:
                replies.append(self._done.get_nowait().result())
        for reply in replies:
            reply.worker = self.NAME
        return [*replies]

    def acknowledge(self) -> None:
        """A reply exists only in this process, so there is nothing to delete."""

    def close(self) -> None:
        self._children.close()
        self._threads.shutdown()
