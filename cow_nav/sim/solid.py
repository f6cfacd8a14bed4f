"""Exact geometric queries on a set of triangles."""

import numpy as np
import shapely
import trimesh
from numpy.typing import ArrayLike

from cow_nav.geometry import Array

EDGE_TOLERANCE = 1e-7  # or a ray could slip between two triangles that share an edge


class Solid:
    def __init__(self, triangles: Array) -> None:
        self.triangles = triangles
        by_axis = np.ascontiguousarray(triangles.T)  # reductions along the long axis are faster
        self._low, self._high = by_axis.min(axis=1), by_axis.max(axis=1)

    def first_hit(self, start: ArrayLike, end: ArrayLike) -> Array | None:
        """Where the segment from `start` to `end` first meets a triangle (Moller-Trumbore)."""
        origin, target = np.asarray(start, float), np.asarray(end, float)
        near = self._near(np.minimum(origin, target), np.maximum(origin, target))
        ray, offset = target - origin, origin - near[:, 0]
        first, second = near[:, 1] - near[:, 0], near[:, 2] - near[:, 0]
        p, q = np.cross(ray, second), np.cross(offset, first)
        with np.errstate(divide="ignore", invalid="ignore"):
            terms = [(offset * p).sum(axis=1), q @ ray, (second * q).sum(axis=1)]
            u, v, along = np.array(terms) / (first * p).sum(axis=1)
            inside = np.min([u, v, 1 - u - v], axis=0) >= -EDGE_TOLERANCE
        hits = along[inside & (along >= 0) & (along <= 1)]
        return origin + hits.min() * ray if len(hits) else None

    def intrudes(self, outline: shapely.Polygon, bottom: float, top: float) -> bool:
        """Whether any triangle enters the upright prism over an outline."""
        x0, y0, x1, y1 = outline.bounds
        near = self._near(np.array([x0, y0, bottom]), np.array([x1, y1, top]))
        shadows = shapely.convex_hull(shapely.linestrings(slab(near, bottom, top)[..., :2]))
        return bool(shapely.intersects(outline, shadows).any())

    def _near(self, low: Array, high: Array) -> Array:
        overlap = (self._high >= low[:, None]) & (self._low <= high[:, None])
        return self.triangles[overlap.all(axis=0)]


def slab(triangles: Array, bottom: float, top: float) -> Array:
    """The parts of the triangles that lie between two heights."""
    for height, side in ((bottom, 1.0), (top, -1.0)):
        vertices, faces, _ = trimesh.intersections.slice_faces_plane(
            triangles.reshape(-1, 3),
            np.arange(3 * len(triangles)).reshape(-1, 3),
            plane_normal=np.array([0.0, 0.0, side]),
            plane_origin=np.array([0.0, 0.0, height]),
        )
        triangles = vertices[faces].reshape(-1, 3, 3)
    return triangles
