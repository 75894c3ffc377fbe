"""How many of the opcodes that the GCN machine knows, and that LLVM can emit, a campaign has run.

python -m benchmarks.opcodes CAMPAIGN TESTS

TESTS is LLVM's test/CodeGen/AMDGPU. An opcode that a file there names counts as one that LLVM can emit.
"""

import re
import sys
import textwrap
from pathlib import Path

from farm.store.reading import read_campaign
from simulator.gcn.decode import OPCODES, opcode_and_encoding

_NAME = re.compile(r"\b[a-z]+_\w+")


def known_among(names: set[str]) -> set[str]:
    """The machine's opcodes that the names spell, in any encoding."""
    return {opcode_and_encoding(name)[0] for name in names} & OPCODES.rows.keys()


def named_in(tests: Path) -> set[str]:
    names: set[str] = set()
    for path in (*tests.rglob("*.ll"), *tests.rglob("*.mir")):
        names.update(_NAME.findall(path.read_text(errors="replace")))
    return known_among(names)


def run_by(folder: Path) -> set[str]:
    with read_campaign(folder) as campaign:
        evidence = {name for tally in campaign.tallies().values() for name in tally.evidence}
    return known_among({name.removeprefix("opcode:") for name in evidence if name.startswith("opcode:")})


def main(folder: Path, tests: Path) -> None:
    wanted, ran = named_in(tests), run_by(folder)
    if not wanted:
        sys.exit(f"no test in {tests} names an opcode")
    print(textwrap.fill(" ".join(sorted(wanted - ran)), 110))
    print(f"The machine knows {len(OPCODES.rows)} opcodes, and the tests name {len(wanted)} of them.")
    count = len(wanted & ran)
    print(f"{count} of those ran ({count / len(wanted):.1%}), and so did {len(ran - wanted)} others.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
