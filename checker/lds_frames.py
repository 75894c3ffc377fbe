"""Judges the LDS frames of a compiled case, and asks the compiler about them only where that pays."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from checker.prepared import prepare
from kernel.case import Case, read_case
from kernel.errors import InvalidCase, Unsupported
from kernel.ir.layout import align_up, layout_of
from kernel.ir.lds import USED_LISTS, LdsUse
from kernel.ir.reader import read_module
from kernel.ir.writer import write_module
from optimizer.builds import Build
from optimizer.compile import compile_one
from optimizer.model.lds_layout import pack
from optimizer.passes import module_after
from optimizer.results import Assembly, Refusal
from oracle.compare import differences
from oracle.layout.declared import DeclaredSize, declared_sizes
from oracle.layout.frames import LdsFrame
from oracle.layout.lowered import Lowering, tag_variables
from oracle.layout.observed import locate
from oracle.layout.rules import KernelFacts, slots_of, violations
from oracle.verdicts import Failure
from simulator.memory import Memory
from simulator.rules import Kind
from simulator.runs import Expectation, Run

_PASS = "amdgpu-lower-module-lds"

KernelRuns = tuple[Expectation, Run | None]
"""What a kernel must do, and its run if that came out right."""


@dataclass(frozen=True, slots=True)
class LayoutReport:
    """The LDS frames of a case's kernels, and what is wrong with them."""

    failures: tuple[Failure, ...] = ()
    """At most one for each kernel."""
    frames: tuple[LdsFrame, ...] = ()

    @property
    def wasted_bytes(self) -> int:
        return sum(frame.wasted for frame in self.frames)


def inspect_layout(
    case: Case,
    build: Build,
    assembly: str,
    kernel_runs: Mapping[str, KernelRuns],
    *,
    always_ask: bool = False,
) -> LayoutReport:
    """Checks the frames of one build. `kernel_runs` is by kernel name, with its `@`."""
    use = LdsUse(case.module, layout_of(build.target))
    # opt splits and drops variables, and a file with fixed addresses may overlap them on purpose.
    as_written = not build.runs_opt and not _has_fixed_addresses(use)
    kernels = [
        _facts(use, kernel, declared, kernel_runs.get(kernel) if as_written else None)
        for kernel, declared in declared_sizes(assembly).items()
        if kernel in case.module.functions
    ]
    worth_asking = always_ask or (as_written and _at_stake(use, kernels))
    if worth_asking and (lowering := _ask_the_pass(use, build)):
        kernels = [replace(facts, lowered=lowering.kernel(facts.kernel)) for facts in kernels]
    failures = tuple(
        Failure(Kind.LAYOUT, build.label, f"in {facts.kernel}, {violation.detail}", violation.rule)
        for facts in kernels
        if as_written and (violation := next(violations(facts), None))
    )
    frames = (
        LdsFrame(each.kernel, each.declared.size, tuple(slots_of(each)), _wasted(each, use))
        for each in kernels
    )
    return LayoutReport(failures, tuple(frames))


def _facts(use: LdsUse, kernel: str, declared: DeclaredSize, runs: KernelRuns | None) -> KernelFacts:
    if runs is None:
        return KernelFacts(kernel, declared, use.reachable(kernel))
    expectation, run = runs
    written = [each for each in use.variables.values() if _holds_data(expectation.memories.get(each.name))]
    observed = {
        each.name: address
        for each in written
        if run and (address := locate(expectation.memories[each.name], run.memories["LDS"])) is not None
    }
    return KernelFacts(kernel, declared, use.reachable(kernel), written, observed, went_wrong=run is None)


def _holds_data(variable: Memory | None) -> bool:
    """A store of poison leaves zeros in the reference, and LLVM may drop it and its variable."""
    return variable is not None and bool(variable.bytes.flat.any())


def _has_fixed_addresses(use: LdsUse) -> bool:
    return any("!absolute_symbol" in use.module.variables[name].metadata for name in use.variables)


def _at_stake(use: LdsUse, kernels: list[KernelFacts]) -> bool:
    """Otherwise the frame is one struct at address 0, and the run shows all there is to see."""
    unseen = any(len(facts.observed) < len(facts.written) and not facts.went_wrong for facts in kernels)
    return bool(use.variables) and bool(
        len(use.module.kernels) > 1
        or use.named_by(use.helpers)
        or use.in_initializers(USED_LISTS)
        or use.variables.keys() - use.named_by(use.named)
        or (len(use.variables) > 1 and unseen)
    )


def _ask_the_pass(use: LdsUse, build: Build) -> Lowering | None:
    """None if the build does not run the pass."""
    tagged, tags = tag_variables(use)
    dump = module_after(build, write_module(tagged), _PASS)
    try:
        return Lowering(read_module(dump), tags, layout_of(build.target)) if dump else None
    except InvalidCase as error:
        raise Unsupported(f"the IR that the compiler prints after {_PASS}: {error}") from None


def _wasted(facts: KernelFacts, use: LdsUse) -> int:
    """An alloca that moved to LDS cannot be told from waste, so a kernel with one counts none."""
    if use.allocating & use.may_run(facts.kernel):
        return 0
    dynamic_align = max((each.align for each in facts.reachable if each.dynamic), default=1)
    needed = align_up(pack(each for each in facts.reachable if not each.dynamic).size, dynamic_align)
    return max(facts.declared.size - needed, 0)


def survey_layout(case: Case, build: Build) -> LayoutReport:
    """All that can be known of the frames. A kernel that cannot be run still has one to draw."""
    compiled = compile_one(build, case.text)
    if isinstance(compiled, Refusal):
        raise InvalidCase(compiled.detail)
    if not isinstance(compiled, Assembly):
        raise Unsupported(f"there is no frame, because the compiler failed ({compiled.detail})")
    kernel_runs: dict[str, KernelRuns] = {}
    with suppress(InvalidCase, Unsupported):
        for expected_run in prepare(case.text, build, case.launch).expected_runs:
            run = expected_run.run(compiled.text, build.target)
            is_right = not run.violation and not any(differences(expected_run.expectation, run))
            kernel_runs[f"@{expected_run.dispatch.kernel}"] = (
                expected_run.expectation,
                run if is_right else None,
            )
    return inspect_layout(case, build, compiled.text, kernel_runs, always_ask=True)


def frames_of(text: str, build: Build) -> tuple[LdsFrame, ...]:
    """The LDS frames that the build gives the text's kernels."""
    return survey_layout(read_case(text), build).frames
