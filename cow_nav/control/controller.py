"""Drives to one goal at a time, never faster than perception can follow."""

import math

import numpy as np

from cow_nav.control.follower import Follower, Velocity, rest_of
from cow_nav.control.planner import FreeSpace, plan_path
from cow_nav.geometry import Array, Pose, wrap_angle
from cow_nav.mapping.grid import FREE, TALL, Grid
from cow_nav.messages import XY, Candidates, Progress
from cow_nav.settings import Settings

ARRIVAL_DISTANCE = 0.1
ARRIVAL_ANGLE = 0.08
REPLAN_PERIOD = 1.0
LONGEST_TICK = 0.2
INTRUSION_CELLS = 8  # what newly blocks this much of the path ahead gets a hard stop

# How far the robot may get beyond the last frame that perception has dealt with.
LEAD_DISTANCE = 1.0
LEAD_VIEW_SHARE = 0.8

PATIENCE, NEW_GROUND = 12.0, 0.3  # seconds of driving without getting this far from its own trail


class Controller:
    def __init__(self, settings: Settings) -> None:
        self._radius, self._follower = settings.radius, Follower(settings)
        self._space: FreeSpace | None = None
        self._last_tick = -math.inf
        self._bump: XY | None = None
        self.velocity = Velocity()
        self._start(None)

    def step(
        self, goal: Pose, pose: Pose, occupancy: Grid, perception: Candidates, now: float
    ) -> Progress:
        """Update `velocity` for this tick, and say how it is going."""
        seconds, self._last_tick = min(max(now - self._last_tick, 0), LONGEST_TICK), now
        if goal != self._goal:
            self._start(goal)
        if self._space is None or self._space.occupancy is not occupancy:
            self._space = FreeSpace(occupancy, self._radius)
        pace = _pace(pose, perception)
        self._idle_for += seconds * pace
        intruded = self.path is not None and not self._space.allows(
            rest_of(self.path, pose)[:INTRUSION_CELLS]
        )
        wanted = self._steer(goal, pose, self._space, now)
        paced = Velocity(wanted.speed * pace, wanted.turn_rate * pace) if wanted else Velocity()
        self.velocity = self._follower.ramp(self.velocity, paced, seconds)
        if intruded or not self._follower.can_stop(pose, self.velocity, self._space):
            self.velocity = Velocity(0.0, self.velocity.turn_rate)  # something has stepped in
        if wanted is None and self.velocity == Velocity():
            return Progress(goal=goal, state="blocked")
        arrived = self._in_place and wanted == self.velocity == Velocity()
        return Progress(goal=goal, state="arrived" if arrived else "driving")

    def halt(self) -> bool:
        """Stop at once, and say whether the robot was moving."""
        before, self.velocity = self.velocity, Velocity()
        return before != self.velocity

    def bumped(self, pose: Pose) -> Progress:
        """Stop against something that depth did not show, and wait for the map to hold it."""
        self.halt()
        self._bump = point_of_contact(pose, self._radius)
        return Progress(goal=self._goal, state="held", reason="bumped", bump=self._bump)

    def _start(self, goal: Pose | None) -> None:
        self._goal = goal
        self.path: Array | None = None
        self._planned_at = -math.inf
        self._in_place = False
        self._visited: list[Array] = []
        self._idle_for = 0.0

    def _steer(self, goal: Pose, pose: Pose, space: FreeSpace, now: float) -> Velocity | None:
        """None if the goal cannot be reached."""
        self._in_place |= pose.distance_to(goal.xy) < ARRIVAL_DISTANCE
        if self._in_place:
            error = wrap_angle(goal.yaw - pose.yaw)
            return self._follower.turn(error) if abs(error) > ARRIVAL_ANGLE else Velocity()
        if self._bump and space.occupancy.at(np.array(self._bump), TALL) == FREE:
            return Velocity()
        cut_off = self.path is not None and not space.allows(self.path)
        if cut_off or now - self._planned_at > REPLAN_PERIOD:
            self.path, self._planned_at = plan_path(space, pose.xy, goal.xy), now
        # Stuck, or swinging between two ways round: either way it gets nowhere new.
        if all(pose.distance_to(place) > NEW_GROUND for place in self._visited):
            self._visited.append(pose.xy)
            self._idle_for = 0.0
        if self.path is None or self._idle_for > PATIENCE:
            return None
        return self._follower.pursue(self.path, pose, self.velocity, space)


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
