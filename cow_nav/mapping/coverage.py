"""What the detector has looked at: for choosing where to go, and which frames to skip."""

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame
from cow_nav.mapping.grid import Grid

# Values of a coverage grid; they add up.
UP_CLOSE, FLOOR_SEEN = 64, 32

RESOLUTION = 0.1
CLOSE_RANGE = 2.1  # small things are mostly missed from further away
FLOOR_RANGE = 3.0
FLOOR_HEIGHT = 0.05

VOXEL = 0.25
LAYERS = 9  # up to 2.25 m
NOVELTY_RANGE = 6.0
SHARPEST_RANGE = 1.4  # coming nearer than this shows nothing more
CLOSER_BY = 0.62


class Coverage:
    def __init__(self, start: Array) -> None:
        self.grid = Grid.around(start, RESOLUTION, np.array(0, np.int8))
        self._nearest = Grid.around(start, VOXEL, np.full(LAYERS, np.inf, np.float32))

    def novelty(self, frame: Frame) -> float:
        """The share of the view that was never examined, or only from much further away."""
        voxels, ranges, floor = self._voxels(frame)
        new = np.maximum(ranges, SHARPEST_RANGE) < CLOSER_BY * self._nearest.cells[voxels]
        return float(np.where(floor, 0.5 * new, new).sum() / frame.sampled_depth[::2, ::2].size)

    def add(self, frame: Frame) -> None:
        """Record a frame that the detector has examined."""
        voxels, ranges, _ = self._voxels(frame)
        np.minimum.at(self._nearest.cells, voxels, ranges)
        self.grid = self.grid.grown(frame.position, FLOOR_RANGE + RESOLUTION, 0)
        offsets = (frame.points - frame.position)[frame.sampled_depth > 0]
        ranges = np.hypot(offsets[:, 0], offsets[:, 1])
        points = offsets + frame.position
        floor = points[(np.abs(points[:, 2]) < FLOOR_HEIGHT) & (ranges < FLOOR_RANGE)]
        self.grid.cells[self.grid.index(floor)] |= FLOOR_SEEN
        self.grid.cells[self._fan(frame, offsets, ranges)] |= UP_CLOSE

    def _voxels(self, frame: Frame) -> tuple[tuple[Array, Array, Array], Array, Array]:
        self._nearest = self._nearest.grown(frame.position, NOVELTY_RANGE + VOXEL, np.inf)
        points = frame.points[::2, ::2][frame.sampled_depth[::2, ::2] > 0]
        ranges = np.linalg.norm(points - frame.position, axis=1).astype(np.float32)
        kept = (ranges < NOVELTY_RANGE) & (points[:, 2] < LAYERS * VOXEL)
        points = points[kept]
        layers = (points[:, 2] / VOXEL).astype(np.intp).clip(0, LAYERS - 1)
        return (*self._nearest.index(points), layers), ranges[kept], points[:, 2] < FLOOR_HEIGHT

    def _fan(self, frame: Frame, offsets: Array, ranges: Array) -> Array:
        """The cells in view within close range, as far as depth reaches in each direction."""
        bins = 120
        bearings = np.arctan2(offsets[:, 1], offsets[:, 0])
        reach: Array = np.zeros(bins)
        np.maximum.at(reach, (bearings / (2 * np.pi) % 1 * bins).astype(np.intp) % bins, ranges)
        reach = np.where(reach > 0, np.minimum(reach + RESOLUTION, CLOSE_RANGE), 0)
        angles = (np.arange(bins) + 0.5) * 2 * np.pi / bins
        outline = frame.position[:2] + reach[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        mask = np.zeros(self.grid.cells.shape, np.uint8)
        cv2.fillPoly(mask, [np.column_stack(self.grid.index(outline)[::-1]).astype(np.int32)], 1)
        return mask.astype(bool) & ~self.grid.disc(frame.position, frame.blind_radius / 2)
