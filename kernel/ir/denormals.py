"""Which floats a function's attributes allow to be flushed to zero."""

import re


def flushed_sizes(attributes: str) -> frozenset[int]:
    """The sizes, in bytes, of the floats whose denormals the attributes allow to be flushed.

    Up to LLVM 22 two string attributes say it, and from then on `denormal_fpenv`.
    """
    modes = {
        "float" if only_f32 else "": mode
        for only_f32, mode in re.findall(r'"denormal-fp-math(-f32)?"="([^"]*)"', attributes)
    }
    if found := re.search(r"\bdenormal_fpenv\(([^)]*)\)", attributes):
        modes |= dict(re.findall(r"(?:(\w+) ?: ?)?(\w+(?: ?\| ?\w+)?)", found[1]))
    default = modes.get("", "ieee")
    by_size = {2: default, 4: modes.get("float", default), 8: default}
    return frozenset(size for size, mode in by_size.items() if set(re.findall(r"[\w-]+", mode)) != {"ieee"})
