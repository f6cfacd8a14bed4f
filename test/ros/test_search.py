"""`cow-nav search`, as a user runs it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import pytest
from rig import COW_NAV, Command, wait_for

REPOSITORY = Path(__file__).parents[2]


def test_real_models_find_a_ball_over_real_dds(tmp_path):
    with Command(
        "search", "soccer ball on the floor", "--home=2", "--json", f"--out={tmp_path}"
    ) as command:
        wait_for(lambda: len(command.find_nodes()) >= 6, 30, "the nodes' start")
        code, out, errors = command.finish(400)
    answer = json.loads(out)
    assert (code, answer["outcome"], answer["true_object"]) == (0, "found", "soccer ball"), errors
    assert answer["position"][2] < 0.3
    assert answer["distance"] < 1.0
    assert answer["collisions"] == 0
    assert json.loads((tmp_path / "result.json").read_text()) == answer
    assert cv2.imread(str(tmp_path / "find.jpg")).shape == (480, 640, 3)
    assert cv2.VideoCapture(str(tmp_path / "search.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 10


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        ([""], {}, "The target is empty"),
        (["x" * 501], {}, "501 characters"),
        (["mug", "--set", "max_sped=1"], {}, "The nearest is max_speed"),
        (["mug", "--robot", "turtlebot5"], {}, "neither a file nor one of"),
        (["mug", "--out", __file__], {}, "Cannot write to"),
        (["mug"], {"COW_NAV_FURNITURE": "{empty}"}, "sweethome3d-furniture"),
        (
            ["mug"],
            {"XDG_CACHE_HOME": "{empty}", "HF_HOME": "{empty}", "HF_HUB_OFFLINE": "1"},
            "models could not",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_ends_in_one_message(arguments, environment, cause, tmp_path):
    environment = {name: value.format(empty=tmp_path) for name, value in environment.items()}
    command = [*COW_NAV, "search", "--json", *arguments]
    run = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert (run.returncode, json.loads(run.stdout)["outcome"]) == (2, "failed")
    assert run.stderr.count(cause) == 1
    assert "Traceback" not in run.stderr


@pytest.mark.skipif(
    not (shutil.which("colcon") and shutil.which("ros2")),
    reason="colcon and ros2 are not installed",
)
def test_ros2_launch_passes_any_text_and_fails_on_bad_input(tmp_path):
    ignored = shutil.ignore_patterns(".*", "out", "build", "*.egg-info")
    shutil.copytree(REPOSITORY, tmp_path / "src" / "cow_nav", symlinks=True, ignore=ignored)
    subprocess.run(["colcon", "build"], cwd=tmp_path, check=True, capture_output=True)

    def launch(*arguments):
        script = '. install/setup.bash && exec ros2 launch cow_nav search.launch.py "$@"'
        command = ["bash", "-c", script, "bash", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    target = '-it\'s: a [mug] #2 $(env HOME) {1e3} "é" --ros-args'
    assert launch(f"target:={target}", "time_limit:=1", "out:=answers").returncode == 0
    answer = json.loads((tmp_path / "answers" / "result.json").read_text())
    assert (answer["target"], answer["reason"]) == (target, "timeout")
    misspelt = launch("target:=mug", "time_limt:=1")
    assert misspelt.returncode != 0
    assert "The nearest is time_limit" in misspelt.stdout
