"""When a Stop succeeds in a generated home, and how far away the nearest such pose is."""

import math
from functools import lru_cache

import numpy as np
import shapely
import trimesh
from skimage.graph import MCP_Geometric

from cow_nav.geometry import Array, Pose, wrap_angle
from cow_nav.sim.catalogue import asset_triangles
from cow_nav.sim.home import DOORWAY_HEIGHT, Home, Item
from cow_nav.sim.obstacles import ObstacleMap
from cow_nav.sim.scene import line_of_sight
from pasture_eval.episode import Episode, Rig
from pasture_eval.interface import Stop

SUCCESS_DISTANCE = 1.0
FACING = math.radians(45)
CLAIMS = ("found", "inferred")

SURFACE_SAMPLES = 3000
SIGHT_LINES = 32
CELL = 4  # obstacle cells to one of the lattice on which paths are measured


@lru_cache(maxsize=256)
def _asset_surface(asset: str) -> tuple[Array, float]:
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(asset_triangles(asset)), process=False)
    return trimesh.sample.sample_surface(mesh, SURFACE_SAMPLES, seed=0)[0], float(mesh.area)


def surface(item: Item, count: int = SURFACE_SAMPLES) -> tuple[Array, float]:
    """Points spread evenly over an item's mesh, in no order, and the mesh's area."""
    points, area = _asset_surface(item.asset)
    return points[:count] @ item.matrix[:3, :3].T + item.matrix[:3, 3], area


class Goal:
    def __init__(self, home: Home, item: Item, rig: Rig) -> None:
        self.item, self._home, self._eye_height = item, home, rig.camera_height
        points = surface(item)[0]
        self._points = points[points[:, 2] < DOORWAY_HEIGHT]
        self._walls = shapely.STRtree(
            [shapely.box(*w.rectangle) for w in home.walls if not w.bottom]
        )

    def reached_from(self, pose: Pose, within: float = SUCCESS_DISTANCE) -> bool:
        """Whether some of its surface is near enough, ahead, and in clear line of sight."""
        offsets = self._points[:, :2] - pose.xy
        bearings = wrap_angle(np.arctan2(offsets[:, 1], offsets[:, 0]) - pose.yaw)
        near = (np.hypot(*offsets.T) <= within) & (np.abs(bearings) <= FACING)
        eye = np.array([pose.x, pose.y, self._eye_height])
        points = self._points[near][:SIGHT_LINES]
        # Ruling out the lines through walls all at once is many times quicker.
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(eye, points), axis=1))
        points = np.delete(points, self._walls.query(lines, "intersects")[0], axis=0)
        return any(line_of_sight(self._home, eye, point, self.item) for point in points)

    def facing_from(self, xy: Array) -> Pose:
        """The pose at a place that faces the nearest part."""
        offsets = self._points[:, :2] - xy
        x, y = offsets[np.hypot(*offsets.T).argmin()]
        return Pose(float(xy[0]), float(xy[1]), math.atan2(y, x))


def succeeds(episode: Episode, goal: Goal | None, pose: Pose, stop: Stop | None) -> bool:
    """`stop` is None where the steps ran out."""
    outcome = stop.outcome if stop else "not_found"
    if goal is None:
        return outcome == "not_found"
    return outcome in (CLAIMS if episode.hidden else CLAIMS[:1]) and goal.reached_from(pose)


def spl(success: bool, shortest: float, travelled: float) -> float:
    return success * (shortest / travelled if travelled > shortest else 1.0)


class Paths:
    """The true shortest paths from a start, for a round robot."""

    def __init__(self, obstacles: ObstacleMap, start: Pose, radius: float) -> None:
        self._obstacles, self._start, self._radius = obstacles, start, radius
        fits = obstacles.distance[::CELL, ::CELL] >= radius
        self._search = MCP_Geometric(np.where(fits, 1.0, np.inf))
        costs, _ = self._search.find_costs([self._cell(start.xy)])
        rows, columns = np.nonzero(np.isfinite(costs))
        order = np.argsort(costs[rows, columns], kind="stable")
        self._places = obstacles.point(rows[order] * CELL, columns[order] * CELL)

    def nearest_finish(self, goal: Goal, within: float = SUCCESS_DISTANCE) -> Pose | None:
        near = shapely.distance(goal.item.footprint, shapely.points(self._places)) <= within
        poses = map(goal.facing_from, self._places[near])
        return next((pose for pose in poses if goal.reached_from(pose, within)), None)

    def length_to(self, finish: Pose) -> float:
        """Of the lattice path pulled taut, since lattice paths are up to 8% too long."""
        rows, columns = np.array(self._search.traceback(self._cell(finish.xy))).T * CELL
        path = np.vstack([self._start.xy, self._obstacles.point(rows, columns)])
        length, here = 0.0, 0
        while here < len(path) - 1:
            ahead = range(len(path) - 1, here + 1, -1)
            there = next((i for i in ahead if self._clear(path[here], path[i])), here + 1)
            length += float(np.linalg.norm(path[there] - path[here]))
            here = there
        return length

    def _clear(self, start: Array, end: Array) -> bool:
        samples = 2 + int(np.linalg.norm(end - start) / self._obstacles.resolution)
        room = self._obstacles.clearance(np.linspace(start, end, samples))
        return bool(room.min() >= self._radius - self._obstacles.resolution)

    def _cell(self, xy: Array) -> tuple[int, int]:
        row, column = self._obstacles.cell(xy)
        return round(int(row) / CELL), round(int(column) / CELL)
