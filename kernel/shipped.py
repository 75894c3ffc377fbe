"""The code and data that ldsfarm ships."""

from functools import cache
from hashlib import sha256
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[1]
PACKAGES = (
    "kernel",
    "generators",
    "optimizer",
    "simulator",
    "oracle",
    "checker",
    "triage",
    "workers",
    "farm",
)
_SUFFIXES = (".py", ".toml", ".sql", ".html", ".css", ".js", ".ll", ".txt")


@cache
def shipped_digest() -> str:
    """A short hash that differs between two installations if any of their files does."""
    hashed = sha256()
    for package in PACKAGES:
        for file in sorted((SOURCE_ROOT / package).rglob("*")):
            if file.suffix in _SUFFIXES:
                name = file.relative_to(SOURCE_ROOT).as_posix()
                hashed.update(name.encode() + sha256(file.read_bytes()).digest())
    return hashed.hexdigest()[:8]
