"""What the HSA runtime tells a kernel about its launch."""

import struct

from kernel.dispatch import Dispatch

HIDDEN_ARGUMENTS_SIZE = 256

_KERNEL_DISPATCH_PACKET = 2


def _dimensions(dispatch: Dispatch) -> int:
    return max((axis + 1 for axis in (1, 2) if dispatch.workgroup[axis] * dispatch.grid[axis] > 1), default=1)


def dispatch_packet(dispatch: Dispatch, lds_size: int, private_size: int) -> bytes:
    """The 64 bytes behind the dispatch pointer. The handles and addresses at its end are zero."""
    items = [size * groups for size, groups in zip(dispatch.workgroup, dispatch.grid, strict=True)]
    head = (_KERNEL_DISPATCH_PACKET, _dimensions(dispatch), *dispatch.workgroup)
    return struct.pack("<5H2x5I32x", *head, *items, private_size, lds_size)


def hidden_arguments(dispatch: Dispatch, shared_base: int, private_base: int, queue: int) -> bytes:
    """The bytes of the hidden arguments, in the layout of code object version 5.

    The two bases are the upper halves of the apertures.
    """
    hidden = bytearray(HIDDEN_ARGUMENTS_SIZE)
    struct.pack_into("<3I3H", hidden, 0, *dispatch.grid, *dispatch.workgroup)
    struct.pack_into("<H", hidden, 64, _dimensions(dispatch))
    struct.pack_into("<I", hidden, 120, dispatch.dynamic_lds)
    struct.pack_into("<2IQ", hidden, 192, private_base, shared_base, queue)
    return bytes(hidden)
