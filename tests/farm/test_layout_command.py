import json

import pytest

from farm.cli import exit_code
from tests.checker.kernels import FRAMES
from tests.optimizer.samples import KNOWN_BUGS, TOO_MUCH_LDS, kernel


def test_each_frame_is_drawn_with_addresses_sizes_and_padding(capsys):
    assert exit_code(["layout", str(FRAMES)]) == 0
    rows = [line.split()[:5] for line in capsys.readouterr().out.splitlines()]
    assert ["@second:", "608", "bytes", "of", "LDS,"] in rows
    assert ["@bytes", "512", "65", "1", "31"] in rows
    assert ["@tail", "608", "launch", "32", "0"] in rows


@pytest.mark.parametrize("mcpu", ["gfx1100", "redwood"])
def test_a_kernel_that_cannot_be_run_still_has_a_frame(tmp_path, capsys, mcpu):
    body = "%unwritten = load i32, ptr addrspace(3) @v\n  store i32 %i, ptr addrspace(3) null\n"
    body += "store i32 %unwritten, ptr addrspace(1) %out"
    (tmp_path / "k.ll").write_text(kernel(body, "@v = addrspace(3) global [3 x i32] undef"))
    assert exit_code(["layout", str(tmp_path / "k.ll"), "--mcpu", mcpu, "--json"]) == 0
    [frame] = json.loads(capsys.readouterr().out)["frames"]
    assert (frame["size"], [(each["name"], each["address"]) for each in frame["variables"]]) == (
        12,
        [("@v", 0)],
    )


def test_a_broken_rule_is_told_and_exits_1(capsys):
    assert exit_code(["layout", str(KNOWN_BUGS / "lds-indirect-call.ll"), "--compiler", "llvm:19"]) == 1
    assert "writes @far, which has no place" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no kernel"), ("define", "line 1"), (TOO_MUCH_LDS, "exceeds limit")]
)
def test_bad_input_gets_one_line(tmp_path, capsys, text, cause):
    (tmp_path / "k.ll").write_text(text)
    assert exit_code(["layout", str(tmp_path / "k.ll")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
