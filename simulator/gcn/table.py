"""A table of opcodes: for each name, the chips that have it and what it stands for there."""

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from simulator.gcn.chips import Chips

Entry = TypeVar("Entry")
Names = Mapping[Chips, str]
"""For each set of chips, the names that its assembler takes, with spaces between them."""


class Table(Generic[Entry]):
    """What names mean, by chip. A name may have several rows, if chips disagree on its meaning."""

    def __init__(self) -> None:
        self.rows: dict[str, list[tuple[Chips, Entry]]] = {}

    def add(self, names: Names, entry: Entry) -> None:
        for chips, spellings in names.items():
            for name in spellings.split():
                rows = self.rows.setdefault(name, [])
                assert all(chips.isdisjoint(others) for others, _ in rows), name
                rows.append((chips, entry))

    def __iter__(self) -> Iterator[tuple[str, Chips, Entry]]:
        return ((name, chips, entry) for name, rows in self.rows.items() for chips, entry in rows)

    def __getitem__(self, name: str) -> Entry:
        """The entry of a name that has one meaning."""
        [(_, entry)] = self.rows[name]
        return entry

    def on(self, processor: str, name: str) -> Entry | None:
        """What the name means on this chip, if anything."""
        return next((entry for chips, entry in self.rows.get(name, ()) if processor in chips), None)
