"""Draws an empty apartment: two rows of rooms, joined by doorways."""

import math
from itertools import combinations
from random import Random

import numpy as np
import shapely

from cow_nav.sim.home import (
    DOORWAY_HEIGHT,
    WALL_DEPTH,
    Doorway,
    Home,
    Light,
    Rectangle,
    Room,
    RoomType,
    Wall,
)
from cow_nav.sim.textures import Finish

Row = tuple[RoomType, ...]

# The day row, the night row, and the range of the home's width.
PLANS: list[tuple[Row, Row, tuple[float, float]]] = [
    (("living room",), ("bedroom", "kitchen"), (6.4, 7.0)),
    (("living room", "kitchen"), ("bedroom", "bathroom"), (6.8, 7.6)),
    (("living room", "kitchen"), ("bedroom", "study"), (7.0, 8.2)),
    (("living room", "kitchen"), ("bedroom", "bedroom"), (7.4, 8.6)),
    (("living room", "kitchen"), ("bedroom", "bathroom", "study"), (8.6, 9.2)),
    (("living room", "kitchen"), ("bedroom", "bathroom", "bedroom"), (9.0, 9.4)),
]
ROW_DEPTHS = (3.7, 4.1), (3.3, 3.7)
WIDTH_SHARES = {"living room": 4.7, "kitchen": 3.1, "bedroom": 4.0, "bathroom": 2.3, "study": 2.9}
DOORWAY_WIDTH = (0.92, 1.0)
DOORWAY_MARGIN = 0.2  # of wall beside a doorway
HUBS = ("living room", "kitchen", "bedroom")  # what other rooms open onto, best first

# The last quarter of each list is held out for the domain-shift split.
DRY_FLOORS = [
    Finish("planks", (0.8, 0.62, 0.42)),
    Finish("planks", (0.58, 0.4, 0.26)),
    Finish("planks", (0.84, 0.75, 0.61)),
    Finish("planks", (0.7, 0.48, 0.3)),
    Finish("carpet", (0.74, 0.69, 0.6)),
    Finish("carpet", (0.55, 0.58, 0.63)),
    Finish("planks", (0.38, 0.34, 0.32)),
    Finish("carpet", (0.55, 0.3, 0.3)),
]
WET_FLOORS = [
    Finish("tiles", (0.85, 0.84, 0.8)),
    Finish("tiles", (0.58, 0.6, 0.62)),
    Finish("tiles", (0.8, 0.71, 0.58)),
    Finish("tiles", (0.72, 0.44, 0.32)),
]
DRY_WALLS = [
    Finish("paint", (0.95, 0.94, 0.9)),
    Finish("paint", (0.95, 0.88, 0.75)),
    Finish("paint", (0.76, 0.84, 0.9)),
    Finish("paint", (0.8, 0.86, 0.75)),
    Finish("paint", (0.84, 0.82, 0.8)),
    Finish("stripes", (0.96, 0.92, 0.84)),
    Finish("paint", (0.8, 0.55, 0.44)),
    Finish("stripes", (0.6, 0.68, 0.76)),
]
WET_WALLS = [
    Finish("tiles", (0.96, 0.96, 0.95)),
    Finish("tiles", (0.74, 0.86, 0.92)),
    Finish("tiles", (0.92, 0.86, 0.76)),
    Finish("tiles", (0.55, 0.74, 0.64)),
]


def draw_floorplan(seed: int, rng: Random, held_out: bool) -> Home:
    rooms = tuple(
        Room(
            index,
            room_type,
            shapely.box(*plot).buffer(-WALL_DEPTH).bounds,
            _finish(
                WET_FLOORS if room_type in ("kitchen", "bathroom") else DRY_FLOORS, rng, held_out
            ),
            _finish(WET_WALLS if room_type == "bathroom" else DRY_WALLS, rng, held_out),
        )
        for index, (room_type, plot) in enumerate(_plots(rng))
    )
    doorways = _doorways(rooms, rng)
    walls = tuple(wall for room in rooms for wall in _walls(room, doorways))
    warm_white = (1.0, rng.uniform(0.97, 1.0), rng.uniform(0.93, 1.0))
    light = Light(warm_white, azimuth=rng.randrange(4) * math.pi / 2)
    return Home(seed=seed, rooms=rooms, walls=walls, doorways=doorways, light=light)


