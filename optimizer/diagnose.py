"""From what a compiler printed as it failed, to whose fault that was."""

import re
from signal import Signals

from kernel.targets import Target
from optimizer.calls import MAX_MEMORY_BYTES, Outcome
from optimizer.results import CompilerTrouble, Crash, Hang, Refusal

NO_ASSEMBLY = "prints no assembly"

_FROM_OUTSIDE = {-Signals.SIGKILL, -Signals.SIGTERM, -Signals.SIGINT, -Signals.SIGHUP}
_NOT_STARTED = {126, 127}
_ENDLESS = {-Signals.SIGXCPU: "ran out of CPU time", -Signals.SIGXFSZ: "printed without end"}
_OUT_OF_MEMORY = re.compile(r"LLVM ERROR: out of memory|std::bad_alloc")
_MACHINE_TROUBLE = re.compile(r"IO failure on output stream.*|No space left on device|Disk quota exceeded")

_DIAGNOSTIC = re.compile(r"^(?:.*?: )??error: (.*)", re.MULTILINE)
_SYNTAX_ERROR = re.compile(r"<stdin>:(\d+):\d+: error: (.*)")
_FATAL = re.compile(r"LLVM ERROR: (.*)")
_ASSERTION = re.compile(r"([\w.]+):\d+: (.*): Assertion [`'](.*)' failed")
_UNREACHABLE = re.compile(r"(?:(.*)\n)?UNREACHABLE executed(?: at \S*?([\w.]+):\d+)?")
_BAD_MACHINE_CODE = re.compile(r"\*\*\* Bad machine code: (.*?) \*\*\*")
_VERIFIED_AFTER = re.compile(r"^# (After .*)", re.MULTILINE)
_RUNNING_PASS = re.compile(r"""Running pass ['"](.*?)['"] on """)
_FRAME = re.compile(r"^ *#?\d+ +(?:\S+ +)?0x[0-9a-f]+ (llvm::[\w:~]+)", re.MULTILINE)
_NOT_A_MESSAGE = re.compile(r"^BISECT: .*|^(PLEASE submit|Stack dump|Running pass)(?s:.*)", re.MULTILINE)
_PLUMBING = re.compile(r"^llvm::sys::|PassManager|MachineFunctionPass::|PassModel")

# Worded like a refusal, but no valid input should lead to them.
_OWN_FAULT = re.compile(
    r"illegal \w+ to \w+ copy|illegal copy|Illegal instruction detected|unhandled SGPR spill"
    r"|ran out of registers|no registers from class|failed to find free scratch register",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"unsupported ((indirect |required tail )?call|(variadic )?calling conv|cmpxchg"
    r"|(non-inclusive )?atomic|dynamic (alloca|stack)|initializer for|expression in static initializer"
    r"|hsa intrinsic|non-compute shader|for this calling conv|AMDHSA Code Object Version)"
    r"|not supported (on (this )?subtarget|for buffer)|address space \(7\) are not supported"
    r"|(inline asm|handler) not supported|does not support intrinsic|TLS not implemented"
    r"|\bllvm\.[\w.]+ only supports"
    r"|cannot lower LDS|exceeds limit|^Cannot select: intrinsic|must be anonymous|Anonymous kernels"
    r'|invalid register (name|")|RegBankLegalize: .*not (supported|implemented)'
    r"|^Absolute address LDS variable outside of static frame|cannot mix absolute and non-absolute LDS"
    # No GPU has a maths library to call.
    r"|no libcall available|^Cannot select: .*? = f(sin|cos|tan|exp|log|pow)"
    # GlobalISel is incomplete on purpose, and says this where clang would fall back to SelectionDAG.
    r"|^unable to (translate|legalize|lower|map)|^(?-i:cannot select:)",
    re.IGNORECASE,
)
# The other diagnostics that blame the input. Any that is on no list is the compiler's own fault.
_REFUSED = re.compile(
    r"input module (is broken|cannot be verified)|exceeds? (the )?limit|inline asm|dontcall"
    r"|non-hsa intrinsic with hsa target|hsa intrinsic with|intrinsic requires|requires target feature"
    r"|(can't|cannot) parse (first |second )?integer attribute|attribute .* has incorrect number of integers"
    r"|invalid (addrspacecast|type for register|address space)|memory global used by non-kernel"
    r"|couldn't allocate (input|output) reg|undefined external symbol|symbol '.*' is already defined"
    r"|unable to (translate|legalize|lower|map)|should be specified via module flags",
    re.IGNORECASE,
)
_PLACE = re.compile(r"^(\S+:\d+:\d+: )?(in function .*?\): )?")
# R600 has no diagnostics for what its chips lack: it just dies.
_LACKED_BY_R600 = {
    "fences or such atomics": re.compile(r"Cannot select: .* = Atomic"),
    "f16 or f64": re.compile(r"Cannot select: (?s:.*?)\b(v\d+)?f(16|64)\b"),
    "flat pointers": re.compile(
        r"unhandled address space|Cannot select: .* = (addrspacecast|(load|store)<(?!.*addrspace))"
    ),
    "variables in global memory": re.compile(r"Cannot select: .* = GlobalAddress"),
}


def was_killed(outcome: Outcome) -> bool:
    """Whether a signal from outside ended the compiler."""
    return outcome.status in _FROM_OUTSIDE


