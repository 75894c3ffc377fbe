"""Barriers, and the change of rules that each one allows."""

from generators.builder.addressing import pick_permutation
from generators.builder.body import Body
from generators.builder.memory import Permutation, Phase, Sharing, SharingRegion, SharingRule

_COMMUTATIVE = ("add", "xor", "or", "and", "umax", "umin", "max", "min", "sub")


def pick_combination(body: Body) -> SharingRule:
    """A rule under which all work-items update a region with one commutative operation."""
    return SharingRule(Sharing.COMBINE, operation=body.draw.one_of(_COMMUTATIVE))


def pick_rule(body: Body, region: SharingRegion) -> SharingRule:
    """Picks how a region is shared in the next phase."""
    sharing = body.draw.choose("sharing")
    if sharing == "combined":
        return pick_combination(body)
    if sharing == "own_rows" and region.stride:
        rows = pick_permutation(body, body.draw) if body.draw.maybe("other_row") else Permutation()
        return SharingRule(Sharing.ROWS, rows)
    return SharingRule(Sharing.LEADER if sharing == "leader_only" else Sharing.READ)


def pick_phase(body: Body) -> Phase:
    """The next phase, with a new rule for each region that changes hands."""
    rules = {
        region: pick_rule(body, region) if region.changes_hands else rule
        for region, rule in body.phase.rules.items()
    }
    return Phase(rules)


def synchronise(body: Body, phase: Phase) -> None:
    """Emits a barrier, with its fences on GCN, and enters the phase."""
    if body.unit.target.is_r600:
        body.intrinsic("void", "r600.group.barrier")
    else:
        body.do('fence syncscope("workgroup") release')
        body.intrinsic("void", "amdgcn.s.barrier")
        body.do('fence syncscope("workgroup") acquire')
    body.phase = phase


def barrier(body: Body) -> None:
    """A barrier into a new phase, if the whole group gets here."""
    if body.context.together:
        synchronise(body, pick_phase(body))