def _finish(choices: list[Finish], rng: Random, held_out: bool) -> Finish:
    usual = len(choices) * 3 // 4
    return rng.choice(choices[usual:] if held_out else choices[:usual])


def _plots(rng: Random) -> list[tuple[RoomType, Rectangle]]:
    *rows, widths = rng.choice(PLANS)
    width, transposed = rng.uniform(*widths), rng.random() < 0.5
    plots: list[tuple[RoomType, Rectangle]] = []
    y0 = 0.0
    for row, depths in rng.sample(list(zip(rows, ROW_DEPTHS, strict=True)), 2):
        y1 = y0 + rng.uniform(*depths)
        types = rng.sample(row, len(row))
        edges = np.cumsum([0] + [WIDTH_SHARES[t] * rng.uniform(0.93, 1.07) for t in types])
        xs = (edges / edges[-1] * width).tolist()
        for room_type, x0, x1 in zip(types, xs, xs[1:], strict=False):
            plots.append((room_type, (y0, x0, y1, x1) if transposed else (x0, y0, x1, y1)))
        y0 = y1
    return plots


def _doorways(rooms: tuple[Room, ...], rng: Random) -> tuple[Doorway, ...]:
    """A tree of doorways that grows from the living room."""
    shared = {(a.id, b.id): _shared_wall(a, b) for a, b in combinations(rooms, 2)}
    rank = {room.id: HUBS.index(room.type) if room.type in HUBS else len(HUBS) for room in rooms}
    wide = [p for p, wall in shared.items() if wall.length > DOORWAY_WIDTH[1] + 2 * DOORWAY_MARGIN]
    joined = {min(rank, key=rank.__getitem__)}
    doorways = []
    while len(joined) < len(rooms):
        onward = [pair for pair in wide if len(joined & set(pair)) == 1]
        pair = min(onward, key=lambda pair: rank[(joined & set(pair)).pop()])
        doorways.append(_doorway(pair, shared[pair], rng))
        joined.update(pair)
    return tuple(doorways)


def _shared_wall(a: Room, b: Room) -> shapely.LineString:
    """The line along which two plots touch; it is empty if they do not."""
    plots = np.round([a.plot.bounds, b.plot.bounds], 6)
    low, high = plots[:, :2].max(axis=0), plots[:, 2:].min(axis=0)
    return shapely.LineString([low, high] if (low <= high).all() else [])


def _doorway(rooms: tuple[int, int], wall: shapely.LineString, rng: Random) -> Doorway:
    width = rng.uniform(*DOORWAY_WIDTH)
    share = rng.betavariate(0.4, 0.4)  # mostly near a corner, which leaves wall for furniture
    start = DOORWAY_MARGIN + share * (wall.length - width - 2 * DOORWAY_MARGIN)
    first, second = wall.interpolate(start), wall.interpolate(start + width)
    return Doorway(rooms, ((first.x, first.y), (second.x, second.y)))


def _walls(room: Room, doorways: tuple[Doorway, ...]) -> list[Wall]:
    x0, y0, x1, y1 = room.plot.bounds
    left, near, right, far = room.rectangle
    sides = [(x0, y0, x1, near), (x0, far, x1, y1), (x0, near, left, far), (right, near, x1, far)]
    openings = shapely.union_all([d.passage(WALL_DEPTH) for d in doorways if room.id in d.rooms])
    return [
        Wall(room.id, piece.bounds, bottom)
        for side in (shapely.box(*side) for side in sides)
        for pieces, bottom in ((side - openings, 0.0), (side & openings, DOORWAY_HEIGHT))
        for piece in shapely.get_parts(pieces)
        if piece.area > 0
    ]
