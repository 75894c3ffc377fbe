"""A case made ready to judge: read, launched and run by the reference."""

from dataclasses import dataclass, field, replace

from checker.clock import stage
from kernel.case import Case, read_case
from kernel.dispatch import Dispatch
from kernel.errors import InvalidCase, Unsupported
from kernel.inputs import dispatches
from kernel.launch import Launch
from kernel.targets import Target
from simulator.gcn import run_gcn
from simulator.r600 import run_r600
from simulator.reference import run_reference
from simulator.runs import Expectation, Run, Scramble, Trace

# One IR instruction can become hundreds (a division, a block copy), and an atomic that becomes a
# compare-and-swap loop takes a round for each work-item that competes.
_STEPS_PER_IR_STEP = 200
_STEPS_PER_WORK_ITEM = 400
_SPARE_STEPS = 50_000


@dataclass(frozen=True, slots=True)
class ExpectedRun:
    """One kernel of a case, and what it must do."""

    dispatch: Dispatch
    expectation: Expectation

    @classmethod
    def of(cls, case: Case, dispatch: Dispatch, target: Target, trace: Trace | None = None) -> "ExpectedRun":
        """Runs the reference."""
        strict = bool(case.launch.strict)
        expectation = run_reference(case.module, dispatch, target, strict=strict, trace=trace)
        return cls(replace(dispatch, stack_bytes=expectation.stack_bytes), expectation)

    @property
    def has_output(self) -> bool:
        return any(self.expectation.memories[name].writes for name in self.expectation.buffers)

    def run(
        self, assembly: str, target: Target, scramble: Scramble | None = None, trace: Trace | None = None
    ) -> Run:
        work_items = self.dispatch.group_size * self.dispatch.group_count
        limit = _STEPS_PER_IR_STEP * self.expectation.steps + _STEPS_PER_WORK_ITEM * work_items + _SPARE_STEPS
        machine = run_r600 if target.is_r600 else run_gcn
        with stage("simulate"):
            return machine(assembly, self.dispatch, target, step_limit=limit, scramble=scramble, trace=trace)


@dataclass(slots=True)
class PreparedCase:
    case: Case
    expected_runs: list[ExpectedRun] = field(default_factory=list)
    objections: list[InvalidCase | Unsupported] = field(default_factory=list)
    """One for each kernel that cannot be judged."""


def prepare(text: str, target: Target, overrides: Launch | None) -> PreparedCase:
    with stage("read"):
        prepared = PreparedCase(read_case(text, overrides))
        launches = dispatches(prepared.case, target)
    with stage("reference"):
        for dispatch in launches:
            try:
                prepared.expected_runs.append(ExpectedRun.of(prepared.case, dispatch, target))
            except (InvalidCase, Unsupported) as error:
                prepared.objections.append(
                    type(error)(f"{dispatch.kernel}: {error}") if launches[1:] else error
                )
    return prepared
