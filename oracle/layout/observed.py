"""The addresses that really ran.

When a kernel ends, each variable that it wrote holds the same bytes in the machine's LDS as in the
reference. If those bytes are varied and occur in one place only, that place is the variable's address.
"""

from simulator.memory import Memory

# Fewer could occur by chance in another variable, while a dead store that went wrong hides the true place.
_MIN_DISTINCT_BYTES = 6
_MAX_CANDIDATES = 16
_FIRST_AND_LAST = [0, -1]


def locate(variable: Memory, lds: Memory) -> int | None:
    """The address of a variable in LDS, found by its contents; None unless it is certain."""
    expected = variable.contents[_FIRST_AND_LAST]
    # What is unwritten or poison is 0 in the reference, so a 0 matches anything.
    telling = expected != 0
    wanted = expected[telling]
    if not lds.size or len(set(wanted[:256].tobytes() + wanted[-256:].tobytes())) < _MIN_DISTINCT_BYTES:
        return None
    actual = lds.contents[_FIRST_AND_LAST]
    candidates = _candidates(expected[0].tobytes(), actual[0].tobytes())
    if len(candidates) > _MAX_CANDIDATES:
        return None
    extent = max(len(row.tobytes().rstrip(b"\0")) for row in expected)
    matches = [
        address
        for address in candidates
        if 0 <= address <= lds.size - extent
        and actual[:, address : address + extent][telling[:, :extent]].tobytes() == wanted.tobytes()
    ]
    return matches[0] if len(matches) == 1 else None


def _candidates(expected: bytes, actual: bytes) -> list[int]:
    """The addresses at which the longest run without a 0 fits. It stops counting past the limit."""
    run = max(expected.split(b"\0"), key=len)
    start = expected.index(run)
    candidates: list[int] = []
    position = actual.find(run)
    while position >= 0 and len(candidates) <= _MAX_CANDIDATES:
        candidates.append(position - start)
        position = actual.find(run, position + 1)
    return candidates
