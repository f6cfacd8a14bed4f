"""A home as posed meshes: the one source for renderers, exports, collisions and sight lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely

from cow_nav.geometry import Array
from cow_nav.sim.catalogue import asset_meshes, asset_triangles
from cow_nav.sim.home import CEILING_HEIGHT, SKIRTING_DEPTH, Home, Item, Room, Wall
from cow_nav.sim.mesh import WHITE, Mesh, moved
from cow_nav.sim.solid import Solid
from cow_nav.sim.textures import PATTERN_METRES, Finish, pattern_image, shaded_floor

SKIRTING_HEIGHT = 0.09
NO_ITEM = -1
UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


@dataclass(frozen=True)
class Part:
    mesh: Mesh  # in the world frame
    room: int
    item: int = NO_ITEM  # floors, walls and ceilings belong to none


def home_parts(home: Home, back_faces: bool = False) -> list[Part]:
    """Everything there is to draw. Ask for `back_faces` if the renderer shows only fronts."""
    parts = [
        Part(mesh.transformed(item.matrix), item.room, item.id)
        for item in home.items
        for mesh in asset_meshes(item.asset)
    ]
    if back_faces:
        parts = [replace(part, mesh=part.mesh.with_back_faces()) for part in parts]
    return parts + [Part(mesh, room.id) for room in home.rooms for mesh in _shell(home, room)]


@lru_cache(maxsize=32)
def item_solid(item: Item) -> Solid:
    return Solid(moved(asset_triangles(item.asset), item.matrix))


def line_of_sight(home: Home, eye: Array, point: Array, ignore: Item | None = None) -> bool:
    """Whether nothing but `ignore` lies between two points that are lower than a doorway."""
    line = shapely.LineString([eye[:2], point[:2]])
    if any(line.intersects(shapely.box(*wall.rectangle)) for wall in home.walls if not wall.bottom):
        return False
    crossed = (item for item in home.items if item != ignore and line.intersects(item.footprint))
    return all(item_solid(item).first_hit(eye, point) is None for item in crossed)


def _shell(home: Home, room: Room) -> Iterator[Mesh]:
    x0, y0, x1, y1 = room.plot.bounds
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    walls = [wall for wall in home.walls if wall.room == room.id]
    yield from (_skirting(wall) for wall in walls if not wall.bottom)
    for wall in walls:
        low, high = (*wall.rectangle[:2], wall.bottom), (*wall.rectangle[2:], CEILING_HEIGHT)
        yield _finished(Mesh.box(low, high, WHITE), room.walls)
    floor = [(x, y, 0.0) for x, y in corners]
    yield Mesh.quad(floor, room.floor.color, _floor_image(home, room), UNIT_SQUARE)
    yield Mesh.quad([(x, y, CEILING_HEIGHT) for x, y in reversed(corners)], WHITE)


def _floor_image(home: Home, room: Room) -> Array:
    """Shadows are too slow to draw in software, so soft ones are painted under the furniture."""
    low, high = np.reshape(room.plot.bounds, (2, 2))
    footprints = [
        shapely.get_coordinates(item.footprint) - low
        for item in home.items_in(room)
        if item.role == "furniture"
    ]
    return shaded_floor(room.floor.pattern, high - low, footprints)


def _skirting(wall: Wall) -> Mesh:
    x0, y0, x1, y1 = np.add(wall.rectangle, np.array([-1, -1, 1, 1]) * SKIRTING_DEPTH)
    return Mesh.box((x0, y0, 0.0), (x1, y1, SKIRTING_HEIGHT), WHITE)


def _finished(mesh: Mesh, finish: Finish) -> Mesh:
    """Lays the pattern out in world coordinates, so that it runs on from wall to wall."""
    texture = pattern_image(finish.pattern)
    x, y, z = np.moveaxis(mesh.triangles, -1, 0) / PATTERN_METRES
    uv = None if texture is None else np.dstack([x + y, z])
    return replace(mesh, color=finish.color, texture=texture, uv=uv)
