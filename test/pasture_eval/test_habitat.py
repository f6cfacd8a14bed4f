import gzip
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh

from cow_nav.errors import CowNavError
from pasture_eval.habitat.objectnav_file import read_objectnav
from pasture_eval.interface import Action, Stop
from pasture_eval.worlds.backend import Backend, Simulator

PYTHON = os.environ.get("COW_NAV_HABITAT_PYTHON")
needs_habitat = pytest.mark.skipif(
    not PYTHON,
    reason="COW_NAV_HABITAT_PYTHON does not name an interpreter with habitat-sim and -lab",
)

# Straight there; round about, with a bump into the wall; and stopping short.
SCRIPTS = {"chair": "ffff", "bed": "rrr" + "f" * 9 + "lllffff", "toilet": "ff"}
ACTIONS = {action.value[0]: action for action in Action}


def _write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(content).encode()))
    return path


@pytest.fixture
def objectnav(tmp_path):
    """A dataset laid out like HM3D's, of one floor with a wall at x = 2. The mesh is z-up."""
    boxes = [((-3, -3, -0.1), (3, 3, 0)), ((2, -3, 0), (2.2, 3, 2))]
    scene = trimesh.Scene([trimesh.creation.box(bounds=np.array(box)) for box in boxes])
    scene.export(tmp_path / "room.glb", include_normals=True)
    views = [
        {"agent_state": {"position": [x / 10, 0.2, -1], "rotation": [0, 0, 0, 1]}, "iou": 1}
        for x in range(-3, 19)
    ]
    goal = {"position": [0, 0.5, -2], "object_id": "0", "view_points": views}
    start = {"start_position": [0, 0.2, 0], "start_rotation": [0, 0, 0, 1], "goals": []}
    scene_id = "data/scene_datasets/room.glb"
    numbers = {name: number for number, name in enumerate(SCRIPTS)}
    heading = {f"category_to_{kind}_category_id": numbers for kind in ("task", "scene_annotation")}
    content = {
        "episodes": [
            {"episode_id": name, "scene_id": scene_id, "object_category": name, **start}
            for name in SCRIPTS
        ],
        "goals_by_category": {f"room.glb_{name}": [goal] for name in SCRIPTS},
    }
    _write(tmp_path / "content" / "room.json.gz", heading | content)
    return _write(tmp_path / "val.json.gz", heading | {"episodes": []})


@pytest.fixture(scope="module")
def habitat():
    simulator = Simulator(Backend("habitat", PYTHON))
    yield simulator
    simulator.close()


@needs_habitat
def test_both_backends_give_the_same_poses_depth_and_colour(habitat, mujoco, episode, flat):
    worlds = [simulator.open(episode, flat) for simulator in (mujoco, habitat)]
    for step, letter in enumerate("f" * 10 + "lllffrrrffff"):
        ours, theirs = (world.observe(step).frame for world in worlds)
        true_pose = worlds[0].truth.frame.camera_pose
        assert habitat._habitat.camera_pose() == pytest.approx(true_pose, abs=1e-4)
        assert np.mean(np.abs(ours.depth - theirs.depth) > 0.02) < 0.001  # but for edge pixels
        assert np.abs(ours.color.astype(int) - theirs.color).mean() < 2
        assert len({world.move(ACTIONS[letter]) for world in worlds}) == 1


@needs_habitat
def test_an_objectnav_file_scores_as_in_habitat_lab(habitat, objectnav, tmp_path):
    script = Path(__file__).with_name("habitat_lab_scores.py")
    line = [PYTHON, "-I", script, objectnav, tmp_path, json.dumps(SCRIPTS)]
    scores, episodes = {}, read_objectnav(objectnav, tmp_path, None)
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as lab:
        for episode in episodes.episodes:
            world = habitat.open(episode, episodes.setting(episode))
            floor = world.observe(0).frame.points[-1]
            assert np.abs(floor[:, 2]).max() < 0.01  # though the navmesh floats
            for letter in SCRIPTS[episode.target]:
                world.move(ACTIONS[letter])
            scores[episode.target] = world.score(Stop())
        expected = json.loads(lab.stdout.readlines()[-1])
    for name, score in scores.items():
        assert {"success": float(score.success), "spl": score.spl} == pytest.approx(
            expected[name], abs=1e-4
        )
    assert [score.success for score in scores.values()] == [True, True, False]
    assert 0.1 < scores["bed"].spl < 0.5


def test_an_objectnav_file_is_read_with_its_content_folder(objectnav, tmp_path):
    episodes = read_objectnav(objectnav, tmp_path, limit=2)
    assert [episode.target for episode in episodes.episodes] == ["chair", "bed"]
    assert episodes.episodes[0].scene == str(tmp_path / "room.glb")
    assert len(episodes.setting(episodes.episodes[0]).view_points) == 22


def test_faults_in_an_objectnav_file_are_named(objectnav, tmp_path):
    with pytest.raises(CowNavError, match=r"room\.glb is missing"):
        read_objectnav(objectnav, tmp_path / "elsewhere", None)
    with pytest.raises(CowNavError, match=r"not an ObjectNav file \(episodes\.0\.scene_id"):
        read_objectnav(_write(objectnav, {"episodes": [{}]}), tmp_path, None)
    objectnav.write_bytes(objectnav.read_bytes()[:20])
    with pytest.raises(CowNavError, match="Cannot read"):
        read_objectnav(objectnav, tmp_path, None)
