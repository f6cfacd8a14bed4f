"""Notices that the robot is pushing against something that depth did not show."""

import math

from cow_nav.geometry import Pose

SLOWEST = 0.04
RESPONSE_TIME = 0.3  # a base may take this long to set off
WINDOW = 0.4
LEAST_MOTION = 0.005


class Stall:
    """Goes by when each pose was measured, so that late odometry is not taken for a stall."""

    def __init__(self) -> None:
        self._driving_since = math.inf
        self._origin: tuple[Pose, float] | None = None

    def check(self, now: float, speed: float, pose: Pose, measured_at: float) -> bool:
        self._driving_since = min(self._driving_since, now) if speed > SLOWEST else math.inf
        if measured_at < self._driving_since + RESPONSE_TIME:
            self._origin = None
            return False
        start, then = self._origin = self._origin or (pose, measured_at)
        if measured_at - then < WINDOW:
            return False
        self._origin = pose, measured_at
        return pose.distance_to(start.xy) < LEAST_MOTION
