import pytest

from kernel.assembly import read_listing
from kernel.errors import Unsupported


def stack_size(expression):
    text = f"""
        .amdhsa_kernel k
        .amdhsa_private_segment_fixed_size .Lk.size
        .end_amdhsa_kernel
        .set .Lk.size, {expression}
        .set .Lf.size, 64
        .set .Lg.size, 8+(max(.Lf.size, 4))
    """
    return read_listing(text).kernels["k"].number("private_segment_fixed_size")


@pytest.mark.parametrize(
    ("expression", "size"), [("48+max(.Lf.size)", 112), ("1+max(.Lf.size, .Lg.size)", 73)]
)
def test_a_stack_size_may_use_symbols_that_are_set_later(expression, size):
    assert stack_size(expression) == size


@pytest.mark.parametrize("expression", ["1+.Lk.size", "missing", "2*.Lf.size", "alignto(.Lf.size, 4)"])
def test_any_other_expression_is_unsupported(expression):
    with pytest.raises(Unsupported, match="the expression"):
        stack_size(expression)
