"""python -m tests.config.test_ranges: writes ranges.json from the annotations."""

import json
import subprocess
import sys

import pytest
import yaml
from hydra.utils import get_class
from pydantic import PydanticUserError, TypeAdapter

from smallwits.cli import evaluate, play, request, serve
from smallwits.config.checks import parameters
from smallwits.config.compose import CONF
from smallwits.config.ranges import RANGES
from smallwits.config.run_config import GROUPS, RunConfig
from smallwits.core.registry import GAMES, spec_named

BOUNDS = {"minimum": "ge", "exclusiveMinimum": "gt", "maximum": "le", "exclusiveMaximum": "lt"}
REQUESTS = {
    "train": RunConfig,
    "evaluate": evaluate.Evaluate,
    "play": play.Play,
    "serve": serve.Serve,
    "analyze": request.Request,
    "prove": request.Request,
}
UNANNOTATED = {key: {"ge": 0} for key in ("lr", "weight_decay")}


def bounds_of(function):
    found = {}
    for key, hint in parameters(function).items():
        try:
            schema = TypeAdapter(hint).json_schema()
        except PydanticUserError:  # A part, such as the game.
            continue
        for option in schema.get("anyOf", [schema]):
            if bounds := {BOUNDS[name]: option[name] for name in BOUNDS if name in option}:
                found[key] = bounds
    return found


def annotated_ranges():
    ranges = {name: bounds_of(settings) for name, settings in REQUESTS.items()}
    for game in GAMES:
        for name, command in spec_named(game).commands._asdict().items():
            ranges[name] |= bounds_of(command) if command else {}
    for file in (file for group in GROUPS for file in CONF.glob(f"{group}/*.yaml")):
        option = yaml.safe_load(file.read_text(encoding="utf-8"))
        if target := option.get(file.parent.name, option).get("_target_"):
            theirs = target.startswith("torch.")
            ranges[target] = UNANNOTATED if theirs else bounds_of(get_class(target))
    return {owner: ranges[owner] for owner in sorted(ranges) if ranges[owner]}


def test_the_stored_ranges_are_those_of_the_annotations():
    assert json.loads(RANGES.read_text(encoding="utf-8")) == annotated_ranges(), __doc__


@pytest.mark.parametrize(
    "line",
    [
        "train games=-5",
        "train learner=dqn learner.discount=2",
        "train optimizer.lr=-1",
        "evaluate simulations=-1",
    ],
)
def test_a_value_out_of_range_is_refused_without_pytorch(line, tmp_path):
    script = f"import sys; sys.path[:0] = {sys.path}; sys.modules['torch'] = None\n"
    script += "from smallwits.cli import main; main()"
    command = [sys.executable, "-c", script, *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: {line.split()[-1]} is not valid: it should be")


if __name__ == "__main__":
    lines = (f'"{owner}": {json.dumps(keys)}' for owner, keys in annotated_ranges().items())
    RANGES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
