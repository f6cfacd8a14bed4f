"""An ObjectNav episode, moved and scored by Habitat's rules."""

import math

import numpy as np

from cow_nav.geometry import BODY_FROM_OPTICAL, Array, Frame, Pose, transform
from cow_nav.mapping.grid import Grid
from pasture_eval import rules
from pasture_eval.episode import ObjectNavEpisode, ObjectNavGoals
from pasture_eval.habitat.link import HABITAT_FROM_WORLD, HabitatLink
from pasture_eval.interface import Action, Observation, Stop
from pasture_eval.worlds.world import Score

SUCCESS_DISTANCE = 0.1  # geodesic, to a view point
MOST_FLOAT = 0.3  # of the navmesh above the floor
MAP_RESOLUTION = 0.05
# The file gives only each goal's centre, which lies behind its surface.
SEEN_WITHIN, GOAL_DEPTH = 5.0, 0.5


class ObjectNavWorld:
    def __init__(self, link: HabitatLink, episode: ObjectNavEpisode, goals: ObjectNavGoals) -> None:
        self._link, self._rig, self._goals = link, episode.rig, goals
        link.load(episode.scene, episode.scene_dataset, episode.rig, walks=True)
        link.ask("place", episode.start_position, episode.start_rotation)
        self._eye = link.camera_pose()
        # The navmesh floats and lifts the camera with it, but agents take z = 0 for the floor.
        height, nominal = link.ask("height_over_floor"), episode.rig.camera_height
        height = height if abs(height - nominal) <= MOST_FLOAT else nominal
        origin = transform((0, 0, self._eye[2, 3] - height), np.eye(3)) @ self.pose.matrix
        self._odometry_from_world = np.linalg.inv(origin)
        self._shortest = link.ask("geodesic", goals.view_points)
        self._travelled, self._seen = 0.0, False

    @property
    def pose(self) -> Pose:
        return _base(self._eye)

    def observe(self, step: int) -> Observation:
        eye = self._odometry_from_world @ self._eye
        frame = Frame(float(step), *self._link.images(), self._rig.intrinsics, eye)
        points = self.goal_points() @ self._odometry_from_world[:3, :3].T
        depth, measured = frame.look_at(points + self._odometry_from_world[:3, 3])
        shown = (measured > 0) & (measured > depth - GOAL_DEPTH) & (depth < SEEN_WITHIN)
        self._seen |= bool(shown.any())
        return Observation(frame, _base(eye))

    def move(self, action: Action) -> bool:
        collided = self._link.ask("move", action.value)
        before, self._eye = self._eye, self._link.camera_pose()
        self._travelled += float(np.linalg.norm(self._eye[:3, 3] - before[:3, 3]))
        return not collided

    def score(self, stop: Stop | None) -> Score:
        claimed = stop is not None and stop.outcome in rules.CLAIMS
        success = claimed and self._link.ask("geodesic", self._goals.view_points) < SUCCESS_DISTANCE
        shortest = self._shortest if math.isfinite(self._shortest) else 0.0
        spl = rules.spl(success, shortest, self._travelled)
        return Score(success, spl, shortest, self._travelled, self._seen)

    def floor(self) -> Grid:
        rows, (x, _, z) = self._link.ask("floor", MAP_RESOLUTION)
        return Grid(np.array(rows)[::-1], (x, -z - len(rows) * MAP_RESOLUTION), MAP_RESOLUTION)

    def goal_points(self) -> Array:
        return np.array(self._goals.positions) @ HABITAT_FROM_WORLD


def _base(eye: Array) -> Pose:
    return Pose.from_matrix(eye @ transform((0, 0, 0), BODY_FROM_OPTICAL.T))
