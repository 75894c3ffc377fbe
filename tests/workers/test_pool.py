import os
from contextlib import closing

from farm.campaign.planning import CampaignRequest, new_settings
from tests.farm.processes import children_of
from workers import pool
from workers.messages import Batch
from workers.toolchain import open_toolchain


def test_a_child_makes_way_for_a_fresh_one_and_no_task_is_lost(monkeypatch):
    monkeypatch.setattr(pool, "TASKS_PER_CHILD", 2)
    request = CampaignRequest(compilers=["embedded"], mcpus=["gfx900"], builds=["O2"], seed=1)
    with open_toolchain(request.setup()) as toolchain:
        plan = new_settings(request, toolchain).plan
    others = set(children_of(os.getpid()))
    working = []
    with closing(pool.Children(request.setup())) as children:
        for number in range(3):
            assert children.perform(Batch("batch", plan, number, 1)).builds == 2
            [child] = set(children_of(os.getpid())) - others
            working.append(child)
    assert working[0] == working[1] != working[2]
