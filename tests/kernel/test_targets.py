import pytest

from kernel.errors import UsageError
from kernel.targets import Feature, target_named


@pytest.mark.parametrize(
    ("typed", "name", "items"),
    [
        ("Fiji", "gfx803", ()),
        ("gfx90a:xnack+", "gfx90a:xnack+", ("+xnack",)),
        (" GFX942:XNACK-:sramecc+ ", "gfx942:sramecc+:xnack-", ("+sramecc", "-xnack")),
    ],
)
def test_a_target_id_has_one_canonical_form(typed, name, items):
    target = target_named(typed)
    assert (target.name, target.processor, target.id_features) == (name, name.split(":")[0], items)
    assert target_named(target.name) == target


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("gfx1100:xnack+", "gfx1100 has no xnack"),
        ("gfx900:sramecc-", "gfx900 has no sramecc"),
        ("gfx90a:xnack", r"write xnack\+"),
        ("gfx90a:", r"write xnack\+"),
        ("gfx90a:xnack+:xnack-", "both on and off"),
        ("gfx9422", r"did you mean gfx942\?"),
    ],
)
def test_a_wrong_target_id_names_its_cause(typed, message):
    with pytest.raises(UsageError, match=message):
        target_named(typed)


def test_siblings_differ_by_features():
    assert target_named("gfx1151").has(Feature.SALU_FLOAT | Feature.WAVE32)
    assert not target_named("gfx1100").has(Feature.SALU_FLOAT | Feature.WAVE32)
