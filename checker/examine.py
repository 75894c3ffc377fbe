"""The way of a case: reference, compilers, machines, verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from checker.clock import stage
from checker.lds_frames import KernelRuns, inspect_layout
from checker.prepared import PreparedCase, prepare
from kernel.errors import InvalidCase, Unreadable, Unsupported, UsageError
from kernel.launch import Launch
from optimizer.builds import Build
from optimizer.compile import compile_many, compile_one
from optimizer.results import Assembly, Compiled, Crash, Hang, Refusal
from oracle.coverage import coverage_of
from oracle.judge import judge_run
from oracle.layout.frames import Frame
from oracle.verdicts import Failure, Judgement, Verdict, overall
from simulator.rules import Kind
from simulator.runs import Run


@dataclass(frozen=True, slots=True)
class Examination:
    judgement: Judgement
    assemblies: dict[str, str] = field(default_factory=dict)
    """By build label."""
    coverage: set[str] = field(default_factory=set)
    """What the case exercised, such as `merge:read2`, `reordering` or `opcode:v_add_u32`."""
    figures: dict[str, int] = field(default_factory=dict)
    frames: Sequence[Frame] = ()


@dataclass(frozen=True, slots=True)
class _Result:
    """Of one build."""

    judgement: Judgement
    assembly: str = ""
    runs: Sequence[Run] = ()
    kernel_runs: dict[str, KernelRuns] = field(default_factory=dict)
    wasted_lds: int = 0
    frames: Sequence[Frame] = ()


def examine(text: str, builds: Sequence[Build], overrides: Launch | None = None) -> Examination:
    """The builds share a target."""
    return examine_many([(text, builds)], overrides)[0]


def examine_many(
    cases: Sequence[tuple[str, Sequence[Build]]], overrides: Launch | None = None
) -> list[Examination]:
    """Cases with a build in common may share a module, but any verdict other than `pass` is reached alone."""
    prepared_cases = [_prepared(text, builds[0], overrides) for text, builds in cases]
    wanted: dict[Build, dict[int, str]] = defaultdict(dict)
    for place, (prepared, (_, builds)) in enumerate(zip(prepared_cases, cases, strict=True)):
        if isinstance(prepared, PreparedCase) and prepared.expected_runs:
            for build in builds:
                wanted[build][place] = prepared.case.text
    compiled: dict[int, dict[Build, Compiled | Judgement]] = defaultdict(dict)
    for build, texts in wanted.items():
        for place, outcome in zip(texts, _compile(build, list(texts.values())), strict=True):
            compiled[place][build] = outcome
    return [
        _conclude(prepared, compiled[place]) if isinstance(prepared, PreparedCase) else Examination(prepared)
        for place, prepared in enumerate(prepared_cases)
    ]


def _judgement_of(error: Exception) -> Judgement:
    """Whatever stops one case, the others go on, and the compiler is not accused."""
    if isinstance(error, UsageError):
        raise error
    if isinstance(error, InvalidCase):
        return Judgement(Verdict.INVALID, str(error))
    if isinstance(error, Unsupported):
        return Judgement(Verdict.UNSUPPORTED, str(error))
    return Judgement(Verdict.ERROR, f"{type(error).__name__}: {error}")


def _prepared(text: str, build: Build, overrides: Launch | None) -> PreparedCase | Judgement:
    try:
        return prepare(text, build.target, overrides)
    except Unreadable as error:
        if isinstance(_compile(build, [text])[0], Assembly):
            return Judgement(Verdict.UNSUPPORTED, f"IR that LLVM reads and ldsfarm does not: {error}")
        return _judgement_of(error)
    except Exception as error:
        return _judgement_of(error)


def _compile(build: Build, texts: list[str]) -> Sequence[Compiled | Judgement]:
    try:
        with stage("drive"):
            return compile_many(build, texts)
    except Exception as error:
        return [_judgement_of(error)] * len(texts)


def _conclude(prepared: PreparedCase, compiled: dict[Build, Compiled | Judgement]) -> Examination:
    results: dict[Build, _Result] = {}
    with stage("judge"):
        for build, outcome in compiled.items():
            results[build] = _result(prepared, build, outcome, list(results.values()), len(compiled) > 1)
        judgements = [result.judgement for result in results.values()] + list(
            map(_judgement_of, prepared.objections)
        )
        verdict = overall(judgement.verdict for judgement in judgements)
        # The last is the after build, which is the one that users mean.
        detail = [judgement.detail for judgement in judgements if judgement.verdict is verdict][-1]
        if prepared.objections and {each.judgement.verdict for each in results.values()} == {Verdict.PASS}:
            kernels = len(prepared.expected_runs) + len(prepared.objections)
            detail += f" (kernels that pass: {len(prepared.expected_runs)} of {kernels})"
        failures = tuple(failure for judgement in judgements for failure in judgement.failures)
        assemblies = {build.label: result.assembly for build, result in results.items() if result.assembly}
        judgement = Judgement(verdict, detail, failures)
        if verdict is not Verdict.PASS:
            return Examination(judgement, assemblies)
        first, *_, last = [*results.values()] * 2
        return Examination(
            judgement, assemblies, _coverage(first, last), {"wasted-lds-bytes": last.wasted_lds}, last.frames
        )


def _coverage(before: _Result, after: _Result) -> set[str]:
    coverage = {f"opcode:{opcode}" for run in (*before.runs, *after.runs) for opcode in run.opcodes}
    if before.assembly != after.assembly:
        coverage.update(*map(coverage_of, before.runs, after.runs))
    return coverage


def _result(
    prepared: PreparedCase, build: Build, outcome: Compiled | Judgement, earlier: list[_Result], paired: bool
) -> _Result:
    match outcome:
        case Judgement():
            return _Result(outcome)
        case Refusal(detail):
            return _Result(Judgement(Verdict.INVALID, f"{build.label} refuses the case: {detail}"))
        case Crash() | Hang() if prepared.objections:
            # A kernel that the reference turned down may be what the compiler choked on.
            return _Result(_judgement_of(prepared.objections[0]))
        case Crash(rule, detail):
            return _Result(_accusation([Failure(Kind.CRASH, build.label, detail, rule)]))
        case Hang(detail):
            return _Result(_accusation([Failure(Kind.HANG, build.label, detail)]))
    twins = [
        each for each in earlier if each.assembly == outcome.text and each.judgement.verdict is Verdict.PASS
    ]
    try:
        result = twins[0] if twins else _simulate(prepared, build, outcome.text)
        # A before build lays out its LDS as its after build does, so once is enough when all is well.
        if result.judgement.failures or not (paired and build.is_before):
            result = _with_layout(prepared, build, result)
        if outcome.shared and result.judgement.verdict is not Verdict.PASS:
            return _result(prepared, build, compile_one(build, prepared.case.text), earlier, paired)
    except Exception as error:
        return _Result(_judgement_of(error), outcome.text)
    return result


def _simulate(prepared: PreparedCase, build: Build, assembly: str) -> _Result:
    failures, runs = [], []
    kernel_runs: dict[str, KernelRuns] = {}
    for expected_run in prepared.expected_runs:
        run_again = partial(expected_run.run, assembly, build.target)
        run = run_again()
        failure = judge_run(
            expected_run.dispatch, expected_run.expectation, run, run_again, build.label, assembly
        )
        if failure is not None:
            prefix = f"in {expected_run.dispatch.kernel}, " if prepared.expected_runs[1:] else ""
            failures.append(replace(failure, detail=prefix + failure.detail))
        runs.append(run)
        kernel_runs[f"@{expected_run.dispatch.kernel}"] = expected_run.expectation, None if failure else run
    return _Result(_accusation(failures) if failures else _agreement(prepared), assembly, runs, kernel_runs)


def _agreement(prepared: PreparedCase) -> Judgement:
    """What is left in LDS is dead when a kernel ends, so a pass says little of one that stores no more."""
    detail = "every build agrees with the reference"
    if silent := [
        f"@{expected_run.dispatch.kernel}"
        for expected_run in prepared.expected_runs
        if not expected_run.has_output
    ]:
        detail += f"; but there is no output to compare from {', '.join(silent)}"
    return Judgement(Verdict.PASS, detail)


def _with_layout(prepared: PreparedCase, build: Build, result: _Result) -> _Result:
    try:
        layout = inspect_layout(prepared.case, build, result.assembly, result.kernel_runs)
    except Exception as error:
        return result if result.judgement.failures else _Result(_judgement_of(error), result.assembly)
    if layout.failures:
        # A broken frame comes first, as the cause of whatever then goes wrong in it.
        return _Result(_accusation([*layout.failures, *result.judgement.failures]), result.assembly)
    return _Result(
        result.judgement, result.assembly, result.runs, result.kernel_runs, layout.wasted_bytes, layout.frames
    )


def _accusation(failures: Sequence[Failure]) -> Judgement:
    first = failures[0]
    return Judgement(Verdict.FINDING, f"{first.kind} in {first.build}: {first.detail}", tuple(failures))
