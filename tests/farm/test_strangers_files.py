"""A file from a stranger starts no program, writes no file and does not steer the terminal."""

import json
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from kernel.terminal import printable
from optimizer.conda import conda_prefix
from optimizer.harmless import is_harmless, is_harmless_compiler
from optimizer.recipes import RECIPES

RELEASED = Path(__file__).parents[1] / "released" / "e1d69bd"
REPRODUCER = (RELEASED / "reproducers" / "lsv-overlap.ll").read_text()


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def with_flags(flags):
    path = Path("stranger.ll")
    path.write_text(re.sub("(?m)^; flags:.*", f"; flags: {flags}", REPRODUCER))
    return path


@pytest.mark.parametrize(
    "flag",
    [
        *sorted({flag for recipe in RECIPES for spelt in recipe.spellings for flag in spelt.split()}),
        "-misched=ilpmax",
        "--disable-machine-sink",
        "-enable-misched=false",
        "-amdgpu-dpp-combine",
        "-amdgpu-promote-alloca-to-vector-limit=64",
        "-mattr=+xnack,-sramecc",
    ],
)
def test_flags_that_only_change_the_code_are_harmless(flag):
    assert is_harmless(flag)


@pytest.mark.parametrize(
    "flag",
    [
        "-exec-on-ir-change=true",
        "-time-trace",
        "-print-changed=dot-cfg",
        "-amdgpu-module-splitting-print-module-dotcfg=out",
        "-enable-ml-inliner=development",
        "-misched=../x",
        "-O2\n",
        "@more-flags",
    ],
)
def test_no_other_flag_is(flag):
    assert not is_harmless(flag)


def test_only_fetched_compilers_and_the_users_llc_are_harmless():
    assert all(map(is_harmless_compiler, ["embedded", "llvm:22", "triton:3.9.0", "iree:3.14.0", "llc-19"]))
    assert not any(map(is_harmless_compiler, ["sh", "./llc", "/tmp/llc", "docker:x", "triton:../x", "llvm"]))


@pytest.mark.parametrize("command", ["check", "repro", "reduce", "layout"])
def test_a_header_cannot_start_a_program(ldsfarm, tmp_path, command):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    file = with_flags(f"-enable-new-pm -exec-on-ir-change={program}")
    code, out, err = ldsfarm(command, file, "--compiler", "llvm:22")
    assert code == 2
    assert f"--allow-flags=-exec-on-ir-change={program}" in out + err
    assert not (tmp_path / "ran").exists()


def test_a_flag_is_allowed_for_one_call_or_once_it_was_typed(ldsfarm, tmp_path, monkeypatch):
    check = ("check", with_flags("-x86-asm-syntax=intel"), "--compiler", "llvm:22")
    assert ldsfarm(*check)[0] == 2
    assert ldsfarm(*check, "--allow-flags=--x86-asm-syntax=intel")[0] == 1
    assert ldsfarm(*check)[0] == 2
    assert ldsfarm(*check, "--flags=-x86-asm-syntax=intel")[0] == 1
    assert ldsfarm(*check)[0] == 1
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    assert ldsfarm(*check)[0] == 2


def test_a_campaign_cannot_name_a_program_that_the_user_never_did(ldsfarm, tmp_path):
    llc = conda_prefix("llvm-tools=22") / "bin" / "llc"
    shutil.copytree(RELEASED / "ended", "campaign")
    with sqlite3.connect("campaign/campaign.sqlite") as db:
        db.execute("UPDATE campaign SET record = CAST(replace(record, 'embedded', ?) AS BLOB)", (str(llc),))
    db.close()
    code, _, err = ldsfarm("repro", "5889cc1211")
    assert code == 2 and f"give --compiler {llc}" in err
    assert ldsfarm("export", "5889cc1211", "--out", "filed")[0] == 0
    script = subprocess.run(["filed/interesting.sh", "filed/reproducer.ll"], capture_output=True, check=False)
    assert script.returncode and b"set LDSFARM_COMPILER" in script.stderr
    assert ldsfarm("repro", "5889cc1211", "--compiler", llc)[0] == 1
    assert ldsfarm("repro", "5889cc1211")[0] == 1


def test_printable_keeps_words_and_drops_what_steers():
    assert printable("größe\t名\u3000前\n") == "größe\t名\u3000前\n"
    assert printable("\x1b\r\x07\x7f\x9b\u202e\udc80") == "\ufffd" * 7


@pytest.mark.parametrize("options", [(), ("--trace",), ("--json",)])
@pytest.mark.parametrize("header", ["; kernel: \x1b]0;x\x07\x9b", "; flags: -\x1b[2J\x9b", ""])
def test_control_characters_do_not_reach_the_terminal(ldsfarm, header, options):
    file = Path("\x1b[2J.ll")
    file.write_text(
        f"{header}\n"
        'define amdgpu_kernel void @k(ptr addrspace(1) %"\x1b[31m\x9b") {\n'
        '  store i32 1, ptr addrspace(1) %"\x1b[31m\x9b"\n  ret void\n}\n'
    )
    _, out, err = ldsfarm("check", file, *options)
    assert out and not set(out + err) & set("\x1b\x07\x9b")
    if "--json" in options:
        assert json.loads(out)["file"] == file.name


def test_an_exported_script_keeps_the_flags_that_were_allowed(ldsfarm):
    text = (RELEASED / "reproducers" / "perm-of-ashr.ll").read_text()
    Path("bug.ll").write_text(text.replace("; flags:", "; flags: -time-passes"))
    allowed = ("--compiler", "llvm:22", "--allow-flags=-time-passes")
    assert ldsfarm("export", "bug.ll", "--out", "filed", *allowed)[0] == 0
    assert subprocess.run(["filed/interesting.sh", "filed/reproducer.ll"], check=False).returncode == 0
