import re
from itertools import islice

import pytest

from generators.cases import generate
from generators.policy import load_profile
from generators.shrink import shrink
from kernel.targets import target_named

PROFILE = load_profile("general")
GFX900 = target_named("gfx900")


def has_planted_bug(text):
    return "store i8" in text and re.search(r"load i16, ptr addrspace\(3\)", text) is not None


def failing_numbers(count):
    return list(islice((n for n in range(200) if has_planted_bug(generate(PROFILE, 1, n, GFX900))), count))


def lines(text):
    return text.count("\n")


def test_sixty_calls_halve_failing_cases_and_keep_them_failing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers = failing_numbers(3)
    originals = [generate(PROFILE, 1, n, GFX900) for n in numbers]
    shrunk = [shrink(PROFILE, 1, n, GFX900, has_planted_bug, 60) for n in numbers]
    assert len(shrunk) == 3
    assert all(map(has_planted_bug, shrunk))
    assert sum(map(lines, shrunk)) < 0.5 * sum(map(lines, originals))
    assert [re.findall("; seed.*", text) for text in shrunk] == [re.findall("; seed.*", t) for t in originals]
    assert not list(tmp_path.iterdir())


def test_the_launch_shrinks_too():
    number = next(n for n in range(50) if "; workgroup: 128" in generate(PROFILE, 1, n, GFX900))
    assert "; workgroup: 64" in shrink(PROFILE, 1, number, GFX900, lambda text: True, 40)


def test_shrinking_is_repeatable_and_stops_at_its_budget():
    def run():
        asked = []
        shrink(PROFILE, 1, failing_numbers(1)[0], GFX900, lambda t: asked.append(t) or has_planted_bug(t), 8)
        return asked

    asked = run()
    assert len(set(asked)) == len(asked) == 8
    assert run() == asked


def test_a_case_that_cannot_shrink_comes_back_as_it_is():
    assert shrink(PROFILE, 1, 4, GFX900, lambda text: False, 5) == generate(PROFILE, 1, 4, GFX900)


def test_an_error_in_the_predicate_is_not_taken_for_a_failure():
    def broken(text):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        shrink(PROFILE, 1, 4, GFX900, broken, 5)
