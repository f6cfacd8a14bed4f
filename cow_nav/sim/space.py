"""The rules that every placement obeys: no overlaps, and room for a robot to get about."""

import shapely

from cow_nav.sim.home import SKIRTING_DEPTH, Home, Item, Room
from cow_nav.sim.obstacles import GROUND_CLEARANCE

PASSAGE_RADIUS = 0.35  # a robot of radius 0.18 m with 0.15 m to spare, and the grid's rounding
DOORWAY_APPROACH = 0.75  # floor kept clear on each side of a doorway
ARMS_REACH = 0.8  # all that stands on the floor is this close to where the robot can go
LEAST_OPEN_FLOOR = 0.8  # square metres in each room that the robot's centre can reach


def is_rug(item: Item) -> bool:
    return item.role == "fixture" and item.relation == "floor"


def blocks_floor(item: Item) -> bool:
    return item.relation == "floor" and item.top > GROUND_CLEARANCE


def open_floor(home: Home, room: Room) -> shapely.Polygon:
    """Where a robot's centre can go with room to spare; empty if a doorway is cut off."""
    footprints = [item.footprint for item in home.items_in(room) if blocks_floor(item)]
    taken = shapely.union_all(shapely.buffer(footprints, PASSAGE_RADIUS, quad_segs=4))
    free = room.outline.buffer(-PASSAGE_RADIUS - SKIRTING_DEPTH) - taken
    entrances = [
        (doorway.passage(DOORWAY_APPROACH) & room.outline).centroid
        for doorway in home.doorways_of(room)
    ]
    joined = (part for part in shapely.get_parts(free) if part.intersects(entrances).all())
    return next(joined, shapely.Polygon())


def with_item(home: Home, item: Item) -> Home | None:
    """The home with one more item, or None if that breaks a rule."""
    room = home.rooms[item.room]
    if not room.outline.buffer(1e-6).contains(item.footprint) or _in_doorway(home, room, item):
        return None
    if any(_overlap(item, other) for other in home.items_in(room)):
        return None
    fuller = home.model_copy(update={"items": (*home.items, item)})
    return fuller if not blocks_floor(item) or _passable(fuller, room) else None


def _in_doorway(home: Home, room: Room, item: Item) -> bool:
    approaches = [doorway.passage(DOORWAY_APPROACH) for doorway in home.doorways_of(room)]
    return bool(item.footprint.intersects(approaches).any())


def _overlap(item: Item, other: Item) -> bool:
    """Whether two boxes meet. What an item rests on or in is tested by its mesh instead."""
    if other.id == item.support or item.z >= other.top or other.z >= item.top:
        return False
    rug_under_furniture = any(map(is_rug, (item, other))) and "furniture" in (item.role, other.role)
    return not rug_under_furniture and item.footprint.intersects(other.footprint)


def _passable(home: Home, room: Room) -> bool:
    floor = open_floor(home, room)
    standing = [item.footprint for item in home.items_in(room) if item.relation == "floor"]
    return floor.area >= LEAST_OPEN_FLOOR and bool((floor.distance(standing) <= ARMS_REACH).all())
