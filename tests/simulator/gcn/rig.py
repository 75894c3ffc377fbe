"""Runs hand-written assembly. s[0:1] points at a buffer, v0 is the work-item and v1 is four times that."""

import re

import numpy as np

from kernel.dispatch import Buffer, Dispatch, ValueArgument
from kernel.targets import Feature, target_named
from oracle.judge import judge_run
from simulator.gcn import run_gcn
from simulator.runs import Expectation, ExpectedBytes

ADDRESS = 0x2_FFFF_FF00
CONTENTS = np.random.default_rng(1).integers(0, 256, (1, 16384), np.uint8)
WORDS = CONTENTS.view(np.uint32)[0]

# For chips whose prologue must find the stack. Leaves its descriptor in s[24:27].
STACK_SETTINGS = {
    "user_sgpr_count": 8,
    "user_sgpr_private_segment_buffer": 1,
    "user_sgpr_flat_scratch_init": 1,
    "system_sgpr_private_segment_wavefront_offset": 1,
}
STACK_PROLOGUE = """s_add_u32 s6, s6, s9
s_addc_u32 s7, s7, 0
{}
s_add_u32 s24, s0, s9
s_addc_u32 s25, s1, 0
s_mov_b64 s[26:27], s[2:3]
s_mov_b64 s[0:1], s[4:5]"""


SET_FLAT_SCRATCH = (
    "s_mov_b64 flat_scratch, s[6:7]",
    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7",
)
GLOBAL = re.compile(r"global_(?:load_(\w+) (\S+), v1|store_(\w+) v1, (\S+)), s\[0:1\](?: offset:(\d+))?")


def through_flat(access):
    """gfx8 has no global instructions."""
    loaded, result, stored, data, offset = access.groups()
    return f"""v_mov_b32_e32 v250, {offset or 0}
v_mov_b32_e32 v251, s1
v_add_u32_e64 v250, s[98:99], v250, v1
v_add_u32_e64 v250, s[98:99], s0, v250
v_addc_u32_e64 v251, s[98:99], 0, v251, s[98:99]
flat_{f"load_{loaded} {result}, v[250:251]" if loaded else f"store_{stored} v[250:251], {data}"}"""


def listing(body, target, settings):
    if not target.has(Feature.GFX9_INSTS):
        body = GLOBAL.sub(through_flat, body)
    descriptor = {
        "group_segment_fixed_size": 1024,
        "private_segment_fixed_size": 64,
        "kernarg_size": 8,
        "user_sgpr_count": 2,
        "user_sgpr_kernarg_segment_ptr": 1,
        "enable_private_segment": int(target.has(Feature.ARCHITECTED_FLAT_SCRATCH)),
        "float_denorm_mode_32": 3,
    } | settings
    lines = [
        "k:",
        *[STACK_PROLOGUE.format(SET_FLAT_SCRATCH[target.has(Feature.GFX10_INSTS)])]
        * ("user_sgpr_flat_scratch_init" in settings),
        "s_load_dwordx2 s[0:1], s[0:1], 0x0",
        "v_lshlrev_b32_e32 v1, 2, v0",
        "s_waitcnt lgkmcnt(0)",
        *body.strip().split("\n"),
        "s_endpgm",
        ".Lfunc_end0:",
        ".amdhsa_kernel k",
        *(f".amdhsa_{name} {value}" for name, value in descriptor.items()),
        "\t.amdgpu_metadata",
        "  - .args:\n      - .offset: 0\n        .size: 8\n        .value_kind: global_buffer",
        "    .symbol: k.kd\n",
    ]
    return "\n".join(lines)


class Rig:
    def __init__(self, body, mcpu="gfx942", items=64, groups=1, contents=CONTENTS, **settings):
        self.target = target_named(mcpu)
        self.text = listing(body, self.target, settings)
        arguments = (ValueArgument(ADDRESS.to_bytes(8, "little"), 8),)
        buffers = (Buffer("%out", ADDRESS, contents),)
        self.dispatch = Dispatch("k", arguments, buffers, 1, (items, 1, 1), (groups, 1, 1))
        self.run = self._run()

    def _run(self, scramble=None):
        return run_gcn(self.text, self.dispatch, self.target, step_limit=5000, scramble=scramble)

    @property
    def words(self):
        assert self.run.violation is None, self.run.violation
        return self.run.memories["%out"].contents.view(np.uint32)[0]

    def failure(self):
        """Takes the output as right, so only a broken rule can fail it."""
        expectation = Expectation({"%out": ExpectedBytes(self.run.memories["%out"].contents)}, 0)
        return judge_run(self.dispatch, expectation, self.run, self._run, "test", self.text)
