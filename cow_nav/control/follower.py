"""Smooth velocities along a path."""

import math
from dataclasses import dataclass

import numpy as np

from cow_nav.control.planner import PLANNING_MARGIN, SAFE_MARGIN, FreeSpace
from cow_nav.geometry import Array, Pose
from cow_nav.settings import Settings

LOOKAHEAD = 0.7
TURN_FIRST = 0.7  # further off course than this, the way ahead may be out of view
STEERING_GAIN = 2.5
REACTION_TIME = 0.15
SPARE_TIME = 0.3  # slowing this early leaves hard stops for surprises


@dataclass(frozen=True)
class Velocity:
    speed: float = 0.0
    turn_rate: float = 0.0


def rest_of(path: Array, pose: Pose) -> Array:
    return path[np.linalg.norm(path - pose.xy, axis=1).argmin() :]


class Follower:
    def __init__(self, settings: Settings) -> None:
        self._limits = settings

    def turn(self, angle: float) -> Velocity:
        """Turn on the spot, slowing in time to stop at `angle`."""
        braking = math.sqrt(self._limits.max_turn_acceleration * abs(angle))
        rate = min(self._limits.max_turn_rate, braking, STEERING_GAIN * abs(angle))
        return Velocity(0.0, math.copysign(rate, angle))

    def pursue(self, path: Array, pose: Pose, now: Velocity, space: FreeSpace) -> Velocity:
        """Head for the furthest point of the path in plain sight, as fast as is safe."""
        bearing = pose.bearing_to(self._aim(rest_of(path, pose), pose, space))
        turn_rate = self.turn(bearing).turn_rate
        to_stop = math.sqrt(self._limits.max_acceleration * pose.distance_to(path[-1]))
        fastest = min(self._limits.max_speed, to_stop) * max(0, 1 - (bearing / TURN_FIRST) ** 2)
        rates = (turn_rate, now.turn_rate)
        for speed in (fastest, fastest / 2, fastest / 4):
            # It may go on as it does now, turn as asked, or anything between.
            if all(self.can_stop(pose, Velocity(speed, r), space, SPARE_TIME) for r in rates):
                return Velocity(speed, turn_rate)
        return Velocity(0.0, turn_rate)

    def ramp(self, now: Velocity, wanted: Velocity, seconds: float) -> Velocity:
        """As near to `wanted` as the acceleration limits allow."""
        linear = self._limits.max_acceleration * seconds
        angular = self._limits.max_turn_acceleration * seconds
        return Velocity(
            min(max(wanted.speed, now.speed - linear), now.speed + linear),
            min(max(wanted.turn_rate, now.turn_rate - angular), now.turn_rate + angular),
        )

    def can_stop(self, pose: Pose, velocity: Velocity, space: FreeSpace, spare: float = 0) -> bool:
        """Whether the robot could hold this velocity for a moment and still brake in time."""
        speed, turn_rate = velocity.speed, velocity.turn_rate
        horizon = REACTION_TIME + spare + speed / (2 * self._limits.max_acceleration)
        times = np.linspace(0, horizon, 6)
        return space.allows(np.array([pose.moved(speed * t, turn_rate * t).xy for t in times]))

    @staticmethod
    def _aim(ahead: Array, pose: Pose, space: FreeSpace) -> Array:
        within = ahead[: round(LOOKAHEAD / space.room.resolution)]
        # A short cut may pass no closer to things than the path itself does.
        margin = max(SAFE_MARGIN, min(space.room_at(within).min(), 2 * PLANNING_MARGIN) - 0.02)
        for point in within[:1:-2]:
            if space.allows_line(pose.xy, point, margin):
                return point
        return within[min(2, len(within) - 1)]
