"""How many cores one coordinator can feed.

A real coordinator, Celery and Redis run against a stand-in for the workers, which answers every task at
once with a recorded result. The coordinator's CPU time per case is set against a real worker's.
"""

import argparse
import base64
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import redis
from msgspec import json
from msgspec.structs import replace

from farm.store.reading import read_campaign
from simulator.rules import Kind
from tests.farm.processes import Processes, RedisServer, wait_for
from triage.records import Bug, Repeat, Triaged
from workers.batch_task import run_batch
from workers.broker.connection import HEARTBEATS, REPLIES, Heartbeat, queue_for
from workers.messages import Batch, BatchResult, Explanation, Task, TriageResult, add_counts
from workers.numbering import FULL_BLOCK, blocks_in
from workers.toolchain import open_toolchain

FIRST_FULL_BLOCK = 832
JOBS_PER_WORKER = 20


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def replayed(task: Task, recorded: list[BatchResult]) -> BatchResult | TriageResult:
    campaign = task.plan.campaign
    if not isinstance(task, Batch):
        explanations = []
        for case in task.cases:
            bug = Bug(f"{case.kind} {case.rule}", Kind(case.kind), case.rule, None)
            triaged = Triaged(bug, "; replayed\n", 1, "") if task.minimize else None
            explanations.append(Explanation(case, None if triaged else Repeat(bug.signature, False), triaged))
        return TriageResult(campaign=campaign, task=task.id, explanations=explanations)
    result = BatchResult(campaign=campaign, task=task.id)
    for block in blocks_in(range(task.first, task.first + task.count)):
        model = recorded[block.index % len(recorded)]
        if len(block.numbers) < FULL_BLOCK:
            add_counts(result.verdicts, {"pass": len(block.numbers)})
            continue
        add_counts(result.verdicts, model.verdicts)
        add_counts(result.cpu_seconds, model.cpu_seconds)
        result.tallies += model.tallies
        result.failing += [
            replace(one, number=block.numbers[one.number % FULL_BLOCK]) for one in model.failing
        ]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=1000, help="how many the stand-in claims to have")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--compiler", default="llvm:22")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, Processes(Path(scratch)) as processes:
        server, folder = RedisServer(processes), Path(scratch, "campaign")
        run = processes.ldsfarm("run", "--broker", server.url, "--compiler", arguments.compiler, "--seed", 1)
        wait_for(lambda: "Ctrl-C" in processes.output(run) or run.poll())
        with read_campaign(folder) as campaign:
            setup, plan = campaign.settings.setup, campaign.settings.plan
        with open_toolchain(setup) as toolchain:
            firsts = range(FIRST_FULL_BLOCK, FIRST_FULL_BLOCK + 8 * FULL_BLOCK, FULL_BLOCK)
            recorded = [
                run_batch(toolchain.cases_of(plan), Batch("", plan, first, FULL_BLOCK)) for first in firsts
            ]
        worker_cost = sum(sum(one.cpu_seconds.values()) for one in recorded) / (8 * FULL_BLOCK)

        beat = json.encode(Heartbeat(JOBS_PER_WORKER, plan.fingerprint))
        beats = {f"stand-in-{index}": beat for index in range(arguments.cores // JOBS_PER_WORKER)}
        pids = (run.pid, server.process.pid)
        began, before = time.monotonic(), [cpu_seconds(pid) for pid in pids]
        batches = stand_in(
            server.client, queue_for(plan.fingerprint), beats, recorded, began + arguments.seconds
        )
        coordinator, broker = (cpu_seconds(pid) - start for pid, start in zip(pids, before, strict=True))
        elapsed, cases = time.monotonic() - began, processes.counted(folder, run)
    print(f"Absorbed {batches / elapsed:.0f} batches and {cases / elapsed:,.0f} cases a second")
    print(f"A worker's core judges {1 / worker_cost:.1f} cases a second")
    print(f"So it fed {cases / elapsed * worker_cost:,.0f} cores, beside Redis and the stand-in")
    print(f"With a core of its own it would feed {cases / coordinator * worker_cost:,.0f}", end=", ")
    print(f"and Redis {cases / broker * worker_cost:,.0f}")


def stand_in(
    client: redis.Redis, queue: str, beats: dict[str, bytes], recorded: list[BatchResult], until: float
) -> int:
    batches, next_beat = 0, 0.0
    while (now := time.monotonic()) < until:
        if now >= next_beat:
            client.hset(HEARTBEATS, mapping=beats)
            next_beat = now + 1
        if popped := client.brpop([queue], timeout=1):
            (encoded,), _, _ = json.decode(base64.b64decode(json.decode(popped[1])["body"]))
            task = json.decode(encoded, type=Task)
            client.xadd(REPLIES, {"reply": json.encode(replayed(task, recorded))})
            batches += isinstance(task, Batch)
    return batches


if __name__ == "__main__":
    main()
