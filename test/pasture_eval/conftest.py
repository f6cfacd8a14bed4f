import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cow_nav.geometry import Pose
from cow_nav.sim.catalogue import variants
from cow_nav.sim.home import Doorway, Home, Room, Wall
from cow_nav.sim.placing import new_item
from cow_nav.sim.textures import Finish
from pasture_eval.episode import Episode, Rig
from pasture_eval.worlds.backend import Backend, Simulator

HERE = Path(__file__).parent


def _with(home, category, pose, room=0):
    item = new_item(home, variants(category)[0], room, pose)
    return home.model_copy(update={"items": (*home.items, item)})


@pytest.fixture(scope="session")
def flat():
    """Two rooms joined at the top. A ball lies in the first, and a bin just behind the wall."""
    finish = Finish("paint", (0.8, 0.8, 0.7))
    rooms = (
        Room(0, "study", (0.0, 0.0, 4.0, 3.0), finish, finish),
        Room(1, "study", (4.1, 0.0, 6.0, 3.0), finish, finish),
    )
    walls = [Wall(0, (-0.05, 0, 0, 3)), Wall(1, (6, 0, 6.05, 3))]
    for room, (x0, x1), side in zip((0, 1), ((-0.05, 4.05), (4.05, 6.05)), (4, 4.05), strict=True):
        walls += [Wall(room, (x0, y, x1, y + 0.05)) for y in (-0.05, 3)]
        walls += [Wall(room, (side, 0, side + 0.05, 2))]
    doorway = Doorway((0, 1), ((4.05, 2.0), (4.05, 3.0)))
    home = Home(seed=0, rooms=rooms, walls=tuple(walls), doorways=(doorway,))
    return _with(_with(home, "basketball", Pose(3.0, 1.0)), "trash can", Pose(4.35, 0.5), room=1)


@pytest.fixture(scope="session")
def episode():
    """The search for the ball in `flat`, with a small camera."""
    return Episode(
        id="uncommon-000",
        split="uncommon",
        round=0,
        target="the basketball",
        rig=Rig(image_width=160, image_height=160),
        scene="flat",
        building="flat",
        start=Pose(0.6, 1.0),
        noise_seed=1,
        thing=0,
        goal=0,
        finish=Pose(2.1, 1.0),
        shortest=1.28,
    )


@pytest.fixture(scope="session")
def mujoco():
    simulator = Simulator(Backend("mujoco"))
    yield simulator
    simulator.close()


class Harness:
    """Runs the command as a user does, with `trial_agents` on the path."""

    command = (sys.executable, "-m", "pasture_eval")

    @property
    def env(self):
        return os.environ | {"PYTHONPATH": f"{HERE.parents[1]}{os.pathsep}{HERE}"}

    def __call__(self, *arguments, cwd=None):
        line = [*self.command, *map(str, arguments)]
        return subprocess.run(
            line, env=self.env, cwd=cwd, capture_output=True, text=True, timeout=300
        )

    @staticmethod
    def results(folder):
        paths = (folder / "episodes").glob("*.json")
        return {path.stem: json.loads(path.read_text()) for path in paths}


@pytest.fixture(scope="session")
def harness():
    return Harness()
