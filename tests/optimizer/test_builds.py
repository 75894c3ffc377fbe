import subprocess
from collections import Counter

import pytest

from kernel.errors import UsageError
from kernel.targets import target_named
from optimizer.builds import BuildTable, pair_for_flags
from optimizer.compile import compile_one
from optimizer.compilers import open_compiler
from optimizer.flags import tidy
from optimizer.recipes import RECIPES
from optimizer.results import Assembly
from tests.optimizer.samples import after_build, kernel, llc_path, storing, wrapper

GFX900 = target_named("gfx900")
TWO_STORES = kernel(
    "  %next = getelementptr i32, ptr addrspace(1) %out, i32 1\n"
    "  store i32 1, ptr addrspace(1) %out\n"
    "  store i32 %i, ptr addrspace(1) %next"
)


@pytest.mark.parametrize("spec", ["embedded", "llvm:19"])
@pytest.mark.parametrize("flags", [(), ("-global-isel",)])
def test_only_the_after_build_merges(spec, flags):
    before, after = pair_for_flags(open_compiler(spec), GFX900, flags)
    assert (before.is_before, after.is_before) == (True, False)
    assert set(flags) <= set(before.flags)
    assert "global_store_dwordx2" in compile_one(after, TWO_STORES).text
    assert "global_store_dwordx2" not in compile_one(before, TWO_STORES).text


def test_every_recipe_compiles_on_some_target():
    compiler = open_compiler("embedded")
    names = [recipe.name for recipe in RECIPES]
    tables = [BuildTable(compiler, target_named(mcpu), names) for mcpu in ("gfx90a", "gfx1100")]
    builds = {after.name: after for table in tables for _, after in table.pairs}
    assert set(builds) == set(names)
    assert all(isinstance(compile_one(build, TWO_STORES), Assembly) for build in builds.values())
    assert ".amdhsa_wavefront_size32 0" in compile_one(builds["wave64"], TWO_STORES).text
    assert "gfx90a:xnack-" in compile_one(builds["xnack-off"], TWO_STORES).text


def test_r600_gets_no_gcn_flag():
    table = BuildTable(open_compiler("embedded"), target_named("cypress"))
    assert table.left_out == []
    for build in table.pairs[0]:
        assert "CF_END" in compile_one(build, TWO_STORES).text
    assert not any("-global-isel" in after.flags for _, after in table.pairs)


def test_draws_follow_the_weights():
    table = BuildTable(open_compiler("embedded"), GFX900)
    weights = {recipe.name: recipe.weight for recipe in RECIPES if recipe.weight and recipe.fits(GFX900)}
    drawn = Counter(table.pair_for(draw)[1].name for draw in range(sum(weights.values())))
    assert drawn == weights
    assert drawn.most_common(1)[0][0] == "O2"
    assert len({build.label for pair in table.pairs for build in pair}) == 2 * len(table.pairs)


def test_what_a_compiler_lacks_is_left_out_and_reported(tmp_path):
    lacks = 'case "$*" in *-combiner-store-merging*) echo Unknown command line argument >&2; exit 1;; esac'
    table = BuildTable(open_compiler(str(wrapper(tmp_path, lacks))), GFX900, ["O2", "opt-O3"])
    assert table.left_out == ["-combiner-store-merging=0", "opt-O3"]
    [(before, _)] = table.pairs
    assert isinstance(compile_one(before, TWO_STORES), Assembly)
    assert BuildTable(open_compiler("llvm:19"), GFX900, ["max-ilp", "max-clause"]).left_out == ["max-clause"]


def test_a_campaigns_flags_go_to_one_side_each():
    table = BuildTable(
        open_compiler("embedded"), GFX900, ["o3"], ["-disable-machine-sink"], ["-mattr=-xnack"]
    )
    [(before, after)] = table.pairs
    assert after.flags == ("-O3", "-disable-machine-sink")
    assert "-disable-machine-sink" not in before.flags
    assert before.flags[-1] == "-mattr=-load-store-opt,-xnack"


def test_the_last_setting_wins():
    written = ["-mattr=+a,B", "--z=1", "-O3", "-z=0", "-mattr=-a", "-O1", "-y"]
    assert tidy(written) == ("-O1", "-z=1", "-z=0", "-y", "-mattr=-a,+b")


@pytest.mark.parametrize("spec", ["embedded", "llvm:22"])
@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("-amdgpu-load-store-vectoriser=0", "Unknown command line argument"),
        ("-mattr=+wavefrontsize65", "not a recognized feature"),
        ("-misched=fastest", "Cannot find option named 'fastest'"),
        ("-enable-misched=maybe", "invalid value"),
        ("-O7", "does not take"),
        ("-stop-after=machine-sink", "prints no assembly"),
        ("-mcpu=gfx90a", "--mcpu"),
        ("-load=plugin.so", "wrapper script"),
        ("-fp-contract=fast", "say that in the IR"),
        ("-denormal-fp-math-f32=preserve-sign", "say that in the IR"),
        ("--enable-no-nans-fp-math", "say that in the IR"),
        ("-info-output-file=report", "names a file"),
        ("global-isel", "is not an llc flag"),
    ],
)
def test_a_users_bad_flag_gets_one_line(spec, flag, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        after_build(spec, flags=[flag])
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("flag", ["-amdgpu-codegenprepare-mul24=0", "-amdgpu-sched-strategy=max-ilp"])
def test_embedded_takes_unlisted_options_and_those_with_any_value(flag):
    assert flag in after_build("embedded", flags=[flag]).flags


def test_impossible_wishes_are_refused():
    with pytest.raises(UsageError, match="does not know gfx950"):
        after_build("llvm:19", "gfx950")
    with pytest.raises(UsageError, match="no GlobalISel"):
        after_build("embedded", "cayman", ["-global-isel"])
    with pytest.raises(UsageError, match="there is no build 'O9'"):
        BuildTable(open_compiler("embedded"), GFX900, ["O9"])
    with pytest.raises(UsageError, match="no build wave64 for gfx900"):
        BuildTable(open_compiler("embedded"), GFX900, ["wave64"])


def test_the_plain_commands_give_the_same_assembly(tmp_path):
    build = after_build("llvm:22", flags=["-opt-O3", "-mattr=-xnack"])
    file = tmp_path / "case.ll"
    file.write_text(storing(7))
    path = {"PATH": str(llc_path().parent)}
    optimized = subprocess.check_output(build.opt_command(file), env=path, text=True)
    plain = subprocess.check_output(build.command("-"), input=optimized, env=path, text=True)
    assert plain == compile_one(build, storing(7)).text
