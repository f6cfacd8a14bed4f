"""An episode in a generated home. Backends differ only in the camera, so their scores compare."""

from dataclasses import replace

import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.mapping.grid import Grid
from cow_nav.sim.home import Home
from cow_nav.sim.obstacles import ObstacleMap
from cow_nav.sim.robot import SimulatedRobot
from pasture_eval import rules
from pasture_eval.episode import Episode
from pasture_eval.interface import Action, Observation, Stop
from pasture_eval.worlds import flaws
from pasture_eval.worlds.truth import Truth, box_in
from pasture_eval.worlds.world import Camera, Score


class HomeWorld:
    truth: Truth  # as of the last observation

    def __init__(self, episode: Episode, home: Home, robot: SimulatedRobot, camera: Camera) -> None:
        self._episode, self._home, self._robot, self._camera = episode, home, robot, camera
        self._goal = None
        if episode.goal is not None:
            self._goal = rules.Goal(home, home.item(episode.goal), episode.rig)
        robot.pose = episode.start
        self._odometry = Pose(0.0, 0.0)
        self._moves, self._travelled, self._seen = 0, 0.0, False

    @property
    def pose(self) -> Pose:
        return self._robot.pose

    def observe(self, step: int) -> Observation:
        episode, rig = self._episode, self._episode.rig
        eye = rig.camera_pose(self.pose)
        true = Frame(float(step), *self._camera.render(eye), rig.intrinsics, eye)
        self.truth = Truth(episode, self._home, self.pose, true)
        if self._goal and not self._seen:
            self._seen = box_in(true, self._goal.item) is not None
        frame = replace(true, camera_pose=rig.camera_pose(self._odometry))
        if rig.flawed:
            frame = replace(frame, depth=flaws.noisy_depth(true.depth, episode.noise_seed, step))
        return Observation(frame, self._odometry)

    def move(self, action: Action) -> bool:
        before, seed = self.pose, self._episode.noise_seed
        distance, turn = flaws.motion(action, seed, self._moves)
        free = self._robot.move(distance, turn)
        distance = self.pose.distance_to(before.xy)
        self._moves += 1
        self._travelled += distance
        if self._episode.rig.flawed:
            distance, turn = flaws.misjudged(distance, turn, seed)
        self._odometry = self._odometry.moved(distance, turn)
        return free

    def score(self, stop: Stop | None) -> Score:
        success = rules.succeeds(self._episode, self._goal, self.pose, stop)
        shortest = self._episode.shortest
        # With nothing to find there is no path to be short.
        spl = rules.spl(success, shortest, self._travelled) if self._goal else float(success)
        return Score(success, spl, shortest, self._travelled, self._seen)

    def floor(self) -> Grid:
        return floor_of(self._robot.obstacles)

    def goal_points(self) -> Array:
        return rules.surface(self._goal.item)[0] if self._goal else np.empty((0, 3))


def floor_of(obstacles: ObstacleMap) -> Grid:
    x, y = (obstacles.origin - obstacles.resolution / 2).tolist()
    return Grid(~obstacles.occupied, (x, y), obstacles.resolution)
