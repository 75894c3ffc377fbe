"""The reference and real LLVM are the judges of whether a generated kernel is sound."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.configuration import set_hypothesis_home_dir

from generators.cases import generate
from generators.policy import load_profile
from generators.strategies import files, swarms
from kernel.case import read_case
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compile import compile_many
from optimizer.compilers import open_compiler
from optimizer.results import Refusal
from simulator.reference import run_reference
from tests.dispatching import varied_dispatches
from workers.lacking import lacked_features, without


def assert_valid(text, target):
    """The reference raises on a race, undefined behaviour or a result that is not unique."""
    case = read_case(text)
    assert case.launch.strict
    for dispatch in varied_dispatches(case, target):
        assert run_reference(case.module, dispatch, target, strict=True).steps > 0


@pytest.fixture
def everything_on(tmp_path):
    path = tmp_path / "everything.toml"
    path.write_text('version = 1\nbase = "general"\n[statements]\nothers = 1\n[swarm]\nothers = 1\n')
    return load_profile(str(path))


@pytest.mark.parametrize(
    ("profile", "mcpu", "count"),
    [
        ("default", "gfx942", 120),
        ("layout", "gfx950", 30),
        ("merge", "gfx900", 30),
        ("default", "cayman", 50),
        ("operations", "gfx1200", 80),
        ("atomics", "gfx942", 20),
        ("control", "gfx90a", 20),
        ("libraries", "gfx950", 20),
        ("buffers", "gfx1200", 30),
        ("matrices", "gfx1100", 20),
    ],
)
def test_generated_cases_are_valid(profile, mcpu, count):
    target = target_named(mcpu)
    for number in range(count):
        assert_valid(generate(load_profile(profile), 5, number, target), target)


def test_cases_with_every_feature_at_once_are_valid(everything_on):
    target = target_named("gfx1100")
    for number in range(60):
        assert_valid(generate(everything_on, 5, number, target), target)


def test_whatever_hypothesis_picks_is_valid(everything_on, tmp_path):
    target = target_named("gfx900")

    @settings(
        max_examples=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(swarms(everything_on, target).flatmap(lambda swarm: files(swarm, target, 0)))
    def valid(text):
        assert_valid(text, target)

    set_hypothesis_home_dir(tmp_path)
    try:
        valid()
    finally:
        set_hypothesis_home_dir(None)


@pytest.mark.parametrize("spec", ["llvm:15", "llvm:22"])
def test_the_oldest_and_the_newest_llvm_accept_the_cases(spec, everything_on):
    target, compiler = target_named("gfx900"), open_compiler(spec)
    profile = without(everything_on, lacked_features(compiler, target))
    texts = [generate(profile, 6, number, target) for number in range(20)]
    try:
        outcomes = compile_many(pair_for_flags(compiler, target)[1], texts)
    finally:
        compiler.close()
    assert [outcome for outcome in outcomes if isinstance(outcome, Refusal)] == []
