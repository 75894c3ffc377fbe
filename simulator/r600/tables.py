"""The constant data that llc prints after the code."""

import re
from functools import cached_property

from kernel.assembly import DataObject, read_listing
from kernel.errors import Unsupported

# Below every buffer, with gaps, so that a stray address hits nothing.
_FIRST_ADDRESS = _GAP = 0x1000
_REFERENCE = re.compile(r'"?(.+?)"?([+-]\d+)?')


class Tables:
    """The constant tables of a program. Each table gets an address when the code first names it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._next_address = _FIRST_ADDRESS
        self.addresses: dict[str, int] = {}
        self.contents: dict[str, bytes] = {}

    @cached_property
    def _objects(self) -> dict[str, DataObject]:
        return read_listing(self._text).objects

    def address_of(self, reference: str) -> int:
        found = _REFERENCE.fullmatch(reference)
        if not found or found[1] not in self._objects or self._objects[found[1]].writable:
            raise Unsupported(f"the R600 expression {reference} names no constant table")
        if found[1] not in self.addresses:
            self._place(found[1])
        return self.addresses[found[1]] + int(found[2] or 0)

    def _place(self, symbol: str) -> None:
        pieces = self._objects[symbol].pieces
        size = sum(len(piece) if isinstance(piece, bytes) else piece[1] for piece in pieces)
        self.addresses[symbol] = self._next_address
        self._next_address += (size // _GAP + 2) * _GAP
        self.contents[symbol] = b"".join(p if isinstance(p, bytes) else self._evaluate(*p) for p in pieces)

    def _evaluate(self, value: str, width: int) -> bytes:
        number = int(value, 0) if re.fullmatch(r"-?(\d+|0x[\da-f]+)", value) else self.address_of(value)
        return (number % (1 << (8 * width))).to_bytes(width, "little")
