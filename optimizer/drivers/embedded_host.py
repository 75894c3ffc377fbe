"""The child that makes llvmlite behave like llc and opt."""

import os
import re
import signal
from collections.abc import Callable
from functools import cache
from pathlib import Path

import llvmlite.binding as llvm
from msgspec.structs import replace

from optimizer.calls import Call, Outcome
from optimizer.drivers.in_process import (
    BrokenModule,
    KnownOptions,
    parse_command,
    translate_all,
    with_preamble,
)
from optimizer.drivers.serving import Request, run_forked, serve

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)
_EXPLAINED = re.compile(r"Assertion|UNREACHABLE|LLVM ERROR")
_EXECUTING = re.compile(r"Executing Pass '(.*)' on (\w+) '(.*)'\.\.\.")


def _answer(request: Request) -> list[Outcome]:
    call, texts = request.call, request.texts
    if call.tool == "llvm-dis":
        bitcode = Path(call.arguments[0]).read_bytes()
        return [run_forked(lambda: os.write(1, str(llvm.parse_bitcode(bitcode)).encode()), call.cpu_seconds)]
    if call.arguments == ("--version",):
        version = ".".join(map(str, llvm.llvm_version_info))
        targets = "".join(f"  {llvm.Target.from_triple(name).name} -\n" for name in ("amdgcn--", "r600--"))
        return [Outcome(0, f"LLVM version {version}\n{targets}", "", 0)]
    if refusal := _options().refusal(call):
        return [refusal] * len(texts)
    outcomes = translate_all(_translator, call, texts)
    return [_with_running_pass(call, text, outcome) for text, outcome in zip(texts, outcomes, strict=True)]


@cache
def _options() -> KnownOptions:
    return KnownOptions(lambda option: llvm.set_option("llc", option))


def _translator(call: Call) -> Callable[[str], str]:
    command = parse_command(call.arguments)
    for option in command.options:
        llvm.set_option("llc", option)
    triple, level = command.own["-mtriple"], int(command.own["-O"])
    machine = llvm.Target.from_triple(triple).create_target_machine(
        command.own["-mcpu"], command.own["-mattr"], level, codemodel="default"
    )
    machine.set_asm_verbosity(True)

    def translate(text: str) -> str:
        text = with_preamble(text, triple, str(machine.target_data))
        with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
            try:
                module.verify()
            except RuntimeError as error:
                raise BrokenModule(error) from None
            if call.tool == "llc":
                return str(machine.emit_assembly(module))
            tuning = llvm.create_pipeline_tuning_options(level)
            tuning.slp_vectorization = True
            builder = llvm.create_pass_builder(machine, tuning)
            builder.getModulePassManager().run(module, builder)
            return str(module)

    return translate


def _with_running_pass(call: Call, text: str, outcome: Outcome) -> Outcome:
    """llvmlite prints no stack dump, so a silent death is repeated with the pass manager's log on."""
    if -outcome.status not in _FAULTS or _EXPLAINED.search(outcome.stderr) or call.tool != "llc":
        return outcome
    [again] = translate_all(
        _translator, replace(call, arguments=(*call.arguments, "-debug-pass=Executions")), [text]
    )
    dump = "".join(
        f"Running pass '{name}' on {unit.lower()} '@{unit_name}'\n"
        for name, unit, unit_name in _EXECUTING.findall(again.stderr)[-1:]
    )
    return replace(outcome, stderr=outcome.stderr + dump, cpu_seconds=outcome.cpu_seconds + again.cpu_seconds)


if __name__ == "__main__":
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    serve(_answer)
