"""The user's cache: fetched packages, and answers that are costly to get and never change."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path

from kernel.errors import UsageError


def cache_folder() -> Path:
    return Path(os.environ.get("LDSFARM_CACHE") or user_cache_path("ldsfarm")).absolute()


def digest(*parts: str) -> str:
    """A short hash of the parts, in hex."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def remembered(question: tuple[str, ...], find_out: Callable[[], str]) -> str:
    """The answer that the cache holds, or else that of `find_out`, which it then keeps.

    One file an answer, so that processes need no lock. A cache that cannot be written only costs time.
    """
    file = cache_folder() / "answers-3" / digest(*question)
    with suppress(OSError):
        return file.read_text()
    answer = find_out()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(answer)
        Path(draft.name).replace(file)
    return answer


def fetched_once(folder: Path, fetch: Callable[[Path], None]) -> Path:
    """The folder, which `fetch` makes unless it is whole already. Other processes wait for that."""
    complete = folder / ".complete"
    if complete.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                fetch(folder)
                complete.touch()
    except OSError as error:
        raise UsageError(
            f"cannot write to the cache {folder.parent}: {error.strerror}; "
            "set LDSFARM_CACHE to a folder with room"
        ) from error
    return folder
