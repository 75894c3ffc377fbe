"""A long-lived child that runs compilers for this process.

It has a session of its own, so Ctrl-C never looks like a compiler's crash, and it ends itself and the
compiler as soon as its pipe closes, however this process dies.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from optimizer.calls import Call, Outcome
from optimizer.drivers.serving import Request
from optimizer.results import CompilerTrouble


class Child:
    """A child process that runs compilers on request. If it dies, the request is tried once more."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._disown)

    def run(self, program: str, call: Call, texts: Sequence[str]) -> list[Outcome]:
        request = msgspec.json.encode(Request(program, call, list(texts))) + b"\n"
        with self._lock:
            reply = self._exchange(request) or self._exchange(request)
        if not reply:
            raise CompilerTrouble(
                f"the process that runs {call.tool} died twice; is the machine out of memory?"
            )
        return msgspec.json.decode(reply, type=list[Outcome])

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                # Closing its input ends the child; a reply that it still writes is read and dropped.
                process.communicate()

    def _exchange(self, request: bytes) -> bytes:
        """The reply, or nothing if the child has died."""
        if self._process is None:
            self._process = subprocess.Popen(
                # -P: a user's own optimizer.py in the working directory is not ours.
                [sys.executable, "-P", "-m", self._module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        reply = b""
        try:
            with suppress(BrokenPipeError):
                requests.write(request)
                requests.flush()
                reply = replies.readline()
        finally:
            # Also after an interrupt, or the late reply would answer the next request.
            if not reply.endswith(b"\n"):
                reply = b""
                self.stop()
        return reply

    def _disown(self) -> None:
        """A fork must not hold its parent's pipes open."""
        self._lock = threading.RLock()
        process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            with Path(os.devnull).open("r+b") as nowhere:
                os.dup2(nowhere.fileno(), process.stdin.fileno())
                os.dup2(nowhere.fileno(), process.stdout.fileno())
            process.returncode = 0
