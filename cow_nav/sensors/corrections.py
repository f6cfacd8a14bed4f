"""What real cameras need before their frames can be used: aligning, turning upright, levelling."""

import math
from dataclasses import replace

import cv2
import numpy as np
from transforms3d.euler import euler2mat

from cow_nav.geometry import Array, Frame, Intrinsics, transform

# The most that a mount is believed to be off; a floor beyond this is something else.
MOST_TILT, MOST_OFFSET = math.radians(4), 0.06
LEAST_FLOOR_SAMPLES = 150
LEAST_FLOOR_SPREAD = 0.12
FLOOR_NOISE = 0.015


def aligned(depth_view: Frame, intrinsics: Intrinsics, camera_pose: Array) -> Array:
    """The depth of one camera, as another would have measured it."""
    # No finer than the source, or the result would be full of holes.
    step = max(2, math.ceil(1.2 * intrinsics.fx / depth_view.intrinsics.fx))
    points = depth_view.unproject(*np.nonzero(depth_view.depth))
    target = replace(depth_view, intrinsics=intrinsics, camera_pose=camera_pose)
    columns, rows, depth = target.project(points)
    inside = (depth > 0) & (columns >= 0) & (columns < intrinsics.width)
    inside &= (rows >= 0) & (rows < intrinsics.height)
    shape = math.ceil(intrinsics.height / step), math.ceil(intrinsics.width / step)
    nearest = np.full(shape[0] * shape[1], np.inf, np.float32)
    cells = (rows[inside] // step * shape[1] + columns[inside] // step).astype(np.intp)
    np.minimum.at(nearest, cells, depth[inside].astype(np.float32))
    nearest[np.isinf(nearest)] = 0
    full = cv2.resize(
        nearest.reshape(shape), None, fx=step, fy=step, interpolation=cv2.INTER_NEAREST
    )
    return np.ascontiguousarray(full[: intrinsics.height, : intrinsics.width])


def upright(frame: Frame) -> Frame:
    """The frame turned by quarters until down is down, as the models expect."""
    right_z, down_z = frame.camera_pose[2, :2]
    for _ in range(round(math.atan2(right_z, -down_z) / (math.pi / 2)) % 4):
        lens = frame.intrinsics
        turned = Intrinsics(
            lens.height, lens.width, lens.fy, lens.fx, lens.cy, lens.width - 1 - lens.cx
        )
        pose = frame.camera_pose @ transform((0, 0, 0), euler2mat(0, 0, math.pi / 2))
        color, depth = (np.ascontiguousarray(np.rot90(i)) for i in (frame.color, frame.depth))
        frame = Frame(frame.stamp, color, depth, turned, pose)
    return frame


def floor_plane(frame: Frame, most_offset: float = MOST_OFFSET) -> Array | None:
    """Slope along x, slope along y and height under the camera of the floor in view, if any is."""
    points = frame.points[::2, ::2][frame.sampled_depth[::2, ::2] > 0]
    offsets = points[:, :2] - frame.position[:2]
    ranges = np.hypot(offsets[:, 0], offsets[:, 1])
    near = (ranges < 3.0) & (np.abs(points[:, 2]) < most_offset + MOST_TILT * ranges)
    design, heights = np.c_[offsets[near], np.ones(near.sum())], points[near, 2]
    if len(heights) < LEAST_FLOOR_SAMPLES:
        return None
    trios = np.random.default_rng(0).integers(len(heights), size=(24, 3))
    planes = (np.linalg.pinv(design[trios]) @ heights[trios, None])[..., 0]
    fits = np.abs(planes @ design.T - heights) < FLOOR_NOISE * np.maximum(1, ranges[near] / 1.5)
    floor = fits[fits.sum(1).argmax()]
    if floor.sum() < max(LEAST_FLOOR_SAMPLES, len(heights) / 2):
        return None
    if np.linalg.eigvalsh(np.cov(design[floor, :2].T))[0] < LEAST_FLOOR_SPREAD**2:
        return None
    return np.linalg.lstsq(design[floor], heights[floor], rcond=None)[0]


class Leveller:
    """Learns from the floor how far the camera's stated tilt and height are off, and undoes it."""

    def __init__(self) -> None:
        self._error = np.zeros(3)  # slope ahead, slope to the left, height
        self._samples = 0

    def __call__(self, frame: Frame) -> Frame:
        cos, sin = math.cos(frame.heading), math.sin(frame.heading)
        to_world = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        plane = floor_plane(frame)
        if plane is not None and np.hypot(*plane[:2]) < MOST_TILT and abs(plane[2]) < MOST_OFFSET:
            self._samples += 1
            # Slowly, so that a rug or a low step is not taken for the floor.
            self._error += (to_world.T @ plane - self._error) / min(self._samples, 20)
        slope_x, slope_y, height = to_world @ self._error
        rotation = euler2mat(-slope_y, slope_x, 0) @ frame.camera_pose[:3, :3]
        return replace(frame, camera_pose=transform(frame.position - (0, 0, height), rotation))
