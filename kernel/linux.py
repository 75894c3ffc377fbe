"""Calls that `os` lacks, at least in a Python that was built against an old C library, as conda's is."""

import ctypes
import os
import signal
from typing import IO

_libc = ctypes.CDLL(None, use_errno=True)

_SYS_PIDFD_OPEN = 434
_PR_SET_PDEATHSIG = 1
_MFD_CLOEXEC = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def open_process(pid: int) -> int:
    """A file descriptor that becomes readable when the process ends."""
    return _checked(_libc.syscall(_SYS_PIDFD_OPEN, pid, 0))


def memory_file() -> IO[bytes]:
    """An empty file that needs no room in any folder."""
    return os.fdopen(_checked(_libc.memfd_create(b"ldsfarm", _MFD_CLOEXEC)), "w+b")


def die_with_parent() -> None:
    """Has Linux kill this process when the thread that started it ends."""
    _checked(_libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL))


def keep_freed_memory() -> None:
    """Stops glibc from handing each buffer's pages back to the kernel, only to fault them in again."""
    _libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    _libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
