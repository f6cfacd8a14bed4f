"""Lift a box in an image to the 3D points of the thing inside it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import Proposal

SAMPLES = 18
FLOOR_HEIGHT = 0.03
EDGE_PIXELS = 6
FURTHEST = 7.0
WALL_SAMPLES, WALL_GAP = 90, 0.05
MAY_LEAN = 0.5  # the box of a thing this large takes in a wall near it

_DOWN, _ACROSS = np.ix_(*[np.linspace(0.06, 0.94, SAMPLES)] * 2)
_MIDDLE = np.maximum(abs(_ACROSS - 0.5), abs(_DOWN - 0.5)) < 0.3


@dataclass(frozen=True, eq=False)
class Sighting:
    proposal: Proposal
    points: Array  # (n, 3)
    colors: Array  # (n, 3)
    viewpoint: Array  # where the camera was
    size: float  # the longer side of the box, in metres at the thing's depth
    pixels: float  # the same in pixels
    cut_off: bool  # by the edge of the image
    focused: bool  # it lay within a hard look
    recalled: bool = False  # from before this search, so it may have gone since

    @cached_property
    def centre(self) -> Array:
        return np.median(self.points, axis=0)

    @cached_property
    def range(self) -> float:
        return float(np.linalg.norm(self.centre[:2] - self.viewpoint[:2]))


def lift(frame: Frame, proposal: Proposal, focused: bool = False) -> Sighting | None:
    """None where depth does not say how far away the thing is."""
    left, top, right, bottom = proposal.box
    columns = (left + _ACROSS * (right - left)).astype(int).clip(0, frame.intrinsics.width - 1)
    rows = (top + _DOWN * (bottom - top)).astype(int).clip(0, frame.intrinsics.height - 1)
    depth, points = frame.depth[rows, columns], frame.unproject(rows, columns)

    solid = depth > 0
    raised = solid & (points[..., 2] > FLOOR_HEIGHT)
    if raised.sum() > 0.15 * solid.sum():  # otherwise it lies flat on the floor
        solid = raised
    if solid.sum() < SAMPLES / 2:
        return None
    # The thing is the nearer part of the middle of its box; chairs and plants are mostly holes.
    middle = solid & _MIDDLE
    distance = float(
        np.percentile(depth[middle if middle.sum() > 4 else solid], 30, method="lower")
    )
    if distance > FURTHEST:
        return None
    pixels = max(right - left, bottom - top)
    size = pixels * distance / frame.intrinsics.fx
    within = solid & (depth > distance - 0.05 - 0.5 * size) & (depth < distance + 0.05 + 0.8 * size)
    if size > MAY_LEAN:
        apart = within & ~_on_walls(frame, proposal.box, points)
        within = apart if apart.sum() > 0.25 * within.sum() else within  # or it hangs on one
    cut_off = min(left, frame.intrinsics.width - right) < EDGE_PIXELS
    colors = frame.color[rows, columns][within]
    return Sighting(
        proposal, points[within], colors, frame.position, size, pixels, cut_off, focused
    )


def _on_walls(frame: Frame, box: Array, points: Array) -> Array:
    """Which points lie straight under what shows above the box, and so belong to that."""
    left, top, right, bottom = box
    columns = np.linspace(left, right, WALL_SAMPLES).astype(int).clip(0, frame.intrinsics.width - 1)
    rows = np.full_like(columns, top - 0.08 * (bottom - top) - EDGE_PIXELS)
    if rows[0] < 0:
        return np.zeros(points.shape[:2], bool)
    above = frame.unproject(rows, columns)[frame.depth[rows, columns] > 0]
    return KDTree(above[:, :2]).query(points[..., :2])[0] < WALL_GAP
