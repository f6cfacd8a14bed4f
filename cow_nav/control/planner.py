"""Where the robot fits, and the cheapest way there."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from skimage.graph import MCP_Geometric

from cow_nav.geometry import Array
from cow_nav.mapping.grid import FREE, UNKNOWN, Grid

# Beyond the robot's radius. An obstacle may lie 3.5 cm from the centre of its cell.
SAFE_MARGIN = 0.05
PLANNING_MARGIN = 0.08
UNKNOWN_LEEWAY = 0.04  # unseen floor needs less of a margin: nothing was measured near its edge
COMFORT = 0.3  # paths keep this much more room where it costs little
LARGE_MAP = 70_000  # cells
ESCAPE_RANGE, ESCAPE_COST = 0.45, 6.0


def _distances(clear: Array) -> Array:
    return cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


class FreeSpace:
    """The distance from each cell to the nearest that is not known to be free."""

    def __init__(self, occupancy: Grid, radius: float) -> None:
        self.occupancy, self.radius = occupancy, radius
        to_obstacle = _distances(occupancy.cells <= FREE) * occupancy.resolution
        to_unknown = _distances(occupancy.cells != UNKNOWN) * occupancy.resolution + UNKNOWN_LEEWAY
        self.room = occupancy.holding(np.minimum(to_obstacle, to_unknown) - radius)

    def room_at(self, points: Array) -> Array:
        """The gap left around the robot if it stood at each point (n, 2)."""
        cells = (points - self.room.origin) / self.room.resolution - 0.5
        return map_coordinates(self.room.cells, cells.T[::-1], order=1, cval=-self.radius)

    def allows(self, points: Array, margin: float = SAFE_MARGIN) -> bool:
        """Whether the robot may follow these points. If it starts too close, it may draw away."""
        room = self.room_at(points)
        return bool(room.min() >= min(margin, room[0] - 1e-3))

    def allows_line(self, start: Array, end: Array, margin: float = SAFE_MARGIN) -> bool:
        samples = 2 + int(2 * np.linalg.norm(end - start) / self.room.resolution)
        return self.allows(np.linspace(start, end, samples), margin)

    def step_costs(self, robot: Array) -> Array:
        """The cost of crossing each cell: higher near obstacles, infinite where it does not fit."""
        room = self.room
        costs = 1 + 2 * np.square((1 - (room.cells - PLANNING_MARGIN) / COMFORT).clip(0))
        costs[room.cells < PLANNING_MARGIN] = np.inf
        # A robot that has got too close to something needs a way out.
        no_tighter = room.near(robot, ESCAPE_RANGE).cells >= room.cells[self.cell(robot)]
        nearby = room.holding(costs).near(robot, ESCAPE_RANGE).cells
        nearby[np.isinf(nearby) & no_tighter] = ESCAPE_COST
        return costs

    def cost_to(self, goal: Array, robot: Array) -> Grid:
        """The cost of the best path to `goal` from every cell."""
        total, _ = MCP_Geometric(self.step_costs(robot)).find_costs([self.cell(goal)])
        return self.room.holding(total * self.room.resolution)

    def cell(self, xy: Array) -> tuple[int, int]:
        row, column = np.clip(self.room.index(xy), 0, np.array(self.room.cells.shape) - 1)
        return int(row), int(column)


def plan_path(space: FreeSpace, start: Array, goal: Array) -> Array | None:
    """Points (n, 2) from the start to the goal, or None if there is no way."""
    costs, ends = space.step_costs(start), np.array([space.cell(start), space.cell(goal)])
    cells = None
    if costs.size > LARGE_MAP:
        # Blocks of four cells, each as dear as its dearest. Only a narrow way needs the rest.
        blocks = _cheapest(cv2.dilate(costs, np.ones((2, 2)), anchor=(0, 0))[::2, ::2], ends // 2)
        if blocks is not None:
            doubled = np.repeat(2 * blocks + 0.5, 2, axis=0)
            cells = (doubled[:-1] + doubled[1:]) / 2
    cells = _cheapest(costs, ends) if cells is None else cells
    return None if cells is None else np.vstack([start, space.room.centres(*cells[1:-1].T), goal])


def _cheapest(costs: Array, ends: Array) -> Array | None:
    search = MCP_Geometric(costs)
    total, _ = search.find_costs(ends[:1], ends[1:])
    return np.array(search.traceback(ends[1])) if np.isfinite(total[tuple(ends[1])]) else None


class Routes:
    """The cost of getting from `start` to everywhere."""

    def __init__(self, space: FreeSpace, start: Array) -> None:
        self.space, self._start = space, start
        self.cost = space.cost_to(start, robot=start)

    def places(self, spacing: float) -> tuple[Array, Array]:
        """A lattice of reachable places to stand (n, 2), the start first, and the cost of each."""
        step = max(1, round(spacing / self.cost.resolution))
        roomy = self.space.room.cells >= PLANNING_MARGIN + 0.02
        # Anchored to the world, so that the same places come up as the map grows.
        first = -np.rint(np.array(self.cost.origin[::-1]) / self.cost.resolution).astype(int) % step
        lattice = (roomy & np.isfinite(self.cost.cells))[first[0] :: step, first[1] :: step]
        rows, columns = np.array(np.nonzero(lattice)) * step + first[:, None]
        points = np.vstack([self._start, self.cost.centres(rows, columns)])
        return points, np.r_[0.0, self.cost.cells[rows, columns]]
