"""Arranges the furniture of one room, piece by piece."""

import math
from collections.abc import Iterable
from functools import lru_cache
from random import Random

import shapely

from cow_nav.geometry import Pose
from cow_nav.sim.catalogue import Asset, variants
from cow_nav.sim.home import SKIRTING_DEPTH, WALL_DEPTH, Home, Item, Room
from cow_nav.sim.placing import ATTEMPTS, new_item, place_first, settled, side_clearance, wall_pose
from cow_nav.sim.space import is_rug

SEAM = 0.004  # between pieces that stand side by side
FRONT_ROOM = 0.6  # floor left free in front of a piece, to open it or sit down on it
WALL_PIECE_ROOM = 0.45  # nothing tall stands this close in front of a window or a picture


class DoesNotFitError(Exception):
    """Something that a home must have found no place, so its layout is drawn again."""


class Furnisher:
    """Each method adds one piece to `home` and returns it, or returns None if it does not fit."""

    def __init__(
        self, home: Home, room: Room, rng: Random, held_out: bool, bed_clearance: float
    ) -> None:
        self._bed_clearance = bed_clearance
        self.home, self.room, self.rng, self._held_out = home, room, rng, held_out

    def pick(self, category: str) -> Asset:
        """A variant in a colour that the home does not have yet, so that words tell them apart."""
        choices = variants(category, self._held_out)
        if category == "bed":
            choices = [bed for bed in choices if side_clearance(bed) >= self._bed_clearance]
        used = {item.color for item in self.home.find(category)}
        return self.rng.choice([asset for asset in choices if asset.color not in used] or choices)

    def against_wall(self, category: str, facing: Item | None = None) -> Item | None:
        asset = self.pick(category)
        poses = [wall_pose(self.room, asset, self.rng) for _ in range(2 * ATTEMPTS)]
        if facing:
            poses.sort(key=lambda pose: _misalignment(pose, facing.pose))
        return self._add_spaced(self._standing(asset, poses))

    def beside(self, neighbour: Item, asset: Asset, side: int) -> Item | None:
        """On the left (1) or right (-1) of a piece, against the same wall."""
        ahead = (asset.size[0] - neighbour.size[0]) / 2
        left = side * ((asset.size[1] + neighbour.size[1]) / 2 + SEAM)
        return self._add_spaced(self._standing(asset, [neighbour.offset(ahead, left)]))

    def facing(self, anchor: Item, asset: Asset, gap: float, side: int = 1) -> Item | None:
        """In front of (1) or behind (-1) a piece, turned towards it."""
        ahead = side * ((anchor.size[0] + asset.size[0]) / 2 + gap)
        pose = anchor.offset(ahead, 0.0, math.pi if side > 0 else 0.0)
        return self._add(self._standing(asset, [pose]))

    def free_standing(self, category: str, margin: float) -> Item | None:
        """With `margin` of floor in front and behind."""
        asset = self.pick(category)
        gaps = [self.rng.uniform(margin, 2 * margin) for _ in range(ATTEMPTS)]
        poses = [wall_pose(self.room, asset, self.rng, gap) for gap in gaps]
        return self._add_spaced(self._standing(asset, poses))

    def on_top(self, support: Item, category: str) -> Item | None:
        asset = self.pick(category)
        item = new_item(self.home, asset, self.room.id, support.pose, "on", support=support)
        return self._add([settled(item, support)])

    def hang(self, category: str, z: float, outer_wall: bool = False) -> Item | None:
        asset = self.pick(category)
        gap = SKIRTING_DEPTH if z == 0 else 0.0
        poses = [wall_pose(self.room, asset, self.rng, gap) for _ in range(ATTEMPTS)]
        items = (new_item(self.home, asset, self.room.id, pose, "wall", z) for pose in poses)
        return self._add_spaced(
            item
            for item in items
            if self._clear_of_corners(item) and (not outer_wall or self._on_outer_wall(item))
        )

    def hang_above(self, below: Item, asset: Asset, z: float) -> Item | None:
        pose = below.offset((asset.size[0] - below.size[0]) / 2 - SKIRTING_DEPTH, 0.0)
        return self._add([new_item(self.home, asset, self.room.id, pose, "wall", z)])

    def _standing(self, asset: Asset, poses: list[Pose]) -> Iterable[Item]:
        return (new_item(self.home, asset, self.room.id, pose) for pose in poses)

    def _add(self, candidates: Iterable[Item | None]) -> Item | None:
        home = place_first(self.home, candidates)
        if home is None:
            return None
        self.home = home
        return home.items[-1]

    def _add_spaced(self, candidates: Iterable[Item]) -> Item | None:
        return self._add(item for item in candidates if self._leaves_fronts_free(item))

    def _leaves_fronts_free(self, item: Item) -> bool:
        front = _front(item)
        return not any(
            front.intersects(other.footprint) or _front(other).intersects(item.footprint)
            for other in self.home.items_in(self.room)
            if other.z < item.top and item.z < other.top and not is_rug(other)
        )

    def _clear_of_corners(self, item: Item) -> bool:
        corners = shapely.multipoints(self.room.outline.exterior.coords)
        return item.footprint.distance(corners) > 2 * WALL_DEPTH

    def _on_outer_wall(self, item: Item) -> bool:
        return item.footprint.distance(self.home.outline.exterior) < 2 * WALL_DEPTH


def required(item: Item | None) -> Item:
    if item is None:
        raise DoesNotFitError
    return item


@lru_cache(maxsize=64)
def _front(item: Item) -> shapely.Polygon:
    reach = WALL_PIECE_ROOM if item.z > 0 else FRONT_ROOM
    axis = [item.pose.xy, item.offset(item.size[0] / 2 + reach, 0.0).xy]
    return shapely.LineString(axis).buffer(item.size[1] / 2, cap_style="flat")


def _misalignment(pose: Pose, other: Pose) -> float:
    """Zero for two poses that look straight at each other."""
    return abs(pose.bearing_to(other.xy)) + abs(other.bearing_to(pose.xy))
