"""Poses, cameras and frames.

Metres, radians and seconds throughout. The world is the `odom` frame of REP 103: z up, with the
floor at z = 0. A camera's optical frame has x right, y down and z forward.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from transforms3d.euler import euler2mat

Array = NDArray[Any]

LEAST_RANGE = 0.8  # no common depth camera is blind further out than this

BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def wrap_angle(angle: Any) -> Any:
    """The same direction, or directions, in [-pi, pi)."""
    return (angle + math.pi) % math.tau - math.pi


def transform(translation: ArrayLike, rotation: ArrayLike) -> Array:
    """A 4x4 rigid transform."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation
    matrix[:3, 3] = translation
    return matrix


def camera_mount(height: float, pitch: float = 0.0, forward: float = 0.0) -> Array:
    """Base from optical frame, for a camera that faces ahead. Positive pitch looks down."""
    return transform((forward, 0.0, height), euler2mat(0.0, pitch, 0.0) @ BODY_FROM_OPTICAL)


@dataclass(frozen=True)
class Pose:
    """Where the base stands on the floor, and which way it faces."""

    x: float
    y: float
    yaw: float = 0.0

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Pose":
        return cls(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))

    @property
    def matrix(self) -> Array:
        return transform((self.x, self.y, 0.0), euler2mat(0.0, 0.0, self.yaw))

    @property
    def xy(self) -> Array:
        return np.array([self.x, self.y])

    def distance_to(self, point: Any) -> float:
        """Horizontal distance to an (x, y) or (x, y, z) point."""
        return math.hypot(point[0] - self.x, point[1] - self.y)

    def bearing_to(self, point: Any) -> float:
        """How far to turn left to face a point."""
        return float(wrap_angle(math.atan2(point[1] - self.y, point[0] - self.x) - self.yaw))

    def moved(self, distance: float, turn: float) -> "Pose":
        """The pose after driving an arc of this length through this angle."""
        chord = distance * float(np.sinc(turn / math.tau))
        heading = self.yaw + turn / 2
        return Pose(
            self.x + chord * math.cos(heading),
            self.y + chord * math.sin(heading),
            wrap_angle(self.yaw + turn),
        )


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera. Pixel centres lie on whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov: float) -> "Intrinsics":
        focal = width / 2 / math.tan(horizontal_fov / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


@dataclass(frozen=True, eq=False)
class Frame:
    """One RGB-D capture, with the camera's pose at the moment of capture."""

    stamp: float
    color: Array  # (height, width, 3) uint8 RGB
    depth: Array  # (height, width) float32 along the optical axis, 0 where unknown
    intrinsics: Intrinsics
    camera_pose: Array  # 4x4, world from optical frame

    @property
    def position(self) -> Array:
        return self.camera_pose[:3, 3]

    @property
    def heading(self) -> float:
        """The direction of the optical axis, seen from above."""
        return math.atan2(self.camera_pose[1, 2], self.camera_pose[0, 2])

    @cached_property
    def _edge_rays(self) -> Array:
        """World directions through the middles of the image's four edges."""
        camera = self.intrinsics
        x = (np.array([0, camera.width - 1]) - camera.cx) / camera.fx
        y = (np.array([0, camera.height - 1]) - camera.cy) / camera.fy
        rays = np.array([[x[0], 0, 1], [x[1], 0, 1], [0, y[0], 1], [0, y[1], 1]])
        return rays @ self.camera_pose[:3, :3].T

    @property
    def field_of_view(self) -> float:
        """The angle that the view spans, seen from above."""
        rays = self._edge_rays
        return float(np.ptp(wrap_angle(np.arctan2(rays[:, 1], rays[:, 0]) - self.heading)))

    @cached_property
    def blind_radius(self) -> float:
        """How far from the camera the visible floor begins, by its view and its least range."""
        rays = self._edge_rays
        descent = (-rays[:, 2] / np.hypot(rays[:, 0], rays[:, 1])).max()
        least_range = self.sampled_depth.min(initial=LEAST_RANGE, where=self.sampled_depth > 0)
        return float(
            max(self.position[2] / max(descent, 1e-3), least_range / math.hypot(1, descent))
        )

    @property
    def stride(self) -> int:
        """The pixel step of `points`: about 160 samples across, whatever the resolution."""
        return max(1, round(max(self.depth.shape) / 160))

    @cached_property
    def sampled_depth(self) -> Array:
        return np.ascontiguousarray(self.depth[:: self.stride, :: self.stride])

    @cached_property
    def points(self) -> Array:
        """World points (rows, columns, 3) of `sampled_depth`; meaningless where that is 0."""
        height, width = self.depth.shape
        return self.unproject(*np.ogrid[0 : height : self.stride, 0 : width : self.stride])

    def unproject(self, rows: Array, columns: Array) -> Array:
        """The world points that these pixels measured."""
        camera, depth = self.intrinsics, self.depth[rows, columns]
        right = ((columns - camera.cx) / camera.fx).astype(np.float32)
        down = ((rows - camera.cy) / camera.fy).astype(np.float32)
        axes = self.camera_pose[:3].astype(np.float32)
        return np.stack([(x * right + y * down + z) * depth + at for x, y, z, at in axes], -1)

    def project(self, points: Array) -> tuple[Array, Array, Array]:
        """Column, row and depth of world points (n, 3). Depth is negative behind the camera."""
        x, y, z = ((points - self.position) @ self.camera_pose[:3, :3]).T
        ahead = np.maximum(z, 1e-6)
        camera = self.intrinsics
        return x / ahead * camera.fx + camera.cx, y / ahead * camera.fy + camera.cy, z

    def look_at(self, points: Array, spread: int = 0) -> tuple[Array, Array]:
        """For world points (n, 3): their own depth, and the depth measured at their pixel.

        The measurement is the least of that pixel's and those `spread` pixels to each side. It is
        0 outside the image and where it is unknown.
        """
        columns, rows, depth = self.project(points)
        height, width = self.depth.shape
        inside = (depth > 0) & (columns >= spread) & (columns <= width - 1 - spread)
        inside &= (rows >= spread) & (rows <= height - 1 - spread)
        pixel = (np.rint(rows[inside]) * width + np.rint(columns[inside])).astype(np.intp)
        steps = np.unique([-spread, 0, spread])
        neighbours = (steps[:, None] * width + steps).reshape(-1, 1)
        measured = np.zeros(len(points), np.float32)
        measured[inside] = self.depth.ravel()[pixel + neighbours].min(0)
        return depth, measured
