import pytest

from kernel.case import MAX_FILE_BYTES, load_text, read_case, read_header, with_header
from kernel.errors import InvalidCase, UsageError
from kernel.launch import Launch

BODY = "define amdgpu_kernel void @k() {\n  ; grid: 9\n  ret void\n}\n"
FULL = Launch("gfx90a", ("-O1", "-x=a b"), (16, 1, 4), (2, 1, 1), "k", "n=1", 256, 7, True)


def test_a_launch_survives_its_header():
    assert read_case(with_header(BODY, FULL.as_header())).launch == FULL


def test_an_option_overrides_only_what_it_names():
    launch = read_case(f"; mcpu: gfx900\n; seed: 3\n; flags:\n{BODY}", Launch(seed=0)).launch
    assert launch == Launch(mcpu="gfx900", seed=0)


def test_a_file_as_windows_saves_it_and_people_type_it(tmp_path):
    path = tmp_path / "case.ll"
    typed = f"\n;; MCPU : GFX90A \n\n; a remark\n\t;Workgroup:16 X 4\n; Dynamic_LDS: 8\n{BODY}"
    path.write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_case(load_text(path)).launch == Launch(mcpu="gfx90a", workgroup=(16, 4, 1), dynamic_lds=8)


@pytest.mark.parametrize(
    ("text", "mcpu"),
    [
        (f"; RUN: llc -mcpu=tahiti\n; RUN: llc --mcpu=gfx1030 < %s\n{BODY}", "gfx1030"),
        (f"; RUN: llc -mcpu=tahiti\n{BODY}", "tahiti"),
        (BODY + 'attributes #0 = { "target-cpu"="gfx942" }', "gfx942"),
        (f"; mcpu: gfx803\n; RUN: llc -mcpu=gfx900\n{BODY}", "gfx803"),
        (BODY, None),
    ],
)
def test_where_the_mcpu_comes_from(text, mcpu):
    assert read_case(text).launch.mcpu == mcpu


@pytest.mark.parametrize(
    "lines", ["workgroup: 0", "grid: 1x1x1x1", "seed: -1", "strict: maybe", "flags: 'a", "seed: 1\n; seed: 2"]
)
def test_a_bad_header_line_is_named(lines):
    with pytest.raises(InvalidCase, match=lines.partition(":")[0]):
        read_case(f"; {lines}\n{BODY}")


def test_with_header_replaces_in_place_and_keeps_text_in_its_comment():
    text = with_header(f"; a: 1\n; b: 2\n\n{BODY}", {"a": "x\ndefine", "grid": "3"})
    assert text == f"; a: x define\n; b: 2\n; grid: 3\n\n{BODY}"
    assert read_header(text) == {"a": "x define", "b": "2", "grid": "3"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" " * (MAX_FILE_BYTES + 1), "larger than 2 MiB"),
        (BODY.encode("utf-16"), "UTF-8"),
    ],
    ids=["large", "utf-16"],
)
def test_a_file_that_is_no_case(tmp_path, data, message):
    (tmp_path / "case.ll").write_bytes(data)
    with pytest.raises(InvalidCase, match=message):
        load_text(tmp_path / "case.ll")


def test_a_missing_file_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        load_text(tmp_path / "case.ll")
