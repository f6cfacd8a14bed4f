"""Where a robot of a given height can stand, from the home's real meshes."""

import cv2
import numpy as np
import trimesh
from numpy.typing import ArrayLike
from scipy import ndimage

from cow_nav.geometry import Array
from cow_nav.sim.home import Home
from cow_nav.sim.mesh import all_triangles
from cow_nav.sim.scene import home_parts
from cow_nav.sim.solid import slab

RESOLUTION = 0.01
GROUND_CLEARANCE = 0.02  # the robot drives over anything lower


class ObstacleMap:
    """Grids indexed [row, column]: rows run along y, columns along x, from `origin`."""

    resolution = RESOLUTION

    def __init__(self, home: Home, height: float) -> None:
        self.origin, far_corner = np.reshape(home.outline.bounds, (2, 2))
        triangles = all_triangles(part.mesh for part in home_parts(home))
        shadows = (slab(triangles, GROUND_CLEARANCE, height)[..., :2] - self.origin) / RESOLUTION
        rows, columns = self.cell(far_corner)
        self.occupied = _rasterized(shadows, (int(rows) + 1, int(columns) + 1))
        free = (~self.occupied).astype(np.uint8)
        # Metres from each cell to the nearest obstacle.
        self.distance = cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * RESOLUTION

    def cell(self, xy: ArrayLike) -> tuple[Array, Array]:
        """Rows and columns of points (..., 2)."""
        cells = np.rint((np.asarray(xy) - self.origin) / RESOLUTION).astype(int)
        return cells[..., 1], cells[..., 0]

    def point(self, rows: ArrayLike, columns: ArrayLike) -> Array:
        return np.stack([columns, rows], axis=-1) * RESOLUTION + self.origin

    def clearance(self, xy: ArrayLike) -> Array:
        """Distance from points (..., 2) to the nearest obstacle; 0 outside the home."""
        rows, columns = self.cell(xy)
        height, width = self.distance.shape  # its rim is the outer wall
        return self.distance[rows.clip(0, height - 1), columns.clip(0, width - 1)]

    def reachable(self, xy: ArrayLike, radius: float) -> Array:
        """The cells that the centre of a round robot can get to from a point."""
        regions, _ = ndimage.label(self.distance >= radius)
        return (regions == regions[self.cell(xy)]) & (regions > 0)


def _rasterized(triangles: Array, shape: tuple[int, int]) -> Array:
    image = np.zeros(shape, np.uint8)
    corners = np.rint(triangles).astype(np.int32)
    cv2.polylines(image, corners, True, 1)
    # Outlines cover most triangles. The rest go one by one, or their overlaps would cancel.
    for triangle in corners[trimesh.triangles.area(triangles) > 2]:
        cv2.fillConvexPoly(image, triangle, 1)
    return image.astype(bool)
