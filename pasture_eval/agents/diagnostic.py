"""Agents that test the benchmark itself. Only those derived from `Informed` are told the truth."""

import random
from dataclasses import replace

import numpy as np
from skimage.measure import block_reduce

from cow_nav.mapping.grid import FREE, TALL, Grid
from cow_nav.sim.obstacles import ObstacleMap
from pasture_eval.agents.pilot import Pilot
from pasture_eval.interface import TURN_ANGLE, Action, Observation, Stop, Task
from pasture_eval.rules import CELL, Goal
from pasture_eval.worlds.home_world import floor_of
from pasture_eval.worlds.truth import Informed

STOP_CHANCE = 0.01
MAP_PADDING = 0.04  # by which coarse cells thicken the true obstacles


class RandomWalk:
    """The runner seeds `random` for each episode."""

    def reset(self, task: Task) -> None:
        self._actions = (Action.FORWARD, *Action)

    def act(self, observation: Observation) -> Action | Stop:
        return Stop() if random.random() < STOP_CHANCE else random.choice(self._actions)


class ShortestPath(Informed):
    """Drives to the goal on the true map, and stops as soon as that succeeds."""

    def __init__(self) -> None:
        self._mapped: tuple[str, Grid] | None = None

    def reset(self, task: Task) -> None:
        self._pilot = Pilot(task.radius - MAP_PADDING)

    def act(self, observation: Observation) -> Action | Stop:
        episode, home, pose = self.truth.episode, self.truth.home, self.truth.pose
        if episode.goal is None or episode.finish is None:
            return Stop("not_found")
        goal = Goal(home, home.item(episode.goal), episode.rig)
        for turns in (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6):
            if goal.reached_from(replace(pose, yaw=pose.yaw + turns * TURN_ANGLE)):
                return Stop() if turns == 0 else Action.LEFT if turns > 0 else Action.RIGHT
        answer = self._pilot.steer(self._true_map(), pose, episode.finish)
        return answer if isinstance(answer, Action) else Action.FORWARD

    def _true_map(self) -> Grid:
        episode = self.truth.episode
        if self._mapped is None or self._mapped[0] != episode.scene:
            floor = floor_of(ObstacleMap(self.truth.home, episode.rig.height))
            cells = np.where(block_reduce(floor.cells, CELL, np.all), FREE, TALL).astype(np.int8)
            self._mapped = episode.scene, Grid(cells, floor.origin, floor.resolution * CELL)
        return self._mapped[1]
