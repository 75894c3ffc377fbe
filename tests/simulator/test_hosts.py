"""No verdict depends on the CPU or the Python that ldsfarm runs on."""

import json
import os
import subprocess
import sys
from pathlib import Path

from numpy._core._multiarray_umath import __cpu_dispatch__

ROOT = Path(__file__).parents[2]


def test_the_opcode_tests_pass_with_numpys_dispatch_off():
    environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    tests = ("tests/simulator/gcn/test_alu.py", "tests/simulator/r600/test_opcodes.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_the_simulator_uses_no_type_whose_width_the_host_chooses():
    assert [file for file in (ROOT / "simulator").rglob("*.py") if "longdouble" in file.read_text()] == []


def test_a_campaign_runs_on_a_python_without_pidfd_open(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nvars(os).pop('pidfd_open', None)\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ldsfarm = Path(sys.executable).with_name("ldsfarm")
    command = [ldsfarm, "run", "--cases", "2", "--seed", "1", "--mcpu", "gfx942", "--jobs", "1", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert json.loads(done.stdout)["verdicts"]["pass"] == 2, done.stderr
