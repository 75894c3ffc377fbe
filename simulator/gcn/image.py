"""Gives code and data their addresses, and resolves the symbols in them."""

import re

from kernel.assembly import Listing
from kernel.errors import Unsupported

CODE_BASE = 0x7000_FFFF_FF00
"""Just under a multiple of 4 GiB, so that a lost carry shows."""
_DATA_BASE = 0x7100_0000_0000
_DATA_STRIDE = 1 << 28
_TABLE_BASE = 0x70F0_0000_0000

_RELOCATION = re.compile(r'("[^"]+"|[\w.$]+)@(rel32|gotpcrel32|abs32)@(lo|hi)([+-]\d+)?')
_LONG_BRANCH = re.compile(r"\(([\w.$]+)-\.Lpost_getpc\d+\)(&4294967295|>>32)")
_TERM = re.compile(r'([+-]?)(?:(0x[\da-fA-F]+|\d+)|("[^"]+"|[\w.$]+))')
_SUM = re.compile(f"(?:{_TERM.pattern})++")


class Image:
    """A listing as if it were loaded, with addresses for its symbols.

    Text has no instruction sizes, so `s_getpc_b64` yields 0 and relocations yield whole addresses.
    """

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.object_addresses = {
            name: _DATA_BASE + place * _DATA_STRIDE for place, name in enumerate(listing.objects)
        }
        self._symbols = [*listing.objects, *listing.labels]

    def address_of(self, symbol: str) -> int:
        name = symbol.strip('"')
        if name in self.object_addresses:
            return self.object_addresses[name]
        if name in self.listing.labels:
            return CODE_BASE + 4 * self.listing.labels[name]
        raise Unsupported(f"the external symbol {name}")

    def instruction_at(self, address: int) -> int | None:
        index, misalignment = divmod(address - CODE_BASE, 4)
        return index if not misalignment and 0 <= index < len(self.listing.instructions) else None

    def contents(self, name: str) -> bytes:
        pieces = self.listing.objects[name].pieces
        return b"".join(piece if isinstance(piece, bytes) else self._evaluate(*piece) for piece in pieces)

    def offset_table(self) -> tuple[int, bytes]:
        """The address and contents of the table that `@gotpcrel32` points into."""
        return _TABLE_BASE, b"".join(self.address_of(name).to_bytes(8, "little") for name in self._symbols)

    def _evaluate(self, expression: str, width: int) -> bytes:
        if not _SUM.fullmatch(expression):
            raise Unsupported(f"the data expression '{expression}'")
        total = 0
        for sign, number, symbol in _TERM.findall(expression):
            value = int(number, 0) if number else self.address_of(symbol)
            total += -value if sign == "-" else value
        return (total % (1 << (8 * width))).to_bytes(width, "little")

    def linked(self, index: int) -> str:
        """An instruction's text with numbers for its symbols."""
        text = self.listing.instructions[index]
        if "@" in text:
            return _RELOCATION.sub(lambda match: self._relocate(index, *match.groups()), text)
        if "post_getpc" in text:
            return _LONG_BRANCH.sub(lambda match: _word(self.address_of(match[1]), match[2] == ">>32"), text)
        return text

    def _relocate(self, index: int, symbol: str, kind: str, half: str, addend: str | None) -> str:
        address = self.address_of(symbol)
        if kind == "gotpcrel32":
            address = _TABLE_BASE + 8 * self._symbols.index(symbol.strip('"'))
        if kind != "abs32":
            address -= self._literal_distance(index)
        return _word(address + int(addend or 0), half == "hi")

    def _literal_distance(self, index: int) -> int:
        """Bytes from the end of the last `s_getpc_b64` to this instruction's literal."""
        distance = 4
        for text in reversed(self.listing.instructions[max(index - 8, 0) : index]):
            if text.startswith("s_getpc_b64"):
                return distance
            distance += 8 if "@" in text else 4
        raise Unsupported("a relative address far from its s_getpc_b64")


def _word(address: int, high: bool) -> str:
    return hex(address >> 32 if high else address & 0xFFFF_FFFF)
