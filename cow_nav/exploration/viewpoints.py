"""Where to stand to see one spot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from cow_nav.control.planner import Routes
from cow_nav.geometry import Array, Pose
from cow_nav.mapping.grid import TALL

SPACING = 0.1
RANGE_COST = 5.0  # metres of driving that one metre off the best range is worth
FRESH_VIEWPOINT = 0.45
SAME_SIDE = math.radians(45)
SAME_LOOK = 0.42  # radians
SIGHT_STEP = 0.04
WIDEST_SLANT = math.radians(55)


@dataclass(frozen=True, eq=False)
class Sight:
    """A wish to see `spot` from between `nearest` and `furthest`, and at `best` if it can be."""

    spot: Array
    nearest: float
    best: float
    furthest: float
    body: shapely.Geometry | None = None  # ranges count from this, where it is given
    blocked_by: int = TALL  # the lowest occupancy value that hides the spot
    unblocked_within: float = 0.45  # what the spot rests on or in does not hide it...
    seen_from: Array | None = None  # ...from the side where it was seen; elsewhere it may be a wall
    outward: Array | None = None  # a unit vector, if it shows from one side only

    def granted_at(self, pose: Pose) -> bool:
        """Whether a look from `pose` took the spot in too, obstacles aside."""
        offset = pose.xy - self.spot[:2]
        distance = float(np.linalg.norm(offset))
        facing = self.outward is None or offset @ self.outward >= distance * math.cos(WIDEST_SLANT)
        in_range = self.body is not None or self.nearest <= distance <= self.furthest
        return bool(facing and in_range and abs(pose.bearing_to(self.spot)) < SAME_LOOK)


def standpoint(sight: Sight, routes: Routes, used: Sequence[Array]) -> tuple[Pose, float] | None:
    """The cheapest reachable pose that grants the wish, away from `used` places, and its cost."""
    places, costs = routes.places(SPACING)
    offsets = places - sight.spot[:2]
    distances = np.linalg.norm(offsets, axis=1)
    ranges = distances
    if sight.body is not None:
        reach = sight.furthest + 2 * shapely.minimum_bounding_radius(sight.body)
        ranges = np.full(len(places), np.inf)
        close = distances <= reach
        ranges[close] = shapely.distance(sight.body, shapely.points(places[close]))
    fit = (ranges >= sight.nearest) & (ranges <= sight.furthest)
    if sight.outward is not None:
        fit &= offsets @ sight.outward >= distances * math.cos(WIDEST_SLANT)
    fit &= away_from(places, used, FRESH_VIEWPOINT)
    fit[fit] = _in_sight(sight, routes, places[fit])
    if not fit.any():
        return None
    total = np.where(fit, costs + RANGE_COST * np.abs(ranges - sight.best), np.inf)
    best = total.argmin()
    x, y = places[best]
    yaw = math.atan2(-offsets[best, 1], -offsets[best, 0])
    return Pose(float(x), float(y), yaw), float(total[best])


def away_from(places: Array, used: Sequence[Array], gap: float) -> Array:
    return (cdist(places, np.reshape(used, (-1, 2))) > gap).all(1)


def _in_sight(sight: Sight, routes: Routes, places: Array) -> Array:
    offsets = places - sight.spot[:2]
    distances = np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-6)
    starts = np.full_like(distances, sight.unblocked_within)
    if sight.seen_from is not None:
        side = sight.seen_from - sight.spot[:2]
        same_side = offsets / distances @ side >= np.linalg.norm(side) * math.cos(SAME_SIDE)
        starts[~same_side] = 2 * SIGHT_STEP
    steps = np.arange(0, distances.max(initial=0), SIGHT_STEP)
    lines = sight.spot[:2] + (offsets / distances)[:, None] * steps[:, None]
    blocked = routes.space.occupancy.at(lines, 0) >= sight.blocked_by
    return ~(blocked & (steps >= starts) & (steps < distances)).any(1)
