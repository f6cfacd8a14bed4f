"""The border between the floor that is known and the floor that is not."""

import cv2
import numpy as np
from scipy.ndimage import binary_dilation

from cow_nav.control.planner import PLANNING_MARGIN, FreeSpace, Routes
from cow_nav.geometry import Array
from cow_nav.mapping.grid import FREE, UNKNOWN, Grid

SHORTEST_FRONTIER = 0.3
SMALLEST_BEYOND = 0.8  # square metres


def find_frontiers(occupancy: Grid) -> list[Array]:
    """The cell centres (n, 2) of each stretch of frontier that is long enough to matter."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    beside_unknown = cv2.dilate((occupancy.cells == UNKNOWN).view(np.uint8), cross)
    beside_obstacle = cv2.dilate((occupancy.cells > FREE).view(np.uint8), np.ones((3, 3), np.uint8))
    border = (occupancy.cells == FREE) & (beside_unknown > beside_obstacle)
    count, labels = cv2.connectedComponents(border.view(np.uint8))
    rows, columns = np.nonzero(border)
    points, owners = occupancy.centres(rows, columns), labels[rows, columns]
    stretches = (points[owners == label] for label in range(1, count))
    return [cells for cells in stretches if len(cells) * occupancy.resolution >= SHORTEST_FRONTIER]


def find_chokes(routes: Routes) -> Grid:
    """Unseen floor, however little, that alone keeps the robot from going on somewhere."""
    space, reachable = routes.space, np.isfinite(routes.cost.cells)
    grid = space.occupancy
    hopeful = FreeSpace(grid.holding(np.maximum(grid.cells, FREE)), space.radius)
    beyond = (hopeful.room.cells >= PLANNING_MARGIN) & ~reachable
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(beyond.view(np.uint8))
    beyond &= sizes[labels, cv2.CC_STAT_AREA] * grid.resolution**2 > SMALLEST_BEYOND
    gates = beyond & binary_dilation(reachable)
    reach = round((space.radius + 2 * PLANNING_MARGIN) / grid.resolution)
    near_gates = cv2.dilate(gates.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8))
    return grid.holding((near_gates > 0) & (grid.cells == UNKNOWN))
