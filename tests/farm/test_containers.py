"""deploy/compose.yaml, for real: Redis, the coordinator and three workers, each in its container."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from optimizer.conda import conda_prefix
from tests.farm.processes import PASSWORD, wait_for
from tests.images import base_image, engine
from workers.messages import digest
from workers.numbering import FULL_BLOCK

pytestmark = pytest.mark.containers

ROOT = Path(__file__).parents[2]
CASES = 320


@pytest.fixture
def offline_base(tmp_path):
    """An image with Redis and the locked wheels, since containers here can reach no registry."""
    client, lock = engine(), ROOT / "requirements.lock"
    name = f"ldsfarm-test-offline:{digest((base_image(), lock.read_text()))}"
    if not client.images.list(name):
        context = tmp_path / "context"
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", context / "wheels"]
        # pip reads markers for this Python, and the image's may be an earlier 3.11.
        earlier = [line.partition(";")[0] for line in lock.read_text().splitlines() if "< '3.11." in line]
        for wanted in (["-r", lock], ["hatchling", *earlier]):
            subprocess.run([*download, "--python-version=3.11", "--only-binary=:all:", *wanted], check=True)
        shutil.copytree(conda_prefix("redis-server"), context / "redis", symlinks=True)
        (context / "Dockerfile").write_text(
            f"FROM {base_image()}\nCOPY wheels /wheels\nCOPY redis /opt/redis\n"
            "ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels PATH=/usr/sbin:/usr/bin:/opt/redis/bin\n"
        )
        client.images.build(path=str(context), tag=name, rm=True)
    return name


@pytest.fixture
def compose(offline_base):
    project = f"ldsfarm-test-{secrets.token_hex(4)}"
    has_plugin = subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    if not has_plugin and not shutil.which("docker-compose"):
        pytest.skip("Docker Compose is not installed")
    program = ["docker", "compose"] if has_plugin else ["docker-compose"]
    variables = {
        "LDSFARM_PASSWORD": PASSWORD,
        "LDSFARM_IMAGE": project,
        "LDSFARM_BASE_IMAGE": offline_base,
        "LDSFARM_REDIS_IMAGE": offline_base,
        # Few cases fail at O0, so triage does not take up the only worker that is left.
        "LDSFARM_RUN": f"--cases {CASES} --seed 1 --mcpu gfx900 --build O0 --profile merge",
    }

    def run(*words):
        command = [*program, "-p", project, "-f", ROOT / "deploy" / "compose.yaml", *words]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    yield run
    print(run("logs", "--no-color"))
    run("down", "--volumes", "--timeout", "1")
    for image in engine().images.list(project):
        image.client.images.remove(project, noprune=True)


def test_the_farm_finishes_while_one_worker_is_killed_and_another_is_cut_off(compose):
    client = engine()
    assert compose("config").count(" build:") == 1
    compose("up", "--build", "--detach", "--scale", "worker=3")
    (coordinator,), (redis,), workers = (
        [client.containers.get(id_) for id_ in compose("ps", "-q", service).split()]
        for service in ("coordinator", "redis", "worker")
    )
    killed, cut_off, third = workers
    network = client.networks.get(*cut_off.attrs["NetworkSettings"]["Networks"])

    def status():
        code, output = coordinator.exec_run(["ldsfarm", "status", "--json"])
        return json.loads(output) if code == 0 else {"workers": []}

    assert coordinator.exec_run(["id", "-u"]).output.strip() != b"0"
    assert not redis.attrs["HostConfig"]["PortBindings"]
    wait_for(lambda: sum(worker["cases_per_second"] > 0 for worker in status()["workers"]) == 3)
    killed.kill()
    # While the third is paused, only the one that comes back can make progress, however fast the machine is.
    third.pause()
    network.disconnect(cut_off)
    wait_for(lambda: b"Waiting: cannot reach the broker" in cut_off.logs())
    before = status()["cases"]
    network.connect(cut_off)
    wait_for(lambda: status()["cases"] > before + FULL_BLOCK)
    third.unpause()

    assert coordinator.wait(timeout=600)["StatusCode"] == 0, coordinator.logs()
    report = json.loads(compose("run", "--rm", "-T", "--no-deps", "coordinator", "status", "--json"))
    assert (report["state"], report["cases"], report["quarantined"]) == ("ended", CASES, [])
    assert report["verdicts"]["error"] == 0
    assert b"lost and sent again" in coordinator.logs()
    assert PASSWORD not in compose("logs")
