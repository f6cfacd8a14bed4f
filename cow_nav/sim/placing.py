"""Adds things to a home and takes them away.

Each `place_*` returns a new home whose last item is the new one, or None if it found no spot.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import shapely

from cow_nav.geometry import Array, Pose
from cow_nav.sim.catalogue import Asset, asset_triangles
from cow_nav.sim.home import CEILING_HEIGHT, SKIRTING_DEPTH, Home, Item, Relation, Room
from cow_nav.sim.scene import item_solid
from cow_nav.sim.solid import Solid
from cow_nav.sim.space import with_item

ATTEMPTS = 30
FLOOR_ATTEMPTS = 150  # furniture has taken most of the wall, but these tries are cheap
CONTACT = 0.003  # a mesh this close to a box touches it and does not cut it
FIRM_FLATNESS, SOFT_FLATNESS = 0.004, 0.02  # height differences allowed under a thing
SOFT = ("bed", "sofa", "armchair")
OPEN_SHELVES = ("bookcase",)
SHELF_HEIGHTS = (0.4, 1.4)
UNDER_INSET = (0.1, 0.25)  # from the furniture's edge to the centre of a thing under it
HEADROOM = 0.02
FLOOR_INSET = (0.03, 0.35)  # things on the floor lie near walls, as they do in real homes
ASKEW = 0.6  # how far a small thing may turn away from facing the room


def new_item(
    home: Home,
    asset: Asset,
    room: int,
    pose: Pose,
    relation: Relation = "floor",
    z: float = 0.0,
    support: Item | None = None,
) -> Item:
    """An item with an id that is unused in the home. It is not added to it."""
    return Item(
        id=max((item.id for item in home.items), default=-1) + 1,
        asset=asset.key,
        category=asset.category,
        role=asset.role,
        color=asset.color,
        material=asset.material,
        size_word=asset.size_word,
        room=room,
        pose=pose,
        z=z,
        size=asset.size,
        relation=relation,
        support=None if support is None else support.id,
    )


def place_first(home: Home, candidates: Iterable[Item | None]) -> Home | None:
    """Adds the first candidate that breaks no rule."""
    return next(filter(None, (with_item(home, item) for item in candidates if item)), None)


def remove_item(home: Home, item: Item) -> Home:
    """The home without an item. What was on, under or in it goes too."""
    kept = tuple(other for other in home.items if item.id not in (other.id, other.support))
    return home.model_copy(update={"items": kept})


def wall_pose(room: Room, asset: Asset, rng: Random, gap: float = SKIRTING_DEPTH) -> Pose:
    """A random pose with its back to a wall. About a third are in a corner."""
    x0, y0, x1, y1 = room.rectangle
    side = rng.randrange(4)
    yaw = side * math.pi / 2
    across, along = (x1 - x0, y1 - y0) if side % 2 == 0 else (y1 - y0, x1 - x0)
    back = across / 2 - asset.size[0] / 2 - gap
    slack = along / 2 - asset.size[1] / 2 - SKIRTING_DEPTH
    left = slack * min(max(rng.uniform(-1.5, 1.5), -1), 1)
    return Pose(
        (x0 + x1) / 2 - back * math.cos(yaw) - left * math.sin(yaw),
        (y0 + y1) / 2 - back * math.sin(yaw) + left * math.cos(yaw),
        yaw,
    )


def place_on_floor(home: Home, asset: Asset, room: Room, rng: Random) -> Home | None:
    def candidate() -> Item:
        pose = wall_pose(room, asset, rng, gap=rng.uniform(*FLOOR_INSET))
        return new_item(home, asset, room.id, replace(pose, yaw=pose.yaw + _askew(rng)))

    inside = room.outline.buffer(-SKIRTING_DEPTH)
    candidates = (candidate() for _ in range(FLOOR_ATTEMPTS))
    return place_first(home, (item for item in candidates if inside.contains(item.footprint)))


def place_on(home: Home, asset: Asset, support: Item, rng: Random) -> Home | None:
    """On a level part of the furniture's top, seat or shelves."""

    def candidates() -> Iterator[Item | None]:
        for item in _within(home, asset, support, "on", rng):
            shelved = support.category in OPEN_SHELVES
            yield settled(item, support, rng.uniform(*SHELF_HEIGHTS) if shelved else CEILING_HEIGHT)

    return place_first(home, candidates())


