"""The catalogue, the test cases and docs/bugs.md say the same, and each entry knows its own file."""

import re

import pytest

from kernel.case import read_header
from kernel.targets import target_named
from optimizer.probes import lacking
from oracle.signatures import stage_of
from tests.checker.test_known_bugs import BUGS, CASES, one_of
from tests.triage.known import compiler, failing
from triage.known.catalogue import NO_PASS, catalogue
from triage.known.matching import Specimen, matches

ENTRY_OF = {file: name for name, known in catalogue().items() for file in (name, *known.more_files)}


def test_the_catalogue_the_files_and_the_docs_agree():
    page = (CASES.parents[1] / "docs" / "bugs.md").read_text().replace("*", "")
    rows = dict(re.findall(r"(?m)^\| \[([\w-]+)\]\(\.\./tests/cases/[\w-]+/\1\.ll\)(.*)", page))
    files = {path.stem: read_header(path.read_text()) for path in BUGS}
    assert set(ENTRY_OF) == set(files), "each file needs an entry in triage/known/bugs.toml"
    assert set(rows) == set(files), "each file needs a row in docs/bugs.md"
    for name, known in catalogue().items():
        reports = [known.report] if known.report else []
        assert re.findall(r"https://\S+", files[name].get("source", "")) == reports, name
        assert re.findall(r"\((https://\S+)\) \|$", rows[name]) == reports, name
        assert any(re.search(rf"\| {known.main}[ ,]", rows[each]) for each in (name, *known.more_files)), name


def test_no_entry_goes_by_a_pass_alone():
    for name, known in catalogue().items():
        for shape in known.shapes:
            is_specific = shape.fails.startswith(
                ("crash: ", "clause: ", "bad-access: ", "missing-wait: ", "hazard: ")
            )
            assert is_specific or shape.traits or shape.ir or shape.assembly or shape.symptom, name
            for pattern in (shape.fails, shape.symptom, shape.hide, *shape.ir, *shape.assembly):
                re.compile(pattern)


@pytest.mark.parametrize("path", BUGS, ids=lambda path: path.stem)
def test_a_file_is_shown_to_be_its_own_entry(path):
    header, known = read_header(text := path.read_text()), catalogue()[ENTRY_OF[path.stem]]
    bad = one_of(header["bad"].split())
    blamed = header.get("pass") or next(iter(known.passes), NO_PASS)
    specimen = Specimen(*failing(text, bad if ":" in bad else f"llvm:{bad}"))
    name, _ = next(matches(specimen, None if blamed == NO_PASS else stage_of(blamed)), (None, None))
    assert name == ENTRY_OF[path.stem]


@pytest.mark.parametrize("name", [name for name, known in catalogue().items() if known.main == "yes"])
def test_main_takes_the_flags_that_show_a_bug_in_main_to_be_known(name):
    iree, target = compiler("iree:3.14.0"), target_named("gfx1100")
    cures = [
        shape.cure.split() for shape in catalogue()[name].shapes if shape.fails == catalogue()[name].fails
    ]
    assert not all(lacking(iree, target, cure) for cure in cures)
