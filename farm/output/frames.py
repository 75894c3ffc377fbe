"""A kernel's LDS frame as text and as JSON."""

from oracle.layout.frames import DYNAMIC, LdsFrame, LdsSlot

_BAR_WIDTH = 32
_HEADINGS = ("variable", "address", "size", "align", "padding", "in", "")


def frame_as_json(frame: LdsFrame) -> dict[str, object]:
    variables = [
        {
            "name": slot.variable,
            "address": slot.address,
            "size": slot.size,
            "align": slot.align,
            "padding": padding,
            "part": slot.part,
        }
        for slot, padding in frame.with_padding()
    ]
    return {"kernel": frame.kernel, "size": frame.size, "wasted": frame.wasted, "variables": variables}


def draw_frame(frame: LdsFrame) -> list[str]:
    """The lines of a frame's title and its table of variables."""
    title = f"{frame.kernel}: {frame.size} bytes of LDS, {frame.wasted} wasted"
    if not frame.slots:
        return [title]
    rows = [_HEADINGS, *(_row(slot, padding, frame.size) for slot, padding in frame.with_padding())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<>>>><<", widths, strict=True))
        for row in rows
    ]
    return [title, *(f"  {line}".rstrip() for line in lines)]


def _row(slot: LdsSlot, padding: int, frame_size: int) -> tuple[str, ...]:
    size = "launch" if slot.part == DYNAMIC else str(slot.size)
    return (
        slot.variable,
        str(slot.address),
        size,
        str(slot.align),
        str(padding),
        slot.part,
        _bar(slot, frame_size),
    )


def _bar(slot: LdsSlot, frame_size: int) -> str:
    if slot.part == DYNAMIC:
        return f"|{'':{_BAR_WIDTH}}|##>"
    scale = _BAR_WIDTH / max(frame_size, slot.end, 1)
    start = min(round(slot.address * scale), _BAR_WIDTH - 1)
    filled = "#" * max(round(slot.end * scale) - start, 1)
    return f"|{' ' * start + filled:{_BAR_WIDTH}}|"
