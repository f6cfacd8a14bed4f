"""What the detector has looked at: for choosing where to go, and which frames to skip."""

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame
from cow_nav.mapping.grid import Grid

# Values of a coverage grid; they add up.
UP_CLOSE, FLOOR_SEEN = 64, 32

RESOLUTION = 0.1
CLOSE_RANGE = 2.4  # small things are mostly missed from further away
FLOOR_RANGE = 3.0
FLOOR_HEIGHT = 0.05
THING_HEIGHT = 0.15  # floor counts as seen only if something this tall would have shown whole on it

VOXEL = 0.25
LAYERS = 9  # up to 2.25 m
SIDES, OTHER_SIDES = 6, 0.35  # a look from another side counts for this much
NOVELTY_RANGE = 6.0
SHARPEST_RANGE = 1.6  # coming nearer than this shows nothing more
RIM, RIM_SHARPNESS = 0.08, 0.3  # what lies in this share of each side of the image is cut off
# What a voxel is worth beside one of furniture, by layer: things lie on surfaces, not on walls.
LAYER_WORTH = np.array([0.3, 1, 1, 1, 1, 0.6, 0.3, 0.15, 0.05], np.float32)
WALL_LAYER, WALL_WORTH = 6, 0.25  # a column that reaches this layer is mostly a wall


class Coverage:
    def __init__(self, start: Array) -> None:
        self.grid = Grid.around(start, RESOLUTION, np.array(0, np.int8))
        self._looks = Grid.around(start, VOXEL, np.zeros((LAYERS, SIDES), np.float32))

    def novelty(self, frame: Frame) -> float:
        """Square metres of furniture that the frame is worth. Each look at a place adds less."""
        (rows, columns, layers, sides), sharpness = self._voxels(frame)
        tall = np.asarray(self._looks.cells[:, :, WALL_LAYER:].any((2, 3)))
        tall[rows[layers >= WALL_LAYER], columns[layers >= WALL_LAYER]] = True
        worth = LAYER_WORTH[layers] * np.where(tall[rows, columns], WALL_WORTH, 1)
        looks = self._looks.cells[rows, columns, layers]
        own = looks[np.arange(len(looks)), sides]
        unseen = np.exp(-own - np.minimum(1, OTHER_SIDES * (looks.sum(1) - own)))
        return float((worth * sharpness * unseen).sum() * VOXEL**2)

    def add(self, frame: Frame) -> None:
        """Record a frame that the detector has examined."""
        voxels, sharpness = self._voxels(frame)
        self._looks.cells[voxels] += sharpness
        self.grid = self.grid.grown(frame.position, FLOOR_RANGE + RESOLUTION, 0)
        offsets = (frame.points - frame.position)[frame.sampled_depth > 0]
        ranges = np.hypot(offsets[:, 0], offsets[:, 1])
        points = offsets + frame.position
        floor = points[(np.abs(points[:, 2]) < FLOOR_HEIGHT) & (ranges < FLOOR_RANGE)]
        depth, measured = frame.look_at(floor + np.array([0, 0, THING_HEIGHT]))
        self.grid.cells[self.grid.index(floor[measured > depth])] |= FLOOR_SEEN
        self.grid.cells[self._fan(frame, offsets, ranges)] |= UP_CLOSE

    def _voxels(self, frame: Frame) -> tuple[tuple[Array, ...], Array]:
        """Each voxel in view, once, with the side that shows, and how well it shows, up to 1."""
        self._looks = self._looks.grown(frame.position, NOVELTY_RANGE + VOXEL, 0)
        depth, points = frame.sampled_depth[::2, ::2], frame.points[::2, ::2]
        ranges = np.linalg.norm(points - frame.position, axis=2)
        sharpness = np.square(SHARPEST_RANGE / np.maximum(ranges, SHARPEST_RANGE))
        sharpness[:, np.abs(np.linspace(-0.5, 0.5, depth.shape[1])) > 0.5 - RIM] *= RIM_SHARPNESS
        kept = (depth > 0) & (ranges < NOVELTY_RANGE) & (points[..., 2] < LAYERS * VOXEL)
        points, shape = points[kept], self._looks.cells.shape
        # The floor has the first layer to itself, so that a thing on it counts as furniture.
        layers = np.ceil((points[:, 2] - FLOOR_HEIGHT) / VOXEL).astype(np.intp).clip(0, LAYERS - 1)
        flat = np.ravel_multi_index((*self._looks.index(points), layers), shape[:3])
        voxels, first = np.unique(flat, return_index=True)
        sides = _sectors(points[first] - frame.position, SIDES)
        return (*np.unravel_index(voxels, shape[:3]), sides), sharpness[kept][first]

    def _fan(self, frame: Frame, offsets: Array, ranges: Array) -> Array:
        """The cells in view within close range, as far as depth reaches in each direction."""
        bins = 120
        reach: Array = np.zeros(bins)
        np.maximum.at(reach, _sectors(offsets, bins), ranges)
        reach = np.where(reach > 0, np.minimum(reach + RESOLUTION, CLOSE_RANGE), 0)
        angles = (np.arange(bins) + 0.5) * 2 * np.pi / bins
        outline = frame.position[:2] + reach[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        mask = np.zeros(self.grid.cells.shape, np.uint8)
        cv2.fillPoly(mask, [np.column_stack(self.grid.index(outline)[::-1]).astype(np.int32)], 1)
        return mask.astype(bool) & ~self.grid.disc(frame.position, frame.blind_radius / 2)


def _sectors(offsets: Array, count: int) -> Array:
    bearings = np.arctan2(offsets[:, 1], offsets[:, 0])
    return np.floor(bearings / (2 * np.pi) * count).astype(np.intp) % count
