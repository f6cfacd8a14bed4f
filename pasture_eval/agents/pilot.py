"""Follows the planner with PASTURE's discrete actions, in place of the controller's velocities."""

import numpy as np

from cow_nav.control.controller import point_of_contact
from cow_nav.control.planner import FreeSpace
from cow_nav.geometry import Pose, wrap_angle
from cow_nav.mapping.grid import Grid
from cow_nav.messages import Progress
from cow_nav.settings import Settings
from pasture_eval.interface import STEP_LENGTH, TURN_ANGLE, Action, Task

# Whole steps end about this near to any point; in a tight spot, twice as far.
ARRIVAL_DISTANCE = 0.16
TURN_COST = 0.14  # metres; more would make it drive wide of the path to save a turn
_TURNS = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6])


def settings_for(task: Task) -> Settings:
    """The task's robot, with one step for one second."""
    return Settings(
        radius=task.radius,
        height=task.height,
        camera_height=task.camera_height,
        step_height=0.03,
        time_limit=task.max_steps - 1,
    )


class Pilot:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._stepped_from: Pose | None = None
        self._reached: Pose | None = None

    def bump(self, pose: Pose) -> Progress | None:
        """Call once a step: says where the last step was stopped short, if it was."""
        before, self._stepped_from = self._stepped_from, None
        if before is None or pose.distance_to(before.xy) > STEP_LENGTH * 0.7:
            return None
        return Progress(goal=None, state="held", bump=point_of_contact(pose, self._radius))

    def steer(self, occupancy: Grid, pose: Pose, goal: Pose) -> Action | Progress:
        """The next action, or word that the robot has arrived or is blocked."""
        if self._reached != goal and pose.distance_to(goal.xy) > ARRIVAL_DISTANCE:
            turns = self._best_heading(FreeSpace(occupancy, self._radius), pose, goal)
            if turns == 0:
                self._stepped_from = pose
                return Action.FORWARD
            if turns is not None:
                return _turn(turns)
            if pose.distance_to(goal.xy) > 2 * ARRIVAL_DISTANCE:
                return Progress(goal=goal, state="blocked")
        self._reached = goal
        return turn_to_face(wrap_angle(goal.yaw - pose.yaw)) or Progress(goal=goal, state="arrived")

    @staticmethod
    def _best_heading(space: FreeSpace, pose: Pose, goal: Pose) -> int | None:
        """How many left turns lead to the step that brings the goal nearest, if any does."""
        to_go = space.cost_to(goal.xy, robot=pose.xy)
        headings = pose.yaw + _TURNS * TURN_ANGLE
        ends = pose.xy + STEP_LENGTH * np.c_[np.cos(headings), np.sin(headings)]
        left = to_go.at(ends, np.inf)
        costs = np.where(left < to_go.at(pose.xy, np.inf) - 0.04, left, np.inf)
        costs = costs + TURN_COST * np.sqrt(np.abs(_TURNS))
        for index in np.argsort(costs, kind="stable"):
            if np.isfinite(costs[index]) and space.allows_line(pose.xy, ends[index]):
                return int(_TURNS[index])
        return None


def turn_to_face(bearing: float) -> Action | None:
    """The turn that brings a bearing nearer to straight ahead, if one does."""
    return _turn(bearing) if abs(bearing) > 0.6 * TURN_ANGLE else None


def _turn(towards: float) -> Action:
    return Action.LEFT if towards > 0 else Action.RIGHT
