"""Looking under, into and behind a piece of furniture."""

from collections.abc import Sequence

import numpy as np
import shapely

from cow_nav.exploration.viewpoints import Sight
from cow_nav.geometry import Array
from cow_nav.language.description import Description
from cow_nav.localization.grounding import Match, ground
from cow_nav.localization.relations import RELATIONS
from cow_nav.mapping.coverage import FLOOR_SEEN
from cow_nav.mapping.grid import FREE, LOW, Grid
from cow_nav.messages import Thing

SPOT_SPACING = 1.0
PEEK_EXTENT = (1.8, 0.6)
PEEK_HEIGHT = 0.1
BEHIND_DEPTH = 0.3

PLAINLY_EMPTY = 0.8  # the share of a hiding place's floor that must have been seen
GLIMPSED = 0.15  # nor is a place empty that holds something this likely to be the target


def peeks(kind: str, place: Thing) -> list[Sight]:
    """The views that show as much of the hiding place as can be shown."""
    if kind == "in":
        return [Sight(np.array(place.position), 0.45, 0.8, 1.6, body=place.footprint)]
    # The further back the camera stands, the deeper it sees under an edge.
    best = 1.8 if kind == "under" else 1.2
    corners = np.array(place.corners)
    sights = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        outward = (start + end) / 2 - corners.mean(0)
        outward /= max(float(np.linalg.norm(outward)), 1e-6)
        count = max(1, round(np.linalg.norm(end - start) / SPOT_SPACING))
        for share in (np.arange(count) + 0.5) / count:
            spot = np.append(start + share * (end - start), PEEK_HEIGHT)
            sights.append(Sight(spot, 0.9, best, 2.4, None, LOW, 0.3, outward))
    return sights


def unseen_places(
    description: Description, things: Sequence[Thing], occupancy: Grid, coverage: Grid
) -> list[Match]:
    """The hiding places that fit the words and are not plainly empty, likeliest first."""
    place = description.hiding_place
    if place is None:
        return []
    sure = [m for m in ground(place.anchors[0], things) if m.plausible]
    seen = [(_share_seen(place.kind, match.thing, occupancy, coverage), match) for match in sure]
    ranked = sorted(seen, key=lambda pair: -(1 - pair[0]) * pair[1].confidence ** 2)
    glimpsed = [m.thing for m in ground(description, things) if m.confidence > GLIMPSED]
    return [
        match
        for share, match in ranked
        if share < PLAINLY_EMPTY or any(RELATIONS[place.kind](t, match.thing) for t in glimpsed)
    ]


def _share_seen(kind: str, place: Thing, occupancy: Grid, coverage: Grid) -> float:
    """How much of the hiding place the detector has seen. It never sees all of an inside."""
    if kind == "in":
        return 0.0
    if kind == "under":
        points = _lattice(place.footprint.buffer(-0.1))
        # The footprint may take in open floor. A short robot's map has no table tops, though.
        roofed = occupancy.at(points, FREE) != FREE
        points = points[roofed] if roofed.sum() > len(points) / 3 else points
    else:
        points = _lattice(place.footprint.buffer(BEHIND_DEPTH) - place.footprint.buffer(0.1))
        points = points[occupancy.at(points, FREE) <= FREE]
    return float(np.mean(coverage.at(points, 0) & FLOOR_SEEN > 0)) if len(points) else 0.0


def _lattice(area: shapely.Geometry) -> Array:
    if area.is_empty:
        return np.empty((0, 2))
    left, bottom, right, top = area.bounds
    points = np.mgrid[left:right:0.1, bottom:top:0.1].reshape(2, -1).T
    return points[shapely.contains_xy(area, *points.T)]
