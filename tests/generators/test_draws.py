"""What Hypothesis draws follows the profile's weights."""

from collections import Counter
from dataclasses import replace as with_fields
from itertools import pairwise
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import strategies as st
from msgspec.structs import replace

from generators.cases import generate
from generators.draws import DrawnPick
from generators.examples import example
from generators.picks import OperandPick
from generators.policy import load_profile
from generators.shapes.table import SHAPES, unavailable
from generators.strategies import swarms
from kernel.targets import Feature, target_named

GFX900 = target_named("gfx900")
RELEASED_PROFILE = Path(__file__).parents[1] / "released/e1d69bd/profile.toml"


@pytest.fixture
def profile_with(tmp_path):
    def load(settings):
        path = tmp_path / "mine.toml"
        path.write_text(f'version = 1\nbase = "general"\n{settings}')
        return load_profile(path)

    return load


@pytest.fixture
def drawn_shapes(monkeypatch):
    """The names of the shapes as they are drawn. The shapes themselves write nothing."""
    names = []
    for name, shape in SHAPES.items():
        monkeypatch.setitem(SHAPES, name, with_fields(shape, write=lambda _, name=name: names.append(name)))
    return names


def swarms_of(profile, count, target=GFX900):
    return [example(swarms(profile, target), str(key)) for key in range(count)]


def test_a_statement_with_one_percent_of_the_weight_is_drawn_that_often(profile_with, drawn_shapes):
    profile = profile_with("size = 50\n[statements]\nothers = 0\nloads = 79\nstores = 1\nbarrier = 20")
    # Some 10,000 statements, so that the tolerances are three standard deviations.
    for number in range(100):
        generate(profile, 1, number, GFX900)
    shares = {name: count / len(drawn_shapes) for name, count in Counter(drawn_shapes).items()}
    assert shares == {
        "loads": pytest.approx(0.79, abs=0.015),
        "stores": pytest.approx(0.01, abs=0.003),
        "barrier": pytest.approx(0.2, abs=0.015),
    }


def test_a_chance_of_one_percent_comes_true_that_often_within_and_past_one_example(profile_with):
    (swarm,) = swarms_of(profile_with("[chances]\nalloca = 0.01"), 1)

    @st.composite
    def answers(draw):
        pick = DrawnPick(draw, swarm)
        return [pick.maybe("alloca") for _ in range(3000)]

    runs = [example(answers(), str(key)) for key in range(6)]
    assert mean(answer for run in runs for answer in run[:1500]) == pytest.approx(0.01, abs=0.003)
    assert mean(answer for run in runs for answer in run[1500:]) == pytest.approx(0.01, abs=0.003)


def test_policies_are_drawn_by_their_shares():
    counts = Counter(swarm.policy.name for swarm in swarms_of(load_profile("default"), 600))
    assert counts["general"] / 600 == pytest.approx(0.14, abs=0.04)
    assert counts["calls"] / 600 == pytest.approx(0.03, abs=0.02)


def test_each_case_has_its_own_subset_of_keys():
    drawn = swarms_of(load_profile("general"), 300)
    assert len({swarm.options["statements"] for swarm in drawn}) > 290
    with_volatile = mean(swarm.chances["volatile"] > 0 for swarm in drawn)
    assert with_volatile == pytest.approx(drawn[0].policy.swarm["volatile"], abs=0.06)


def test_the_default_profile_switches_on_every_shape_that_it_gives_a_weight():
    drawn = [
        swarm
        for chip in ("gfx950", "gfx1200")
        for swarm in swarms_of(load_profile("default"), 600, target_named(chip))
    ]
    switched_on = {
        name
        for names, totals in (swarm.options["statements"] for swarm in drawn)
        for name, (before, after) in zip(names, pairwise((0, *totals)), strict=True)
        if after > before
    }
    assert set(SHAPES) - switched_on == {"long_run"}


def test_only_operands_follow_from_the_seeds(monkeypatch, drawn_shapes):
    def structures():
        drawn_shapes.clear()
        texts = [generate(load_profile("layout"), 1, number, GFX900) for number in range(10)]
        return texts, [text.partition("\ndefine ")[0] for text in texts], list(drawn_shapes)

    texts, launches_and_variables, kinds = structures()
    monkeypatch.setattr(OperandPick, "fraction", lambda self: 0.3)
    other_texts, *other_structures = structures()
    assert other_texts != texts
    assert other_structures == [launches_and_variables, kinds]


def test_the_largest_size_outgrows_one_example_and_keeps_all_its_statements(profile_with, drawn_shapes):
    profile = profile_with("size = 100")
    for number in range(6):
        drawn_shapes.clear()
        generate(profile, 1, number, GFX900)
        assert 400 <= len(drawn_shapes) <= 900
    assert generate(profile, 1, 0, GFX900) == generate(profile, 1, 0, GFX900)


def test_a_shape_is_unavailable_on_a_chip_that_lacks_one_of_its_features(monkeypatch):
    needs = Feature.MAI_INSTS | Feature.GFX950_INSTS
    monkeypatch.setitem(SHAPES, "gemm", with_fields(SHAPES["gemm"], needs=needs))
    chips = map(target_named, ("gfx942", "gfx950", "gfx1200"))
    assert ["gemm" in unavailable.__wrapped__(chip.features) for chip in chips] == [True, False, True]


def test_keys_that_are_left_out_are_never_drawn(profile_with):
    profile = profile_with("[statements]\nothers = 0\nown_atomic = 1\n[swarm]\nothers = 1")

    def words(profile):
        texts = "".join(generate(profile, 1, number, GFX900) for number in range(10))
        return [word in texts for word in ("atomicrmw", "llvm.ptrmask")]

    assert words(profile) == [True, True]
    assert words(replace(profile, left_out=("own_atomic", "ptrmask"))) == [False, False]


def test_a_released_profile_keeps_its_meaning():
    texts = [generate(load_profile(RELEASED_PROFILE), 2, number, GFX900) for number in range(20)]
    assert all("; workgroup: 64\n" in text and "addrspace(3)" not in text for text in texts)
    assert sum("load <4 x i32>, ptr addrspace(1)" in text for text in texts) >= 15
