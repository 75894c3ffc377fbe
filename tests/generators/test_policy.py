import msgspec
import pytest

from generators.cases import generate
from generators.policy import Profile, built_in_profiles, general_policy, load_profile
from generators.shapes.table import SHAPES
from kernel.errors import UsageError
from kernel.targets import target_named

GFX900 = target_named("gfx900")


@pytest.fixture
def load(tmp_path):
    def from_contents(contents):
        path = tmp_path / "mine.toml"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return load_profile(str(path))

    return from_contents


def test_every_statement_has_a_weight_and_every_name_means_one_thing():
    policy = general_policy()
    assert list(policy.weights["statements"]) == list(SHAPES)
    names = [*policy.chances, *(name for table in policy.weights.values() for name in table)]
    assert len(names) == len(set(names))
    assert set(policy.swarm) <= set(names)


@pytest.mark.parametrize("name", built_in_profiles())
def test_a_profile_gives_the_same_cases_after_being_stored_with_sorted_keys(name):
    profile = load_profile(name)
    copy = msgspec.json.decode(msgspec.json.encode(profile, order="sorted"), type=Profile)
    assert [generate(copy, 3, n, GFX900) for n in range(5)] == [
        generate(profile, 3, n, GFX900) for n in range(5)
    ]


def test_a_users_weights_reach_every_policy_of_the_base(load):
    profile = load(
        "version = 1\n[chances]\nvolatile = 1\n[swarm]\nvolatile = 1\nalloca = 0\nfunction_alloca = 0\n"
    )
    texts = [generate(profile, 1, n, GFX900) for n in range(60)]
    assert {text.split()[2] for text in texts} >= {"general", "merge", "pointers"}
    assert all("load volatile" in text and "%array" not in text for text in texts)


def test_others_stands_for_the_keys_not_listed(load):
    (policy,) = load('version = 1\nbase = "merge"\n[types]\nothers = 0\ni16 = 2\n').policies
    assert {name: weight for name, weight in policy.weights["types"].items() if weight} == {"i16": 2}


def test_a_mix_is_shared_out_by_weight(load):
    profile = load("version = 1\n[mix]\nlayout = 3\nwrap = 1\n")
    assert {policy.name: policy.share for policy in profile.policies} == {"layout": 3, "wrap": 1}


def test_a_file_saved_on_windows_reads_the_same(load):
    clean = "version = 1\nsize = 2\n[types]\ni8 = 9\n"
    assert load(("\ufeff# mine\n\n" + clean).replace("\n", "\r\n")) == load(clean)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("version = 1\n[statements]\nbarier = 1", r"\[statements\] key 'barier' \(did you mean barrier"),
        ("version = 1\n[statments]\nbarrier = 1", "key 'statments' .did you mean statements"),
        ("version = 1\n[swarm]\nVolatile = 1", "did you mean volatile"),
        ('version = 1\nbase = "marge"', "did you mean merge"),
        ("size = 2", "must start with 'version = 1'"),
        ("version = 2\nfuture = 1", "version is 2 .* upgrade"),
        ("version = 1\n[chances]\nflat = 1.5", "chances.flat is 1.5; use a number from 0 to 1"),
        ("version = 1\n[types]\ni8 = nan", "types.i8 is nan"),
        ("version = 1\n[types]\ni8 = true", "types.i8 is True"),
        ("version = 1\n[types]\nothers = 0", r"\[types\] has no weight above 0"),
        ("version = 1\n[mix]\nmerge = 0", r"\[mix\] has no weight above 0"),
        ('version = 1\nbase = "merge"\n[mix]\nlayout = 1', "keep one"),
        ("version = 1\ntypes = 3", "must be a table"),
        ("version = 1\nsize = 1e9", "size is 1000000000.0"),
        ("version = 1\nsize = ", "not valid TOML"),
        pytest.param("version = 1".encode("utf-16"), "save it as UTF-8", id="utf-16"),
        pytest.param("a = " + "[" * 9000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "larger than 64 KiB", id="large"),
    ],
)
def test_a_bad_profile_gets_one_line_that_names_the_cause(load, contents, message):
    with pytest.raises(UsageError, match=message) as caught:
        load(contents)
    assert "mine.toml" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_an_unknown_name_or_a_missing_file_is_refused(tmp_path):
    assert load_profile(" Merge ") == load_profile("merge")
    with pytest.raises(UsageError, match="did you mean layout"):
        load_profile("layuot")
    with pytest.raises(UsageError, match="No such file"):
        load_profile(str(tmp_path / "gone.toml"))
