"""The description of a home that every renderer works from.

Metres and radians, z up, the floor at z = 0. `Home.model_dump_json()` and
`Home.model_validate_json()` store and restore it exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict

from cow_nav.geometry import Array, Pose
from cow_nav.sim.catalogue import Role
from cow_nav.sim.mesh import WHITE, Color
from cow_nav.sim.textures import Finish

CEILING_HEIGHT = 2.5
DOORWAY_HEIGHT = 2.05
WALL_DEPTH = 0.05  # each room has walls of its own, so those between two rooms are twice this
SKIRTING_DEPTH = 0.012
NAMING_DISTANCE = 0.15  # how far from a thing a position may be and still name it

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # least x, least y, greatest x, greatest y
RoomType = Literal["living room", "kitchen", "bedroom", "bathroom", "study"]
Relation = Literal["floor", "wall", "on", "under", "in"]


@dataclass(frozen=True)
class Room:
    id: int  # its index in `Home.rooms`
    type: RoomType
    rectangle: Rectangle  # between the faces of its walls
    floor: Finish
    walls: Finish

    @cached_property
    def outline(self) -> shapely.Polygon:
        return shapely.box(*self.rectangle)

    @cached_property
    def plot(self) -> shapely.Polygon:
        """The room with its walls. Plots tile the home."""
        return self.outline.buffer(WALL_DEPTH, join_style="mitre")


@dataclass(frozen=True)
class Wall:
    """A box that reaches up to the ceiling. One above a doorway starts at `bottom`."""

    room: int
    rectangle: Rectangle
    bottom: float = 0.0


@dataclass(frozen=True)
class Doorway:
    rooms: tuple[int, int]
    ends: tuple[Point, Point]  # on the line where the two plots meet

    @cached_property
    def line(self) -> shapely.LineString:
        return shapely.LineString(self.ends)

    def passage(self, depth: float) -> shapely.Polygon:
        """The floor of the opening, and `depth` into each room."""
        return self.line.buffer(WALL_DEPTH + depth, cap_style="flat")


@dataclass(frozen=True)
class Light:
    color: Color = WHITE  # a darker one dims the home
    azimuth: float = 0.0  # where the main light comes from


@dataclass(frozen=True)
class Item:
    """A placed asset. Its box is centred on `pose`, faces along it and rises from `z`."""

    id: int
    asset: str  # a key of `catalogue.assets()`
    category: str
    role: Role
    color: str
    material: str
    size_word: str
    room: int
    pose: Pose
    z: float
    size: tuple[float, float, float]  # depth, width, height
    relation: Relation
    support: int | None = None  # the id of what it is on, under or in

    @property
    def is_small(self) -> bool:
        return self.role in ("small", "uncommon")

    @property
    def top(self) -> float:
        return self.z + self.size[2]

    @property
    def position(self) -> Array:
        """The centre of its box."""
        return np.array([self.pose.x, self.pose.y, (self.z + self.top) / 2])

    @cached_property
    def matrix(self) -> Array:
        """World from the asset's own frame."""
        matrix = self.pose.matrix
        matrix[2, 3] = self.z
        return matrix

    @cached_property
    def footprint(self) -> shapely.Polygon:
        x, y = self.size[0] / 2, self.size[1] / 2
        corners = [(x, y), (-x, y), (-x, -y), (x, -y)]
        return shapely.Polygon([self.offset(*corner).xy for corner in corners])

    def offset(self, ahead: float, left: float, turn: float = 0.0) -> Pose:
        """A pose given relative to this item's."""
        x, y, yaw = self.pose.x, self.pose.y, self.pose.yaw
        cos, sin = math.cos(yaw), math.sin(yaw)
        return Pose(x + ahead * cos - left * sin, y + ahead * sin + left * cos, yaw + turn)

    def distance_to(self, xyz: Sequence[float] | Array) -> float:
        """From a point to the nearest part of its box."""
        across = self.footprint.distance(shapely.Point(xyz[0], xyz[1]))
        return math.hypot(across, max(self.z - xyz[2], xyz[2] - self.top, 0.0))


class Home(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: int
    rooms: tuple[Room, ...]
    walls: tuple[Wall, ...]
    doorways: tuple[Doorway, ...]
    light: Light = Light()
    items: tuple[Item, ...] = ()
    start: Pose = Pose(0.0, 0.0)

    @property
    def outline(self) -> shapely.Polygon:
        """The whole home, with its outer walls."""
        return shapely.GeometryCollection([room.plot for room in self.rooms]).envelope

    def item(self, item_id: int) -> Item:
        return {item.id: item for item in self.items}[item_id]

    def find(self, *categories: str) -> list[Item]:
        return [item for item in self.items if item.category in categories]

    def items_in(self, room: Room) -> list[Item]:
        return [item for item in self.items if item.room == room.id]

    def doorways_of(self, room: Room) -> list[Doorway]:
        return [doorway for doorway in self.doorways if room.id in doorway.rooms]

    def room_at(self, xy: Sequence[float] | Array) -> Room | None:
        inside = (room for room in self.rooms if shapely.intersects_xy(room.plot, xy[0], xy[1]))
        return next(inside, None)

    def object_at(self, xyz: Sequence[float] | Array, furniture_first: bool = False) -> Item | None:
        """What stands at a position. By default a small thing wins over the furniture around it."""
        near = [item for item in self.items if item.distance_to(xyz) <= NAMING_DISTANCE]
        return min(
            near,
            key=lambda item: (
                item.is_small == furniture_first,
                item.distance_to(xyz),
                math.prod(item.size),
            ),
            default=None,
        )
