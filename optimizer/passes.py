"""Looking inside a build: its passes, and the IR around one of them. Names are spelt as in LLVM 22."""

import re
import textwrap
from dataclasses import replace

from optimizer.builds import Build
from optimizer.compile import run_alone
from optimizer.diagnose import require_answer
from optimizer.flags import BISECT_LIMIT, OPT_IN_FRONT
from optimizer.probes import lacking, opt_pass_names, pass_arguments

_BISECTED = re.compile(r"^BISECT: running pass \(\d+\) (.*?) on ", re.MULTILINE)
_BANNER = re.compile(r"^(?:[#;] )?\*\*\* IR Dump (Before|After) .*\n", re.MULTILINE)
_BANNER_AFTER = re.compile(r"(?:[#;] )?\*\*\* IR Dump After (.*?) \*\*\*.*\n")
_MODULE_IN_MIR = re.compile(r"--- \|\n(.*?\n)\.\.\.\n", re.DOTALL)
_KEEP_ARGUMENTS = "-amdgpu-ir-lower-kernel-arguments=0"
_DEFINITION = re.compile(r"^\s*define ", re.MULTILINE)

# Passes whose titles lead to no name, or to another than LLVM 22's.
_RENAMED = {
    "AMDGPU DAG->DAG Pattern Instruction Selection": "amdgpu-isel",
    "AMDGPUAttributorPass": "amdgpu-attributor",
    "AMDGPULowerKernelAttributesPass": "amdgpu-lower-kernel-attributes",
    "AMDGPUPromoteAllocaToVectorPass": "amdgpu-promote-alloca-to-vector",
    "AMDGPUPromoteKernelArgumentsPass": "amdgpu-promote-kernel-arguments",
    "ArgumentPromotionPass": "argpromotion",
    "ConstantMergePass": "constmerge",
    "CorrelatedValuePropagationPass": "correlated-propagation",
    "DeadArgumentEliminationPass": "deadargelim",
    "GPU Load and Store Vectorizer": "load-store-vectorizer",
    "IndVarSimplifyPass": "indvars",
    "InlinerPass": "inline",
    "Loop Invariant Code Motion": "licm",
    "LoopFullUnrollPass": "loop-unroll-full",
    "LoopIdiomRecognizePass": "loop-idiom",
    "LoopLoadEliminationPass": "loop-load-elim",
    "MergedLoadStoreMotionPass": "mldst-motion",
    "PostOrderFunctionAttrsPass": "function-attrs",
    "PromotePass": "mem2reg",
    "expandmemcmp": "expand-memcmp",
    "ir-translator": "irtranslator",
    "si-insert-delay-alu": "amdgpu-insert-delay-alu",
    "two-address-instruction": "twoaddressinstruction",
}


def list_passes(build: Build, text: str) -> list[str]:
    """The runs of passes that can be skipped, in order, up to any crash. Limit n keeps the first n."""
    titles = _BISECTED.findall(_log(with_limit(build, -1), text))
    flags = [flag for flag in build.flags if flag != OPT_IN_FRONT and not flag.startswith(BISECT_LIMIT)]
    arguments = pass_arguments(build.compiler, build.target, flags)
    if build.runs_opt:
        letters = {_letters(name): name for name in opt_pass_names(build.compiler)}
        classes = [title for title in titles if title.endswith("Pass")]
        arguments = {title: letters.get(_letters(title), title) for title in classes} | arguments
    names = (arguments.get(title, title) for title in titles)
    return [_RENAMED.get(name, name) for name in names]


def with_limit(build: Build, limit: int) -> Build:
    """The same build, under the same name, running only the first passes of `list_passes`."""
    others = (flag for flag in build.flags if not flag.startswith(BISECT_LIMIT))
    return replace(build, flags=(*others, f"{BISECT_LIMIT}={limit}"))


def ir_after(build: Build, text: str, pass_name: str) -> str | None:
    """The second half of `ir_around_pass`: the module as the pass leaves it."""
    around = ir_around_pass(build, text, pass_name)
    return around[1] if around else None


