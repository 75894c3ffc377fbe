"""The Hypothesis strategies that draw every case."""

from itertools import accumulate

from hypothesis import strategies as st

from generators.draws import TICKET, TICKETS, DrawnPick, tickets
from generators.examples import example
from generators.kernels import write_file
from generators.picks import weighted
from generators.policy import Profile
from generators.shapes.table import unavailable
from generators.swarm import Swarm, swarm_of
from kernel.targets import Target

_INPUT_SEEDS = st.integers(0, (1 << 16) - 1)


@st.composite
def swarms(draw: st.DrawFn, profile: Profile, target: Target) -> Swarm:
    """One of the profile's policies, with some of its keys switched off."""
    policies = [p for p in profile.policies if target.is_r600 or p.name != "r600"] or profile.policies
    policy = policies[weighted(draw(TICKET) / TICKETS, tuple(accumulate(p.share for p in policies)))]
    shares = sorted(policy.swarm.items())
    drawn = zip(shares, draw(tickets(len(shares))), strict=True)
    switched_off = {name for (name, share), ticket in drawn if ticket / TICKETS >= share}
    return swarm_of(policy, switched_off, unavailable(target.features).union(profile.left_out))


@st.composite
def files(draw: st.DrawFn, swarm: Swarm, target: Target, input_seed: int) -> str:
    """The text of a case that keeps to the swarm."""
    pick = DrawnPick(draw, swarm)
    return write_file(pick, pick.operands, target, input_seed)


def numbered(profile: Profile, seed: int, number: int, target: Target) -> tuple[st.SearchStrategy[str], str]:
    """The strategy that case `number` of a seed is an example of, and that example's key.

    The swarm and the seed of the inputs are drawn first and apart, so that shrinking leaves them alone:
    another swarm would change the meaning of every later draw, and other inputs might hide the failure.
    """
    swarm, input_seed = example(st.tuples(swarms(profile, target), _INPUT_SEEDS), f"swarm {seed} {number}")
    return files(swarm, target, input_seed), f"file {seed} {number}"
