"""Our topics, each defined once. Names are relative to the nodes' namespace."""

import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import ColorRGBA, Empty, Header, String
from transforms3d.quaternions import mat2quat
from visualization_msgs.msg import Marker, MarkerArray

from cow_nav.geometry import Array, Pose
from cow_nav.mapping.grid import Grid
from cow_nav.messages import Candidates, Look, Progress, Result, Status, Thing, Truth
from cow_nav.ros.node import EVERY, EVERY_LATCHED, LATCHED, NEWEST, Channel, json_channel
from cow_nav.sensors.images import color_pixels, stamp_of


class StampedGrid(NamedTuple):
    grid: Grid
    stamp: float


def pose_message(matrix: Array) -> PoseMessage:
    w, x, y, z = mat2quat(matrix[:3, :3]).tolist()
    return PoseMessage(position=_point(matrix[:3, 3]), orientation=Quaternion(x=x, y=y, z=z, w=w))


def image_message(pixels: Array, header: Header, encoding: str = "rgb8") -> Image:
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, encoding=encoding)
    message.step = pixels[0].nbytes
    message.data = array.array("B", pixels.tobytes())  # an ndarray is checked byte by byte
    return message


def compressed_message(data: bytes, header: Header, kind: str = "jpeg") -> CompressedImage:
    return CompressedImage(header=header, format=kind, data=array.array("B", data))


def _point(values: Any) -> Point:
    return Point(**dict(zip("xyz", map(float, values), strict=False)))


def _pack_grid(value: StampedGrid, header: Header) -> OccupancyGrid:
    grid = value.grid
    message = OccupancyGrid(header=header, data=array.array("b", grid.cells.tobytes()))
    message.info.height, message.info.width = grid.cells.shape
    message.info.resolution, message.info.origin.position = grid.resolution, _point(grid.origin)
    return message


def _unpack_grid(message: OccupancyGrid) -> StampedGrid:
    info, corner = message.info, message.info.origin.position
    cells = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    return StampedGrid(
        Grid(cells, (corner.x, corner.y), round(info.resolution, 6)), stamp_of(message)
    )


def _pack_pose(pose: Pose, header: Header) -> PoseStamped:
    return PoseStamped(header=header, pose=pose_message(pose.matrix))


def _pack_position(xyz: Sequence[float], header: Header) -> PoseStamped:
    return PoseStamped(header=header, pose=PoseMessage(position=_point(xyz)))


def _pack_path(points: Array, header: Header) -> Path:
    return Path(header=header, poses=[_pack_position(point, header) for point in points[::3]])


def _unpack_path(message: Path) -> Array:
    return np.array([(step.pose.position.x, step.pose.position.y) for step in message.poses])


def _pack_frontiers(points: Array, header: Header) -> Marker:
    marker = Marker(header=header, type=Marker.POINTS, points=[_point(xy) for xy in points[::2]])
    marker.color, marker.scale.x, marker.scale.y = ColorRGBA(r=1.0, g=0.6, a=1.0), 0.06, 0.06
    return marker


def _pack_things(things: Sequence[Thing], header: Header) -> MarkerArray:
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for thing in things:
        colour = ColorRGBA(r=0.9, g=0.2, b=0.6, a=max(0.3, thing.confidence))
        common = {"header": header, "id": thing.id, "color": colour}
        outline = Marker(ns="outlines", type=Marker.LINE_STRIP, **common)
        outline.points = [_point((*xy, thing.top)) for xy in (*thing.corners, thing.corners[0])]
        label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, **common)
        label.text = f"{thing.noun} {thing.confidence:.2f}"
        label.pose.position = _point((*thing.position[:2], thing.top + 0.2))
        outline.scale.x, label.scale.z = 0.02, 0.18
        markers += [outline, label]
    return MarkerArray(markers=markers)


TARGET: Channel[str] = Channel(
    "target", String, EVERY, lambda text, _: String(data=text), lambda message: message.data
)
CANCEL: Channel[None] = Channel("cancel", Empty, EVERY, lambda *_: Empty())
STATUS = json_channel("status", Status, LATCHED)
RESULT = json_channel("result", Result, EVERY_LATCHED)
ANSWER = Channel("answer", PoseStamped, LATCHED, _pack_position)
GOAL = Channel("goal", PoseStamped, LATCHED, _pack_pose)

MAP = Channel("map", OccupancyGrid, LATCHED, _pack_grid, _unpack_grid)
COVERAGE = Channel("coverage", OccupancyGrid, LATCHED, _pack_grid, _unpack_grid)
CANDIDATES = json_channel("candidates", Candidates, NEWEST)
LOOK = json_channel("look", Look, LATCHED)
PROGRESS = json_channel("progress", Progress, EVERY)
TRUTH = json_channel("truth", Truth, EVERY_LATCHED)

ROBOT = Channel("robot", PoseStamped, NEWEST, _pack_pose)
PATH = Channel("path", Path, NEWEST, _pack_path, _unpack_path)
FRONTIERS = Channel("frontiers", Marker, NEWEST, _pack_frontiers)
THINGS = Channel("things", MarkerArray, NEWEST, _pack_things)
RELEVANCY = Channel("relevancy", Image, NEWEST, image_message, color_pixels)
PICTURE = Channel("picture", CompressedImage, NEWEST, compressed_message, lambda m: bytes(m.data))
