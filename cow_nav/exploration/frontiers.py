"""The border between the floor that is known and the floor that is not."""

import cv2
import numpy as np

from cow_nav.geometry import Array
from cow_nav.mapping.grid import FREE, UNKNOWN, Grid

SHORTEST_FRONTIER = 0.3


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
