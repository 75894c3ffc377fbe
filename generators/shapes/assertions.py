"""Checks that hold, though the compiler cannot tell: a device assertion, or a promise."""

from generators.builder.body import Body
from generators.builder.operands import scalar
from generators.builder.values import I32, Operand


def _true_condition(body: Body) -> str:
    """No square leaves 2 when it is divided by 5, and a work-item's number is within its group."""
    if not body.pick.below(4):
        return body.emit(f"icmp ult {body.item}, {body.unit.items}")
    value = scalar(body, I32, body.maybe("uniform_branch"))
    root = body.binary("urem", value, 1000)
    return body.emit(f"icmp ne {body.binary('urem', body.binary('mul', root, root), 5)}, 2")


def assertion(body: Body) -> None:
    """A branch to a trap that no work-item takes, or `llvm.assume`."""
    test = _true_condition(body)
    if not body.pick.below(4):
        body.intrinsic("void", "assume", Operand("i1", test))
        return
    failed, passed = body.fresh("failed"), body.fresh("passed")
    body.do(f"br i1 {test}, label {passed}, label {failed}")
    body.start_block(failed)
    body.intrinsic("void", "trap")
    # Triton goes on after a trap, and clang does not.
    body.do(body.pick.one_of(("unreachable", "unreachable", f"br label {passed}")))
    body.start_block(passed)
