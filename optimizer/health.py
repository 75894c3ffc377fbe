"""Finds the builds that cannot compile even a trivial kernel.

A campaign draws some builds so rarely that one could be wholly broken and never show.
"""

from msgspec import Struct, json

from optimizer.builds import Build
from optimizer.compile import compile_one
from optimizer.diagnose import NO_ASSEMBLY
from optimizer.probes import TRIVIAL_KERNEL, once
from optimizer.results import Assembly, Crash, Hang, Refusal


class BrokenBuild(Struct, frozen=True):
    """A build that gives no code for a trivial kernel."""

    target: str
    build: str
    rule: str
    detail: str


def try_build(build: Build) -> BrokenBuild | None:
    """Compiles a trivial kernel, and says what is broken; None if the build works."""

    def find_out() -> str:
        match compile_one(build, TRIVIAL_KERNEL):
            case Crash(rule, detail):
                cause = rule, detail
            case Hang(detail) | Refusal(detail):
                cause = detail, detail
            case Assembly(text) if "\nprobe:" not in f"\n{text}":
                cause = NO_ASSEMBLY, f"llc reports success, but {NO_ASSEMBLY}"
            case _:
                return "null"
        return json.encode(BrokenBuild(build.target.name, build.name, *cause)).decode()

    answer = once(build.compiler, find_out, "health", build.target.name, build.name, *build.flags)
    broken: BrokenBuild | None = json.decode(answer, type=BrokenBuild | None)
    return broken
