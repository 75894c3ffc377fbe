import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from farm.cli import app
from optimizer.conda import conda_prefix

RECIPES = [
    Path(__file__).parents[2] / "deploy" / "github" / name for name in ("pull-request.yml", "nightly.yml")
]


def test_actionlint_accepts_the_recipes():
    programs = conda_prefix("actionlint", "shellcheck") / "bin"
    command = [programs / "actionlint", "-shellcheck", programs / "shellcheck", *RECIPES]
    linted = subprocess.run(command, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_their_commands_have_the_options_that_they_use(recipe):
    calls = re.findall(r"(?m)^ +(?:run: )?ldsfarm (.*)", recipe.read_text().replace("\\\n", ""))
    assert {"run", "gate"} <= {call.split()[0] for call in calls}
    for name, *words in map(shlex.split, calls):
        known = {option for each in get_command(app).commands[name].params for option in each.opts}
        assert {word for word in words if word.startswith("--")} <= known


def test_the_pull_request_recipe_needs_nothing_that_a_fork_does_not_get():
    assert not re.search(r"\b(vars|secrets)[.\[]", RECIPES[0].read_text())


def test_compose_builds_its_image_once():
    compose = (Path(__file__).parents[2] / "deploy" / "compose.yaml").read_text()
    shared, services = compose.split("\nservices:\n")
    assert "build:" not in shared and services.count("build:") == 1
