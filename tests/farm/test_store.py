import sqlite3
from contextlib import closing

import pytest

from farm.store import folder as files
from farm.store.reading import read_campaign
from farm.store.records import UNTRIAGED, TriageState
from farm.store.writing import MAX_REASONS, record_campaign
from kernel.errors import UsageError
from oracle.verdicts import Verdict
from tests.farm.campaigns import failing, new_campaign, result_of, triaged
from triage.records import Repeat
from workers.messages import Explanation, Unjudged


@pytest.fixture
def store(tmp_path):
    with new_campaign(tmp_path) as store:
        yield store


def count(store, size, failures=()):
    numbers = store.open_batch(size)
    assert store.count_batch(numbers, result_of(numbers, failures))
    return numbers


def test_a_result_that_comes_twice_counts_once(store):
    numbers = count(store, 8, [failing(3)])
    assert not store.count_batch(numbers, result_of(numbers, [failing(3)]))
    store.commit()
    with read_campaign(store.folder) as campaign:
        assert campaign.progress.verdicts == {Verdict.PASS: 7, Verdict.FINDING: 1}
        assert campaign.tallies()[0, "gfx900"].evidence == {"merge:read2": 1}
        assert campaign.open_batches() == []
        (alike,) = campaign.failure_counts(UNTRIAGED)
        assert campaign.failing_cases(alike) == [failing(3)]


def test_a_batch_whose_count_was_not_committed_is_still_on_the_ledger(tmp_path):
    with new_campaign(tmp_path) as store:
        numbers = store.open_batch(8)
        store.commit()
        store.count_batch(numbers, result_of(numbers, [failing(3)]))
    with record_campaign(tmp_path) as store:
        assert (store.progress.cases, store.open_batches(), store.failure_counts()) == (0, [numbers], [])


def test_a_split_batch_ignores_its_late_result(store):
    numbers = store.open_batch(8)
    assert store.blame_batch(numbers, "died") == [numbers]
    assert store.blame_batch(numbers, "died") == [range(4), range(4, 8)]
    assert not store.count_batch(numbers, result_of(numbers))


def test_hits_are_shown_or_presumed_and_the_smallest_reproducer_stays(store):
    count(store, 8, [failing(number) for number in range(6)])
    for number, size in enumerate((20, 9, 15)):
        store.explain(Explanation(failing(number), triaged=triaged("one bug", size)))
    store.explain(Explanation(failing(3), Repeat("one bug", shown=True)))
    store.explain(Explanation(failing(4), Repeat("one bug", shown=False)))
    assert not store.explain(Explanation(failing(0), triaged=triaged("another bug")))
    (finding,) = store.findings()
    assert (finding.shown, finding.presumed, finding.triaged) == ({0: 4}, {0: 1}, 3)
    assert finding.reproducer.read_text() == "; 9 instructions\n"
    assert [(alike.state, alike.count) for alike in store.failure_counts(UNTRIAGED)] == [(TriageState.NEW, 1)]


def test_a_sampled_hit_moves_to_the_bug_that_it_really_is(store):
    count(store, 8, [failing(0), failing(1)])
    store.explain(Explanation(failing(0), triaged=triaged("frequent")))
    store.explain(Explanation(failing(1), Repeat("frequent", shown=False)))
    store.explain(Explanation(failing(1), triaged=triaged("rare")))
    assert {one.bug.signature: (one.shown, one.presumed) for one in store.findings()} == {
        "frequent": ({0: 1}, {}),
        "rare": ({0: 1}, {}),
    }


def test_one_bug_has_one_id_in_every_campaign(tmp_path):
    ids = []
    for name, signatures in {"first": ["a", "b"], "second": ["b", "a"]}.items():
        with new_campaign(tmp_path / name) as store:
            count(store, 2, [failing(0), failing(1)])
            for number, signature in enumerate(signatures):
                store.explain(Explanation(failing(number), triaged=triaged(signature)))
            ids.append({finding.bug.signature: finding.id for finding in store.findings()})
    assert ids[0] == ids[1] and ids[0]["a"] != ids[0]["b"]


def test_reasons_are_grouped_and_bounded(store):
    numbers = store.open_batch(1000)
    result = result_of(numbers)
    result.unjudged = [Unjudged(n, Verdict.UNSUPPORTED, f"line {n}: v_odd") for n in range(10)]
    result.unjudged += [Unjudged(n, Verdict.UNSUPPORTED, f"v_odd_{n}") for n in range(10, 1000)]
    store.count_batch(numbers, result)
    reasons = {reason.detail: reason.count for reason in store.reasons()}
    assert reasons["line 0: v_odd"] == 10
    assert (len(reasons), sum(reasons.values())) == (MAX_REASONS + 1, 1000)


def test_the_folder_does_not_grow_with_passing_cases(tmp_path):
    sizes = []
    for batches in (10, 2000):
        with new_campaign(tmp_path / str(batches)) as store:
            for _ in range(batches):
                count(store, 32)
                store.commit()
        sizes.append(sum(file.stat().st_size for file in store.folder.iterdir()))
    assert sizes[0] == sizes[1]


def test_a_second_coordinator_is_refused(tmp_path):
    with files.locked(tmp_path):
        assert files.is_running(tmp_path)
        with pytest.raises(UsageError, match="another ldsfarm is running"), files.locked(tmp_path):
            pass
    assert not files.is_running(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    with new_campaign(tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / files.DATABASE)) as db:
        db.execute(f"PRAGMA user_version = {files.FORMAT + 1}")
    with pytest.raises(UsageError, match="upgrade ldsfarm"), read_campaign(tmp_path):
        pass


@pytest.mark.parametrize("contents", [b"", b"not a database" * 100])
def test_a_damaged_database_is_named(tmp_path, contents):
    (tmp_path / files.DATABASE).write_bytes(contents)
    with pytest.raises(UsageError, match="is damaged"), read_campaign(tmp_path):
        pass
