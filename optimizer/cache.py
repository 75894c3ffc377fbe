"""The user's cache: fetched packages, and answers that are costly to get and never change."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("LDSFARM_CACHE") or user_cache_path("ldsfarm")).absolute()


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def remembered(question: tuple[str, ...], find_out: Callable[[], str]) -> str:
    """One file an answer, so that processes need no lock. A cache that cannot be written only costs time."""
    file = cache_folder() / "answers-2" / digest(*question)
    with suppress(OSError):
        return file.read_text()
    answer = find_out()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(answer)
        Path(draft.name).replace(file)
    return answer
