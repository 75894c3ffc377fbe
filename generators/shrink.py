"""Making a failing case smaller with Hypothesis's shrinker, so that every candidate is valid."""

from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryDirectory

from hypothesis import Phase, given, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.database import InMemoryExampleDatabase

from generators.examples import QUIET, entropy, example
from generators.policy import Profile
from generators.strategies import numbered
from kernel.targets import Target

# Most candidates repeat a text or are longer. They need no call but take time, so they have a budget too.
_CANDIDATES_PER_CALL = 8


class _StillFails(Exception):
    """The failure that Hypothesis shrinks."""


class _Stop(BaseException):
    """Ends the search. Not an Exception, which Hypothesis would take for one more failure to shrink."""


class _Search:
    """The shortest failing text so far, the verdicts on all others, and what is left of the budgets."""

    def __init__(self, text: str, still_fails: Callable[[str], bool], max_calls: int) -> None:
        self.best = text
        self.error: Exception | None = None
        self._verdicts = {text: True}
        self._still_fails = still_fails
        self._calls_left = max_calls
        self._candidates_left = _CANDIDATES_PER_CALL * max_calls

    def count_candidate(self) -> None:
        self._candidates_left -= 1

    def fails(self, text: str) -> bool:
        # Only after a whole draw: Hypothesis takes a test that stops drawing early for a flaky one.
        if self._calls_left <= 0 or self._candidates_left < 0:
            raise _Stop
        if text not in self._verdicts:
            self._verdicts[text] = text.count("\n") <= self.best.count("\n") and self._ask(text)
        return self._verdicts[text]

    def _ask(self, text: str) -> bool:
        self._calls_left -= 1
        try:
            fails = self._still_fails(text)
        except Exception as error:
            self.error = error
            raise _Stop from None
        if fails:
            self.best = text
        return fails


def shrink(
    profile: Profile,
    seed: int,
    number: int,
    target: Target,
    still_fails: Callable[[str], bool],
    max_calls: int,
) -> str:
    """The shortest failing text found in `max_calls` calls, given that the case itself fails."""
    strategy, key = numbered(profile, seed, number, target)
    search = _Search(example(strategy, key), still_fails, max_calls)

    # Outermost, because a seed would switch the database off. The database carries the case to the shrinker.
    @settings(
        QUIET,
        database=InMemoryExampleDatabase(),
        phases=(Phase.reuse, Phase.shrink),
        report_multiple_bugs=False,
    )
    @seeded(0)
    @given(st.data())
    def passes(data: st.DataObject) -> None:
        search.count_candidate()
        if search.fails(data.draw(strategy)):
            raise _StillFails

    # A whole run of Hypothesis keeps caches in the working directory unless it is given another.
    with TemporaryDirectory(prefix="ldsfarm-") as home, suppress(_StillFails, _Stop):
        set_hypothesis_home_dir(home)
        try:
            with suppress(_StillFails):
                passes.hypothesis.fuzz_one_input(entropy(key))  # type: ignore[attr-defined]
            passes()
        finally:
            set_hypothesis_home_dir(None)
    if search.error:
        raise search.error
    return search.best
