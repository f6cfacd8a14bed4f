"""Depth and pose in, an occupancy grid out."""

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.mapping.grid import FREE, LOW, TALL, UNKNOWN, Grid
from cow_nav.settings import Settings

RESOLUTION = 0.05
RANGE = 4.0  # depth cameras are too noisy further out
HEADROOM = 0.05
# Height error per metre of depth that a slightly wrong tilt gives, as a share of `step_height`.
TILT_ALLOWANCE = 0.6
ANKLE_HEIGHT, ANKLE_RANGE = 0.15, 2.5
DROP = 0.08
BUMP_RADIUS = 0.06
LARGEST_BLIND_RADIUS = 2.5

# What is known of a cell's floor.
_UNSEEN, _ASSUMED, _MISSING, _SEEN, _BUMPED = range(5)
_FLOOR_VALUES = np.array([UNKNOWN, FREE, LOW, FREE, LOW], np.int8)


class OccupancyMap:
    """A cell is free once its floor was seen and nothing stands on it.

    An occupied cell keeps its lowest and its highest measured point as witnesses. It clears only
    when valid depth sees through both, so a low obstacle outlives leaving the view.
    """

    def __init__(self, settings: Settings, first: Frame) -> None:
        self._settings = settings
        self._start = start = first.position
        self._base = Pose(start[0], start[1], first.heading)
        self._eye_height = start[2]
        self._scan: Array = np.empty((0, 2))
        self._floor = Grid.around(start, RESOLUTION, np.array(_UNSEEN, np.uint8))
        self._witnesses = Grid.around(start, RESOLUTION, np.full((2, 3), np.nan, np.float32))
        self._values = Grid.around(start, RESOLUTION, np.array(UNKNOWN, np.int8))
        self._grow(start)
        # The camera cannot see the floor at its feet, so that is taken on trust.
        self.blind_radius = min(first.blind_radius, LARGEST_BLIND_RADIUS)
        self._floor.cells[self._floor.disc(start, self.blind_radius + 2 * RESOLUTION)] = _ASSUMED

    def update(self, frame: Frame, base: Pose) -> None:
        self._base, self._eye_height = base, frame.position[2]
        self._grow(frame.position)
        self._clear_obstacles(frame)
        self._mark_obstacles(frame, base)
        self._look_at_floor(frame)
        self._raise_floor_state(base.xy, self._settings.radius, _SEEN)
        self._classify(frame.position)

    def mark_bump(self, xy: Array) -> None:
        """Record an obstacle that the robot felt. Depth, which missed it, never clears it."""
        self._grow(xy)
        ahead = (xy - self._base.xy) / max(self._base.distance_to(xy), 1e-6)
        # What cannot be seen is mostly a pane, so it is taken to be as wide as the robot.
        for across in np.linspace(-1, 1, 7) * self._settings.radius:
            self._raise_floor_state(
                xy + across * np.array([-ahead[1], ahead[0]]), BUMP_RADIUS, _BUMPED
            )
        self._classify(xy)

    def set_scan(self, points: Array) -> None:
        """Obstacles (n, 2 or more) from a laser scanner, in place of its last ones."""
        outside_body = np.linalg.norm(points[:, :2] - self._base.xy, axis=1) > self._settings.radius
        self._scan = points[outside_body, :2]

    @property
    def grid(self) -> Grid:
        """A copy of the known part, with a border of unknown cells."""
        column, row, width, height = cv2.boundingRect(
            (self._values.cells != UNKNOWN).view(np.uint8)
        )
        low, high = self._values.centres(
            np.array([row - 2, row + height + 1]), np.array([column - 2, column + width + 1])
        )
        known = self._values.crop(low, high)
        cells = known.cells.copy()
        cells[known.index(self._scan[known.at(self._scan, TALL) < LOW])] = LOW
        if self._settings.search_radius:
            cells[~known.disc(self._start, self._settings.search_radius)] = TALL
        return known.holding(cells)

    def _grow(self, xy: Array) -> None:
        reach = RANGE + 0.25
        self._floor = self._floor.grown(xy, reach, _UNSEEN)
        self._witnesses = self._witnesses.grown(xy, reach, np.nan)
        self._values = self._values.grown(xy, reach, UNKNOWN)

    def _floor_tolerance(self, depth: Array) -> Array:
        return self._settings.step_height * np.maximum(1, TILT_ALLOWANCE * depth)

    def _clear_obstacles(self, frame: Frame) -> None:
        cells = self._witnesses.near(frame.position, RANGE).cells
        occupied = np.nonzero(~np.isnan(cells[..., 0, 2]))
        pairs = cells[occupied]
        points = pairs.reshape(-1, 3)
        # The nearest depth around a pixel counts, or the edges of things would be worn away.
        depth, measured = frame.look_at(points, spread=2)
        behind = measured > depth * 1.03 + 0.05
        # Just above the floor a ray ends too soon after the witness to tell by depth.
        low = (points[:, 2] < ANKLE_HEIGHT) & (depth < ANKLE_RANGE) & (measured > 0)
        behind[low] |= self._shows_only_floor(frame, points[low])
        gone = (behind & (measured > 0) & (depth < RANGE)).reshape(-1, 2)
        pairs = np.where(gone[..., None], pairs[:, ::-1], pairs)
        pairs[gone.all(1)] = np.nan
        cells[occupied] = pairs

    def _shows_only_floor(self, frame: Frame, points: Array) -> Array:
        """For points in view: whether there is nothing but floor at and around their pixels."""
        depth = frame.sampled_depth
        floor = (depth > 0) & (frame.points[..., 2] < self._floor_tolerance(depth))
        floor = cv2.erode(floor.view(np.uint8), np.ones((3, 3), np.uint8))
        columns, rows, ranges = frame.project(points)
        bare = floor[(rows // frame.stride).astype(int), (columns // frame.stride).astype(int)] > 0
        # From far off a small thing is within the tolerance, and passes for floor.
        return bare & (points[:, 2] > self._floor_tolerance(ranges))

    def _mark_obstacles(self, frame: Frame, base: Pose) -> None:
        depth = frame.sampled_depth.ravel()
        points: Array = frame.points.reshape(-1, 3)
        z = points[:, 2]
        in_the_way = (z > self._floor_tolerance(depth)) & (z < self._settings.height + HEADROOM)
        points = points[(depth > 0) & (depth < RANGE) & in_the_way]
        from_base = np.hypot(points[:, 0] - base.x, points[:, 1] - base.y)
        points = points[(from_base > self._settings.radius) & (from_base < RANGE - RESOLUTION)]
        points = points[np.argsort(points[:, 2])]
        rows, columns = self._witnesses.index(points)
        cells = self._witnesses.cells.reshape(-1, 2, 3)
        flat = (rows * self._witnesses.cells.shape[1] + columns).clip(0, len(cells) - 1)
        # Of several writes to one cell the last stays, and an empty cell's NaN loses each test.
        higher = ~(cells[flat, 1, 2] > points[:, 2])
        cells[flat[higher], 1] = points[higher]
        lower = ~(cells[flat, 0, 2] < points[:, 2])
        cells[flat[lower][::-1], 0] = points[lower][::-1]

    def _look_at_floor(self, frame: Frame) -> None:
        # Cells are projected into the image, since far floor gets fewer samples than cells.
        ahead = np.array([np.cos(frame.heading), np.sin(frame.heading)]) * RANGE * 0.4
        floor = self._floor.near(frame.position[:2] + ahead, RANGE * 0.6)
        rows, columns = np.nonzero(floor.cells < _SEEN)
        points = np.column_stack([floor.centres(rows, columns), np.zeros(len(rows))])
        depth, measured = frame.look_at(points)
        height = frame.position[2] * (1 - measured / np.maximum(depth, 1e-6))  # where the ray ended
        valid, tolerance = (measured > 0) & (depth < RANGE), self._floor_tolerance(depth)
        # From a low camera, the foot of a wall is as low as the floor well behind it.
        level = valid & (np.abs(height) < tolerance) & (measured > 0.96 * depth - RESOLUTION)
        missing = valid & (height < -np.maximum(DROP, 2 * tolerance))
        floor.cells[rows[level], columns[level]] = _SEEN
        floor.cells[rows[missing], columns[missing]] = _MISSING

    def _raise_floor_state(self, xy: Array, radius: float, state: int) -> None:
        floor = self._floor.near(xy, radius)
        floor.cells[floor.disc(xy, radius) & (floor.cells < state)] = state

    def _classify(self, xy: Array) -> None:
        top = self._witnesses.near(xy, RANGE).cells[..., 1, 2]
        values = _FLOOR_VALUES[self._floor.near(xy, RANGE).cells]
        values[top > 0] = LOW
        values[top > min(self._eye_height, self._settings.height) - HEADROOM] = TALL
        self._values.near(xy, RANGE).cells[:] = values