def had_trouble(outcome: Outcome) -> bool:
    """Whether the machine failed the compiler. A wrapper script may report success all the same."""
    return outcome.status in _NOT_STARTED or bool(_MACHINE_TROUBLE.search(outcome.stderr))


def require_answer(outcome: Outcome) -> None:
    """Raises CompilerTrouble if the compiler was killed or could not run."""
    if was_killed(outcome):
        name = Signals(-outcome.status).name
        raise CompilerTrouble(f"the compiler was ended by {name}; it was blocked, killed or out of memory")
    if had_trouble(outcome):
        raise CompilerTrouble(f"the compiler could not run: {_first_line(outcome.stderr)}")


def diagnose(outcome: Outcome, tool: str, target: Target) -> Crash | Hang | Refusal:
    """Judges a run that gave no assembly."""
    require_answer(outcome)
    if not outcome.status and not _DIAGNOSTIC.search(outcome.stderr):
        return Crash(NO_ASSEMBLY, f"{tool} reports success, but {NO_ASSEMBLY}")
    log = outcome.stderr
    passes = _RUNNING_PASS.findall(log)
    place = f" in '{passes[-1]}'" if passes else ""
    # llc carries on after a diagnostic, and what happens then is no bug.
    if diagnostic := _DIAGNOSTIC.search(log):
        message = _readable(diagnostic[1], log)
        if fault := _OWN_FAULT.search(message):
            return Crash(fault[0], f"{tool}: {message}")
        if _SYNTAX_ERROR.search(log) or _REFUSED.search(diagnostic[0]) or _DECLINED.search(message):
            return Refusal(f"{tool}: {message}")
        return Crash(_constant_part(_PLACE.sub("", message)), f"{tool}: {message}")
    if outcome.status in _ENDLESS:
        return Hang(f"{tool} {_ENDLESS[outcome.status]}{place}")
    if _OUT_OF_MEMORY.search(log):
        return Hang(f"{tool} took more than {MAX_MEMORY_BYTES >> 30} GiB of memory{place}")
    for feature, symptom in _LACKED_BY_R600.items():
        if target.is_r600 and symptom.search(log):
            return Refusal(f"R600 has no {feature}: {_without_addresses(_first_line(log))}")
    if bad := _BAD_MACHINE_CODE.search(log):
        after = _VERIFIED_AFTER.search(log)
        message = f"Bad machine code: {bad[1]}" + (f" ({after[1]})" if after else "")
        return Crash(_constant_part(message), f"{tool}: {message}")
    if fatal := _FATAL.search(log):
        message = fatal[1]
        # The parser verifies IR with debug info, and says what a later verifier says of a pass's damage.
        read_broken = message == "Broken module found, compilation aborted!" and not passes
        if read_broken or (_DECLINED.search(message) and not _OWN_FAULT.search(message)):
            return Refusal(f"{tool}: {_without_addresses(message)}")
        return Crash(_constant_part(message), f"{tool}: {_without_addresses(message)}{place}")
    if assertion := _ASSERTION.search(log):
        file, signature, condition = assertion.groups()
        rule = f"{file}: {_function_name(signature)}: Assertion `{condition}' failed"
        return Crash(rule, f"{tool}: {rule}{place}")
    if unreachable := _UNREACHABLE.search(log):
        rule = f"{unreachable[2] or 'LLVM'}: UNREACHABLE: {_constant_part(unreachable[1] or '')}"
        return Crash(rule, f"{tool}: {rule}{place}")
    said = _first_line(_NOT_A_MESSAGE.sub("", log))
    if outcome.status > 0:
        return Crash(_constant_part(said) or f"exit code {outcome.status}", f"{tool} failed: {said}")
    frames = [frame for frame in _FRAME.findall(log) if not _PLUMBING.search(frame)][:2]
    rule = f"{Signals(-outcome.status).name}{place}" + (f" at {' < '.join(frames)}" if frames else "")
    return Crash(rule, f"{tool} died of {rule}" + (f": {said}" if said else ""))


def _first_line(log: str) -> str:
    return log.strip().partition("\n")[0]


def _readable(message: str, log: str) -> str:
    if re.search(r"input module (is broken|cannot be verified)", message):
        return f"the IR does not verify: {_first_line(log)}"
    if syntax := _SYNTAX_ERROR.search(log):
        return f"line {syntax[1]}: {syntax[2]}"
    return message.removeprefix("<unknown>:0:0: ")


def _without_addresses(message: str) -> str:
    return re.sub(r"\b(0x[0-9a-f]{6,}|t\d+)\b(:\d+)?[:,]? ?", "", message).strip()


def _constant_part(message: str) -> str:
    if selected := re.match(r"Cannot select: .*? = ([\w:]+)", message):
        return f"Cannot select: {selected[1]}"
    message = re.sub(r"\(in function: .*\)|in function .*", "", _without_addresses(message))
    message = re.sub(r"[%@$][\w.]+|\b[SVA]GPR\d\w*", "_", message)
    return re.sub(r"\b\d+\b", "N", message).strip()


def _function_name(signature: str) -> str:
    """`cast` for `decltype(auto) llvm::cast(From*) [with To = ...]`."""
    names = re.findall(r"([\w~]+|operator\S+?)\(", signature.partition(" [with ")[0].replace("decltype(", ""))
    return names[0] if names else signature
