"""An array laid over the floor."""

from dataclasses import dataclass

import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array

# Values of an occupancy grid. Both kinds of obstacle are occupied by ROS's convention.
UNKNOWN, FREE, LOW, TALL = -1, 0, 90, 100  # the camera sees over LOW

LONGEST_SIDE = 150.0
GROWTH = 2.0


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells[row, column]`, with rows along y. `origin` is the outer corner of cell (0, 0)."""

    cells: Array
    origin: tuple[float, float]
    resolution: float

    @classmethod
    def around(cls, xy: Array, resolution: float, fill: Array) -> "Grid":
        """A grid of one cell that holds `fill`."""
        x, y = np.floor(xy[:2])
        return cls(fill[None, None].copy(), (float(x), float(y)), resolution)

    @property
    def free_area(self) -> float:
        """Square metres of known floor in an occupancy grid."""
        return float(np.count_nonzero(self.cells == FREE) * self.resolution**2)

    def holding(self, cells: Array) -> "Grid":
        return Grid(cells, self.origin, self.resolution)

    def index(self, points: Array) -> tuple[Array, Array]:
        """Rows and columns of points (..., 2 or more), which may lie outside."""
        rows = np.floor((points[..., 1] - self.origin[1]) / self.resolution)
        columns = np.floor((points[..., 0] - self.origin[0]) / self.resolution)
        return rows.astype(np.intp), columns.astype(np.intp)

    def centres(self, rows: Array, columns: Array) -> Array:
        return (np.stack([columns, rows], -1) + 0.5) * self.resolution + self.origin

    def at(self, points: Array, outside: float) -> Array:
        rows, columns = self.index(points)
        height, width = self.cells.shape[:2]
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        flat = self.cells.ravel().take(rows * width + columns, mode="clip")
        return np.where(inside, flat, flat.dtype.type(outside))

    def resampled(self, other: "Grid") -> Array:
        """This grid's value under each cell of `other`, and zero where it has none."""
        diagonal = np.arange(max(other.cells.shape))
        rows, columns = self.index(other.centres(diagonal, diagonal))
        height, width = self.cells.shape
        rows = (rows[: other.cells.shape[0]] + 1).clip(0, height + 1)
        columns = (columns[: other.cells.shape[1]] + 1).clip(0, width + 1)
        return np.pad(self.cells, 1)[rows][:, columns]

    def crop(self, low: Array, high: Array) -> "Grid":
        """A view of the cells between two corners."""
        rows, columns = (index.clip(0) for index in self.index(np.array([low, high])))
        corner = self.centres(rows[0], columns[0]) - self.resolution / 2
        cells = self.cells[rows[0] : rows[1] + 1, columns[0] : columns[1] + 1]
        return Grid(cells, (float(corner[0]), float(corner[1])), self.resolution)

    def near(self, xy: Array, reach: float) -> "Grid":
        return self.crop(xy[:2] - reach, xy[:2] + reach)

    def disc(self, xy: Array, radius: float) -> Array:
        """A mask of the cells whose centres lie within `radius` of a point."""
        rows, columns = np.ogrid[: self.cells.shape[0], : self.cells.shape[1]]
        x, y = (xy[:2] - self.origin) / self.resolution - 0.5
        return (columns - x) ** 2 + (rows - y) ** 2 <= (radius / self.resolution) ** 2

    def grown(self, xy: Array, reach: float, fill: float) -> "Grid":
        """This grid, or a larger copy, holding all that lies within `reach` of a point."""
        corners = np.array(self.index(np.array([xy[:2] - reach, xy[:2] + reach])))
        shape = np.array(self.cells.shape[:2])
        lacking = np.stack([-corners[:, 0], corners[:, 1] + 1 - shape], 1)
        if (lacking <= 0).all():
            return self
        padding = np.where(lacking > 0, lacking + round(GROWTH / self.resolution), 0)
        if (shape + padding.sum(1)).max() * self.resolution > LONGEST_SIDE:
            raise CowNavError(
                f"The map would be over {LONGEST_SIDE:.0f} m wide. Did the pose jump?"
            )
        unpadded = [(0, 0)] * (self.cells.ndim - 2)
        cells = np.pad(self.cells, [*padding, *unpadded], constant_values=fill)
        x, y = np.array(self.origin) - padding[::-1, 0] * self.resolution
        return Grid(cells, (float(x), float(y)), self.resolution)
