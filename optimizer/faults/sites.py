"""An assembly fault is planted at one site only, so that the rest of the kernel gives it no help."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar
from zlib import crc32

Site = TypeVar("Site")


def choose(sites: Sequence[Site], assembly: str) -> Site:
    """One of the sites. The same text always gets the same site."""
    return sites[crc32(assembly.encode()) % len(sites)]


def at_one_site(pattern: str, edit: Callable[[re.Match[str]], str | None]) -> Callable[[str], str]:
    """An edit of assembly that changes one match of the pattern.

    `edit` gives the new text of a match, or None where the fault does not apply.
    """
    compiled = re.compile(pattern, re.MULTILINE)

    def plant(assembly: str) -> str:
        edits = [(found, edit(found)) for found in compiled.finditer(assembly)]
        sites = [(found, new) for found, new in edits if new is not None and new != found[0]]
        if not sites:
            return assembly
        found, new = choose(sites, assembly)
        return assembly[: found.start()] + new + assembly[found.end() :]

    return plant
