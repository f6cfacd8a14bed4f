"""The camera, drivers and flaws that the simulator has when it stands in for a robot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from transforms3d.euler import euler2mat

from cow_nav.geometry import Array, Intrinsics, Pose, camera_mount, transform, wrap_angle
from cow_nav.settings import Settings


@dataclass(frozen=True)
class StandIn:
    width: int = 640
    height: int = 480
    fov_degrees: float = 80.0  # across the image's width
    rate: float = 8.0
    camera_height: float = 0.87
    camera_pitch: float = 0.24
    camera_forward: float = 0.0
    camera_roll: float = 0.0
    compressed: bool = False
    reliable: bool = True
    stamped: bool = False
    least_range: float = 0.0
    noise: float = 0.0  # depth's deviation at 1 m; it grows with the square of the range
    drift: float = 0.0  # odometry's error, as a share of the motion
    dropped_frames: float = 0.0

    @cached_property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.from_fov(self.width, self.height, math.radians(self.fov_degrees))

    @cached_property
    def mount(self) -> Array:
        upright = camera_mount(self.camera_height, self.camera_pitch, self.camera_forward)
        return upright @ transform((0, 0, 0), euler2mat(0, 0, self.camera_roll))

    def measure(self, depth: Array, rng: np.random.Generator) -> Array:
        if self.noise:
            depth = depth + self.noise * depth**2 * rng.standard_normal(depth.shape, np.float32)
        return np.where(depth < self.least_range, np.float32(0), depth)


_FLAWS = StandIn(noise=0.003, drift=0.005, dropped_frames=0.05, rate=10.0)

STAND_INS = {
    "turtlebot4": replace(
        _FLAWS,
        height=360,
        fov_degrees=69.0,
        camera_height=0.244,
        camera_pitch=0.0,
        camera_forward=-0.06,
        compressed=True,
        reliable=False,
        stamped=True,
        least_range=0.7,
    ),
    "turtlebot3": replace(
        _FLAWS, fov_degrees=55.0, camera_height=0.2, camera_pitch=0.0, stamped=True, least_range=0.2
    ),
    "stretch": replace(
        _FLAWS,
        height=360,
        fov_degrees=69.0,
        camera_height=1.3,
        camera_pitch=0.5,
        camera_roll=math.pi / 2,
        least_range=0.28,
    ),
}


def load_stand_in(robot: str, settings: Settings) -> StandIn:
    """For a shipped robot or else a plain one, with the mount that `settings` states, if any."""
    stand_in = STAND_INS.get(robot, StandIn())
    if settings.camera_height is None:
        return stand_in
    return replace(
        stand_in,
        camera_height=settings.camera_height,
        camera_pitch=settings.camera_pitch,
        camera_forward=settings.camera_forward,
        camera_roll=0.0,
    )


class Odometer:
    """Counts the true motion from the origin, a little too far and a little to the left."""

    def __init__(self, start: Pose, drift: float) -> None:
        self._true, self._drift = start, drift
        self.pose = Pose(0.0, 0.0)

    def follow(self, true: Pose) -> None:
        step = Pose.from_matrix(np.linalg.solve(self._true.matrix, true.matrix))
        turn = wrap_angle(step.yaw) * (1 + self._drift) + self._drift * step.x
        counted = Pose(step.x * (1 + self._drift), step.y, turn)
        self._true, self.pose = true, Pose.from_matrix(self.pose.matrix @ counted.matrix)

    def in_world(self, position: Sequence[float]) -> Array:
        """Where a position in odometry truly is, if it was measured about now."""
        return (self._true.matrix @ np.linalg.solve(self.pose.matrix, (*position, 1.0)))[:3]
