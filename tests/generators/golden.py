"""Digests of what case N of a seed is: its text, its inputs and its builds.

After changing any of those on purpose, run `python -m tests.generators.golden`. It raises `CASE_FORMAT` and
writes golden.json again.
"""

import json
import re
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from generators import cases
from generators.policy import built_in_profiles, load_profile
from kernel.case import read_case
from kernel.targets import target_named
from optimizer.builds import BuildTable
from optimizer.compilers import open_compiler
from tests.dispatching import varied_dispatches
from workers.numbering import block_of

GOLDEN = Path(__file__).with_name("golden.json")
SEED = 1
TARGETS = [target_named(mcpu) for mcpu in ("gfx942", "gfx1100", "cayman")]


def digest(parts):
    return sha256(repr(list(parts)).encode()).hexdigest()[:16]


def texts(profile_name, count):
    profile = load_profile(profile_name)
    for number in range(count):
        target = TARGETS[number % len(TARGETS)]
        yield cases.generate(profile, SEED, number, target), target


def inputs():
    for text, target in texts("default", 24):
        for dispatch in varied_dispatches(read_case(text), target):
            yield dispatch.workgroup, dispatch.grid, dispatch.dynamic_lds
            yield [argument.on_input(n) for argument in dispatch.arguments for n in range(dispatch.inputs)]
            for buffer in dispatch.buffers:
                yield sha256(buffer.contents.tobytes()).hexdigest()


def builds():
    with closing(open_compiler("embedded")) as compiler:
        for target in TARGETS[:2]:
            table = BuildTable(compiler, target)
            for number in range(0, 32_000, 32):
                yield [(build.name, build.flags) for build in table.pair_for(block_of(number).draw(SEED))]


def digests():
    counts = dict.fromkeys(built_in_profiles(), 9) | {"default": 120}
    found = {f"text of {name}": digest(text for text, _ in texts(name, n)) for name, n in counts.items()}
    return found | {"inputs": digest(inputs()), "builds": digest(builds())}


def renew():
    golden, found = json.loads(GOLDEN.read_text()), digests()
    case_format = max(cases.CASE_FORMAT, golden["case_format"] + (found != golden["digests"]))
    source = Path(cases.__file__)
    source.write_text(re.sub(r"(?m)^CASE_FORMAT = \d+", f"CASE_FORMAT = {case_format}", source.read_text()))
    GOLDEN.write_text(json.dumps({"case_format": case_format, "digests": found}, indent=2) + "\n")
    print(f"CASE_FORMAT is {case_format}.")


if __name__ == "__main__":
    renew()
