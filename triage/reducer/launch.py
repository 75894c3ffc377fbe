"""Passes that shrink the launch in a module's header."""

import re
from functools import partial
from math import prod

from kernel.ir.model import Module
from kernel.launch import parse_extent
from triage.reducer.edits import Edits

_WAVE = 64
_FIXED_SIZE = re.compile(r'"amdgpu-flat-work-group-size"\s*=\s*"\d+,\s*(\d+)"')


def _entries(module: Module, key: str) -> list[tuple[int, str]]:
    matches = (re.fullmatch(rf";\s*{key}\s*:\s*(\S.*?)\s*", line, re.I) for line in module.comments)
    return [(index, match[1]) for index, match in enumerate(matches) if match]


def _drop(module: Module, line: str) -> None:
    module.comments.remove(line)


def _resize(module: Module, index: int, size: int) -> None:
    """The compiler keeps its upper bound, and so mostly its code."""
    module.comments[index] = f"; workgroup: {size}"
    for kernel in module.kernels:
        attributes = re.sub(r"!reqd_work_group_size\s+!\d+", "", module.attributes(kernel.suffix))
        kernel.suffix = _FIXED_SIZE.sub(r'"amdgpu-flat-work-group-size"="1,\1"', attributes)


def _workgroups(module: Module, sizes: tuple[int, ...]) -> Edits:
    for index, extent in _entries(module, "workgroup"):
        for size in (size for size in sizes if size < prod(parse_extent(extent))):
            yield size, partial(_resize, module, index, size)


def fewer_waves(module: Module) -> Edits:
    """Cuts the workgroup to two waves or one, and drops the grid, dynamic LDS and arguments."""
    yield from _workgroups(module, (2 * _WAVE, _WAVE))
    for key in ("grid", "dynamic-lds", "args"):
        for index, _ in _entries(module, key):
            yield key, partial(_drop, module, module.comments[index])


def one_work_item(module: Module) -> Edits:
    """Cuts the workgroup to one work-item.

    Nothing can race then, so barriers and each work-item's own addresses may go.
    """
    yield from _workgroups(module, (1,))
