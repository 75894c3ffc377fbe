"""Join cases into one module, and cut its assembly apart, to pay llc's start-up once.

Both work on text, by patterns: reading the IR properly would cost as much as is saved.
"""

import re
from collections.abc import Sequence

MAX_CASES = 32

# Every global of a case gets this in front of its name, which keeps the order of the names.
_TAG = re.compile(r"ldsfarm(\d\d)_")
_FIRST = 10

_COMMENT_OR_TARGET = re.compile(r"\n[ \t]*(?:;|target |source_filename).*")
_STRING = re.compile(r'"[^"\n]*"')
_DECLARATION = re.compile(r"\ndeclare [^@\n]*@([\w.]*)(\(.*\)).*")
_GLOBAL = re.compile(r"\n@.*")
_TYPE = re.compile(r"\n%([\w.]+) = type ")
_NUMBERED = re.compile(r"[#!](?=\d)")
# Dynamic LDS, llvm.used and globals that point at others make a kernel depend on its neighbours.
_ENTANGLING_GLOBAL = re.compile(r"@llvm\.|@.*@|external|extern_weak|\[0 x |section |comdat|!")
_ENTANGLING = re.compile(r'\n![a-z]|\n%["\d]')
_UNNAMED_GLOBAL = re.compile(r'@["\d]')

_BEGIN = re.compile(r"; -- Begin function ")
_FUNCTION_END = re.compile(r"\n\t\.section\t\.AMDGPU\.csdata.*(?:\n\t?;.*)+")
_OBJECT = re.compile(r"(?=\n\t\.type\t\S+,@object)")
_SECTION = re.compile(r"\n\t\.(?:section\t.*|text|data|bss)(?=\n|$)")
_LOCAL_LABEL = re.compile(r"(BB|func_end)\d+")
_ENTRY = re.compile(r"(?=\n  - \.)")


def can_share(text: str) -> bool:
    """Whether the case is one kernel without calls that compiles the same beside others."""
    text = _bare(text)
    return (
        text.count("define ") == 1
        and " amdgpu_kernel " in text
        and " asm " not in text
        and not (_TAG.search(text) or _ENTANGLING.search(text) or _UNNAMED_GLOBAL.search(text))
        and all(name.startswith("llvm.") for name, _ in _DECLARATION.findall(text))
        and not any(_ENTANGLING_GLOBAL.search(line) for line in _GLOBAL.findall(text))
        and not re.search(r"[@#!%]", "".join(_STRING.findall(text)))
    )


def join(texts: Sequence[str]) -> str:
    """One module of all the texts, with each one's names made its own and the declarations shared."""
    declarations: dict[str, str] = {}
    bodies = []
    for number, text in enumerate(map(_bare, texts), _FIRST):
        for declaration in _DECLARATION.finditer(text):
            # Without its attributes: an intrinsic gets LLVM's own anyway.
            declarations.setdefault(declaration[1], text[declaration.start() : declaration.end(2)])
        bodies.append(_renamed(_DECLARATION.sub("", text), number))
    return "".join([*bodies, *declarations.values(), "\n"])


def named_in(log: str) -> set[int]:
    """The places, among the joined texts, of the cases that a compiler's message mentions."""
    return {int(number) - _FIRST for number in _TAG.findall(log)}


def cut(assembly: str, count: int) -> list[str | None]:
    """Each case's assembly as if compiled alone, or None where it cannot be had from this module."""
    ends = [end.end() for end in _FUNCTION_END.finditer(assembly)]
    begin = _BEGIN.search(assembly)
    if len(ends) != count or not begin:
        return [None] * count
    config = assembly.find("\t.section\t.AMDGPU.config", 0, begin.start())
    start = assembly.rfind("\n", 0, begin.start() if config < 0 else config)
    head = assembly[: max(start, 0)]
    functions = [assembly[first:last] for first, last in zip([max(start, 0), *ends], ends, strict=False)]
    data, note, metadata = assembly[ends[-1] :].partition('\n\t.section\t".note.GNU-stack"')
    padding, *objects = _OBJECT.split(data)
    kernels, target, closing = metadata.partition("\namdhsa.target:")
    opening, *entries = _ENTRY.split(kernels)
    functions_of, objects_of, entries_of = map(_by_case, (functions, _with_sections(objects), entries))

    def piece(number: int) -> str | None:
        if len(functions_of.get(number, ())) != 1 or None in objects_of:
            return None
        code = _LOCAL_LABEL.sub(r"\g<1>0", functions_of[number][0])
        if head.endswith("\t.text") or head.startswith("\t.text"):
            code = code.removeprefix("\n\t.text")
        own_data, own_entry = objects_of.get(number, []), entries_of.get(number, [])
        text = "".join([head, code, padding, *own_data, note, opening, *own_entry, target, closing])
        text = text.replace(_tag(number), "").lstrip("\n")
        # opt merges equal constants, also of different cases.
        return None if _TAG.search(text) else text

    return [piece(number) for number in range(_FIRST, _FIRST + count)]


def _tag(number: int) -> str:
    return f"ldsfarm{number}_"


def _bare(text: str) -> str:
    return _COMMENT_OR_TARGET.sub("", "\n" + text)


def _renamed(text: str, number: int) -> str:
    tag = _tag(number)
    text = text.replace("@", f"@{tag}").replace(f"@{tag}llvm.", "@llvm.")
    if types := _TYPE.findall(text):
        text = re.sub(rf"%(?=(?:{'|'.join(map(re.escape, types))})(?![\w.$-]))", f"%{tag}", text)
    return _NUMBERED.sub(rf"\g<0>{number}", text)


def _with_sections(objects: Sequence[str]) -> list[str]:
    """LLVM names a section only when it changes, so an object may rely on another case's."""
    section, complete = "", []
    section_of_case: dict[int | None, str] = {}
    for block in objects:
        if own := _SECTION.search(block):
            section = section_of_case[_case_of(block)] = own[0]
        elif "\t.comm\t" not in block and section_of_case.get(_case_of(block)) != section:
            section_of_case[_case_of(block)] = section
            declaration, newline, rest = block[1:].partition("\n")
            block = f"\n{declaration}{section}{newline}{rest}"
        complete.append(block)
    return complete


def _by_case(blocks: Sequence[str]) -> dict[int | None, list[str]]:
    grouped: dict[int | None, list[str]] = {}
    for block in blocks:
        grouped.setdefault(_case_of(block), []).append(block)
    return grouped


def _case_of(block: str) -> int | None:
    tag = _TAG.search(block)
    return int(tag[1]) if tag else None
