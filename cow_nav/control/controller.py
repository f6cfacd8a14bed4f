"""Drives to one goal at a time, and only while it is safe to."""

import math
from dataclasses import dataclass

import numpy as np

from cow_nav.control.follower import Follower, Velocity
from cow_nav.control.planner import FreeSpace, Routes
from cow_nav.geometry import Array, Pose, wrap_angle
from cow_nav.mapping.grid import Grid
from cow_nav.messages import XY, Candidates, Progress
from cow_nav.settings import Settings

ARRIVAL_DISTANCE = 0.1
ARRIVAL_ANGLE = 0.08
REPLAN_PERIOD = 1.0
LONGEST_TICK = 0.2

# How far the robot may get beyond the last frame that perception has dealt with.
LEAD_DISTANCE = 1.0
LEAD_VIEW_SHARE = 0.8

STALL_DISTANCE = 0.15  # commanded while the robot moved less than a fifth of it
PATIENCE = 10.0  # seconds of driving without getting nearer


@dataclass(frozen=True)
class Inputs:
    """The newest of each input, with the time at which it was captured."""

    pose: Pose
    pose_stamp: float
    occupancy: Grid
    map_stamp: float
    perception: Candidates


class Controller:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._follower = settings, Follower(settings)
        self._space: FreeSpace | None = None
        self._last_tick = -math.inf
        self.velocity = Velocity()
        self.set_goal(None)

    def set_goal(self, goal: Pose | None) -> None:
        self.goal = goal
        self.path: Array | None = None
        self._planned_at = -math.inf
        self._in_place = self._gave_up = False
        self._least_left, self._idle_for = math.inf, 0.0
        self._stall_origin: Pose | None = None
        self._commanded = 0.0

    def step(self, inputs: Inputs, now: float) -> Progress:
        """Update `velocity` for this tick, and say how it is going."""
        seconds, self._last_tick = min(max(now - self._last_tick, 0), LONGEST_TICK), now
        if self.goal is None:
            return self._halt(Progress(goal=None, state="idle"))
        if stale := self._stale_input(inputs, now):
            return self._halt(Progress(goal=self.goal, state="held", reason=f"stale {stale}"))
        if bump := self._bump(inputs.pose, seconds):
            self._planned_at = -math.inf
            return self._halt(Progress(goal=self.goal, state="held", reason="stalled", bump=bump))
        pace = _pace(inputs.pose, inputs.perception)
        self._idle_for += seconds * pace
        wanted = self._steer(self.goal, inputs, now)
        paced = Velocity(wanted.speed * pace, wanted.turn_rate * pace) if wanted else Velocity()
        self.velocity = self._follower.ramp(self.velocity, paced, seconds)
        if wanted is None:
            return Progress(goal=self.goal, state="blocked")
        if self._in_place and wanted == self.velocity == Velocity():
            return Progress(goal=self.goal, state="arrived")
        return Progress(goal=self.goal, state="driving")

    def _halt(self, progress: Progress) -> Progress:
        self.velocity = Velocity()
        return progress

    def _stale_input(self, inputs: Inputs, now: float) -> str | None:
        stamps = {"odometry": inputs.pose_stamp, "depth": inputs.map_stamp}
        oldest = self._settings.max_input_age
        return next((name for name, stamp in stamps.items() if abs(now - stamp) > oldest), None)

    def _steer(self, goal: Pose, inputs: Inputs, now: float) -> Velocity | None:
        pose = inputs.pose
        self._in_place |= pose.distance_to(goal.xy) < ARRIVAL_DISTANCE
        if self._in_place:
            error = wrap_angle(goal.yaw - pose.yaw)
            return self._follower.turn(error) if abs(error) > ARRIVAL_ANGLE else Velocity()
        if self._space is None or self._space.occupancy is not inputs.occupancy:
            self._space = FreeSpace(inputs.occupancy, self._settings.radius)
        cut_off = self.path is not None and not self._space.allows(self.path)
        if cut_off or now - self._planned_at > REPLAN_PERIOD:
            self._replan(self._space, pose, goal)
            self._planned_at = now
        self._gave_up |= self._idle_for > PATIENCE
        if self.path is None or self._gave_up:
            return None
        return self._follower.pursue(self.path, pose, self.velocity, self._space)

    def _replan(self, space: FreeSpace, pose: Pose, goal: Pose) -> None:
        self.path = Routes(space, pose.xy, until=goal.xy).path_to(goal.xy)
        if self.path is not None:
            left = float(np.linalg.norm(np.diff(self.path, axis=0), axis=1).sum())
            detour = left > self._least_left + 1.0 and self._idle_for < PATIENCE / 3
            if left < self._least_left - 0.1:
                self._least_left, self._idle_for = left, 0.0
            elif detour:
                self._least_left = left

    def _bump(self, pose: Pose, seconds: float) -> XY | None:
        """Where the robot is pushing against something that depth did not show, if it is."""
        self._stall_origin = origin = self._stall_origin or pose
        self._commanded += self.velocity.speed * seconds
        if self._commanded < STALL_DISTANCE:
            return None
        self._stall_origin, self._commanded = None, 0.0
        if pose.distance_to(origin.xy) > STALL_DISTANCE / 5:
            return None
        return point_of_contact(pose, self._settings.radius)


def point_of_contact(pose: Pose, radius: float) -> XY:
    """Where to mark an obstacle that stopped the robot: just beyond its front."""
    ahead = pose.moved(radius + 0.1, 0.0)
    return ahead.x, ahead.y


def _pace(pose: Pose, perception: Candidates) -> float:
    """From 1 down to 0 as the robot nears the edge of what perception has dealt with."""
    turned = abs(wrap_angle(pose.yaw - perception.viewpoint.yaw))
    lead = max(
        pose.distance_to(perception.viewpoint.xy) / LEAD_DISTANCE,
        turned / (LEAD_VIEW_SHARE * perception.field_of_view),
    )
    return float(np.clip(2.5 * (1 - lead), 0, 1))
