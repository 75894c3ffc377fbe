"""What front ends put around a kernel's code: target features, arguments and the sizes of the launch."""

import re

import pytest

from generators.cases import generate
from generators.policy import load_profile
from kernel.targets import target_named
from tests.generators.test_validity import assert_valid
from workers.lacking import without

GFX1100 = target_named("gfx1100")
PROFILE = """version = 1
base = "general"
size = 0.5
[statements]
others = 0
call = 1
matrix_product = 2
assertion = 1
extending = 1
[chances]
target_features = 1
scalar_arguments = 1
aggregate_argument = 0.8
launch_sizes = 1
[swarm]
others = 1
"""


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "front-ends.toml"
    path.write_text(PROFILE)
    return load_profile(str(path))


@pytest.fixture(scope="module")
def texts(profile):
    return [generate(profile, 1, number, GFX1100) for number in range(30)]


@pytest.mark.parametrize(
    "pattern",
    [
        r"byref\(<?\{",
        r"\} ?>? %argument",
        r"i1 (zeroext|signext) %argument",
        r"dispatch\.ptr",
        r'implicitarg\.ptr(?s:.*)"amdhsa_code_object_version", i32 500',
        r"llvm\.trap\(\)\n  unreachable",
        r"ext i8 .* to i16\n.*\n.*insertelement <2 x i16>",
    ],
)
def test_a_valid_case_has_it(texts, pattern):
    assert_valid(next(text for text in texts if re.search(pattern, text)), GFX1100)


def test_a_function_has_the_features_of_its_kernel(texts):
    with_calls = [text for text in texts if "define internal" in text and "target-features" in text]
    assert with_calls
    for text in with_calls:
        heads = re.findall(r"(?m)^define .*", text)
        assert len({tuple(re.findall(r'"target-features"="(.*?)"', head)) for head in heads}) == 1


def test_a_case_that_asks_for_wave64_has_wmma_only_in_a_build_of_wave64(profile, texts):
    def has_both(text):
        return "+wavefrontsize64" in text and "wmma" in text

    assert any("wmma" in text for text in texts)
    assert not any(map(has_both, texts))
    assert any(has_both(generate(without(profile, ["wave32"]), 1, n, GFX1100)) for n in range(15))