def module_after(build: Build, text: str, pass_name: str) -> str | None:
    """As `ir_after` for a pass on the whole module's IR, but several times cheaper.

    LLVM writes a dump with a system call for each word. An llc that stops early prints its module in one go.
    """
    flags = [f"-stop-after={pass_name}", "-debug-pass=Arguments"]
    [(_, outcome)] = run_alone(build, [text], flags, in_process=True)
    require_answer(outcome)
    module = _MODULE_IN_MIR.match(outcome.stdout)
    # Where the build lacks the pass, llc runs on to the end.
    if outcome.status or not module or f"-{pass_name}" not in outcome.stderr.split():
        return ir_after(build, text, pass_name)
    return textwrap.dedent(module[1])


def ir_around_pass(build: Build, text: str, pass_name: str) -> tuple[str, str] | None:
    """The module before and after the first run of one of llc's passes; a machine pass shows machine code.

    None if llc does not get through that pass.
    """
    flags = [f"-print-before={pass_name}", f"-print-after={pass_name}", "-print-module-scope"]
    log = _log(build, text, *flags, f"-stop-after={pass_name}", in_process=True)
    if "pass is not registered" not in log:
        parts = _BANNER.split(log)
    else:
        # llvmlite cannot stop at every pass. A run prints two dumps a function.
        parts = _BANNER.split(_log(build, text, *flags))[: 1 + 4 * len(_DEFINITION.findall(text))]
    moments, dumps = parts[1::2], parts[2::2]
    if moments[:1] + moments[-1:] != ["Before", "After"]:
        return None
    return _only_ir(dumps[0]), _only_ir(dumps[-1])


def ir_after_each_pass(build: Build, text: str) -> list[tuple[str, str]]:
    """Each of llc's passes on IR that changes the module, with the module as it leaves it.

    Where the compiler can, kernel arguments stay arguments, so that the reference can run the IR.
    """
    options = [] if lacking(build.compiler, build.target, [_KEEP_ARGUMENTS]) else [_KEEP_ARGUMENTS]
    return _changes(_log_of_all(build, text, *options))


def ir_before_selection(build: Build, text: str) -> str | None:
    """The module as the instruction selector gets it; None if llc prints none."""
    changes = _changes(_log_of_all(build, text))
    return changes[-1][1] if changes else None


def _log_of_all(build: Build, text: str, *llc_extra: str) -> str:
    """A dump after each pass on IR. Those of machine code are many more, so llc stops early if it can."""
    flags = (*llc_extra, "-print-after-all", "-print-module-scope")
    log = _log(build, text, *flags, "-stop-before=finalize-isel")
    return log if _BANNER.search(log) else _log(build, text, *flags)


def _changes(log: str) -> list[tuple[str, str]]:
    parts = _BANNER_AFTER.split(log)
    changes: list[tuple[str, str]] = []
    for title, dump in zip(parts[1::2], parts[2::2], strict=True):
        if "# Machine code for function" in dump:
            break
        # A crash's report follows the last dump.
        ir = _only_ir(dump).partition("; ModuleID")[2].partition("\n")[2]
        ir = re.split(r"(?m)^(?:LLVM ERROR|PLEASE submit|Stack dump|\S*llc: )", ir)[0].strip() + "\n"
        if _DEFINITION.search(ir) and ir not in (last for _, last in changes[-1:]):
            name = found[1] if (found := re.search(r"\(([\w-]+)\)$", title)) else title
            changes.append((_RENAMED.get(name, name), ir))
    return changes


def _letters(name: str) -> str:
    """What `InstCombinePass` and `instcombine` have in common."""
    return name.removesuffix("Pass").lower().replace("-", "")


def _only_ir(dump: str) -> str:
    return re.sub(r"(?m)^(BISECT: |warning: |error: ).*\n", "", dump)


def _log(build: Build, text: str, *llc_extra: str, in_process: bool = False) -> str:
    [(_, outcome)] = run_alone(build, [text], llc_extra, in_process=in_process)
    require_answer(outcome)
    return outcome.stderr