def place_in(home: Home, asset: Asset, container: Item, rng: Random) -> Home | None:
    """Shut inside a drawer or a cabinet, resting on whatever is below it there."""
    solid = item_solid(container)
    candidates = (
        settled(item, container, rng.uniform(container.z, container.top))
        for item in _within(home, asset, container, "in", rng)
    )
    return place_first(home, (item for item in candidates if item and _shut_in(item, solid)))


def place_under(home: Home, asset: Asset, cover: Item, rng: Random) -> Home | None:
    """On the floor just inside an edge, facing out, where the furniture's mesh leaves room."""
    solid = item_solid(cover)

    def fits(item: Item) -> bool:
        # The gap must run out to the edge, or the thing could never have got there.
        way_in = replace(item, pose=item.pose.moved(UNDER_INSET[1], 0.0)).footprint
        channel = (item.footprint | way_in).convex_hull
        return (
            cover.footprint.contains(item.footprint)
            and home.rooms[cover.room].outline.contains(channel)
            and clearance_under(cover, item.pose.xy) > item.top
            and not solid.intrudes(channel, 0.0, item.top + HEADROOM)
        )

    poses = (_inside_edge(cover, rng) for _ in range(ATTEMPTS))
    candidates = (new_item(home, asset, cover.room, p, "under", support=cover) for p in poses)
    return place_first(home, (item for item in candidates if fits(item)))


def clearance_under(item: Item, xy: Array) -> float:
    """The free height under an item at a point; 0 if no part of it is overhead."""
    hit = item_solid(item).first_hit((*xy, -CONTACT), (*xy, item.top))
    return 0.0 if hit is None else max(float(hit[2]), 0.0)


@cache
def side_clearance(asset: Asset) -> float:
    """The height of the gap under the middle of an asset's side, as far in as things are put."""
    solid, (_, width, height) = Solid(asset_triangles(asset.key)), asset.size
    ys = width / 2 - np.arange(0.0, UNDER_INSET[1], CONTACT)
    hits = (solid.first_hit((0.0, y, -CONTACT), (0.0, y, height)) for y in ys)
    return min((max(float(hit[2]), 0.0) for hit in hits if hit is not None), default=0.0)


def settled(item: Item, support: Item, dropped_from: float = CEILING_HEIGHT) -> Item | None:
    """The item let down onto the support's mesh; None if it would tip over or cut into it."""
    solid = item_solid(support)
    heights = []
    for xy in [item.pose.xy, *shapely.get_coordinates(item.footprint)[:4]]:
        hit = solid.first_hit((*xy, dropped_from), (*xy, -CONTACT))
        if hit is None:
            return None
        heights.append(float(hit[2]))
    item = replace(item, z=max(heights))
    level = np.ptp(heights) <= (SOFT_FLATNESS if support.category in SOFT else FIRM_FLATNESS)
    if not level or solid.intrudes(item.footprint, item.z + CONTACT, item.top):
        return None
    return item


def _within(
    home: Home, asset: Asset, support: Item, relation: Relation, rng: Random
) -> Iterator[Item]:
    """Candidates whose footprint lies inside the support's."""
    spare = (np.array(support.size[:2]) - asset.size[:2]) / 2
    for _ in range(ATTEMPTS if spare.min() > 0 else 0):
        ahead, left = (rng.uniform(-reach, reach) for reach in spare.tolist())
        pose = support.offset(ahead, left, _askew(rng))
        item = new_item(home, asset, support.room, pose, relation, support=support)
        if support.footprint.contains(item.footprint):
            yield item


def _inside_edge(cover: Item, rng: Random) -> Pose:
    """A pose a little inside the front or a side, facing out."""
    depth, width, _ = cover.size
    inset, along = rng.uniform(*UNDER_INSET), rng.uniform(-0.4, 0.4)
    side = rng.choice((-1, 0, 1))
    if side == 0:
        return cover.offset(depth / 2 - inset, along * width)
    return cover.offset(along * depth, side * (width / 2 - inset), side * math.pi / 2)


def _shut_in(item: Item, solid: Solid) -> bool:
    ends = item.position + CEILING_HEIGHT * np.vstack([np.eye(3), -np.eye(3)])
    return all(solid.first_hit(item.position, end) is not None for end in ends)


def _askew(rng: Random) -> float:
    return rng.uniform(-ASKEW, ASKEW)
