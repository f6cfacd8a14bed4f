"""The CoW paper's agent, on our map and planner.

It turns 270 degrees, then walks to the nearest frontier. One relevant pixel off the floor commits
it: it walks there, faces it and stops within a metre. With no plan left it starts afresh.
"""

import math
import re

import numpy as np

from cow_nav.control.planner import FreeSpace, Routes
from cow_nav.exploration.frontiers import find_frontiers
from cow_nav.exploration.viewpoints import Sight, standpoint
from cow_nav.geometry import Array, Frame, Pose
from cow_nav.mapping.grid import LOW, Grid
from cow_nav.mapping.occupancy import OccupancyMap
from pasture_eval.agents.pilot import ARRIVAL_DISTANCE, Pilot, settings_for, turn_to_face
from pasture_eval.agents.relevancy import RELEVANCIES, Relevancy
from pasture_eval.interface import Action, Observation, Stop, Task

OPENING_TURNS = 9
FLOOR_HEIGHT = 0.05
STOP_DISTANCE = 1.0
SAME_SPOT = 0.35
FRONTIER_PIECE = 20  # cells; a long frontier is visited a metre at a time
MOST_PLANS = 8  # in one step
# The paper's prompts put "a" before the description, so it must not bring its own.
_OPENING = re.compile(r"^(find )?(the|an?|my|some) ", re.IGNORECASE)


class Cow:
    _map: OccupancyMap | None

    def __init__(self, relevancy: str | Relevancy = "owl", threshold: float | None = None) -> None:
        self._relevancy = RELEVANCIES[relevancy]() if isinstance(relevancy, str) else relevancy
        if threshold is not None:
            self._relevancy.threshold = float(threshold)

    def reset(self, task: Task) -> None:
        self._task, self._text = task, _OPENING.sub("", task.target)
        self._pilot = Pilot(task.radius)
        self._start_afresh()

    def act(self, observation: Observation) -> Action | Stop:
        frame, pose = observation.frame, observation.odometry
        self._map = self._map or OccupancyMap(settings_for(self._task), frame)
        self._map.update(frame, pose)
        if (held := self._pilot.bump(pose)) and held.bump:
            self._map.mark_bump(np.array(held.bump))
        self._commit(self._detections(frame), pose)
        grid = self._map.grid
        answer = self._approach(grid, pose) or self._spin() or self._explore(grid, frame, pose)
        if answer is None:
            self._start_afresh()
        return answer or Action.LEFT

    def _start_afresh(self) -> None:
        self._map = None
        self._turns_left = OPENING_TURNS
        self._detection: Array | None = None
        self._frontier: tuple[Array, Pose] | None = None  # and where to see it from
        self._spent_frontiers: list[Array] = []
        self._out_of_reach: list[Array] = []

    def _detections(self, frame: Frame) -> Array:
        size = np.array(frame.depth.shape[::-1])
        pixels = self._relevancy(frame.color, self._text) * size
        columns, rows = pixels.astype(int).clip(0, size - 1).T
        points = frame.unproject(rows, columns)
        return points[(frame.depth[rows, columns] > 0) & (points[:, 2] > FLOOR_HEIGHT)]

    def _commit(self, detections: Array, pose: Pose) -> None:
        known = [] if self._detection is None else [self._detection]
        fresh = [point for point in detections if not _among(point, self._out_of_reach)]
        self._detection = min(known + fresh, key=pose.distance_to, default=None)

    def _approach(self, grid: Grid, pose: Pose) -> Action | Stop | None:
        point = self._detection
        if point is None:
            return None
        if pose.distance_to(point) <= STOP_DISTANCE:
            x, y, z = point.tolist()
            return turn_to_face(pose.bearing_to(point)) or Stop("found", (x, y, z))
        routes = self._routes(grid, pose)
        beside = Sight(point, 0.0, STOP_DISTANCE / 2, STOP_DISTANCE - ARRIVAL_DISTANCE / 2)
        found = standpoint(beside, routes, [])
        answer = self._pilot.steer(grid, pose, found[0] if found else _nearest_to(point, routes))
        if isinstance(answer, Action):
            return answer
        self._out_of_reach.append(point)
        self._detection = None
        return None

    def _spin(self) -> Action | None:
        self._turns_left -= 1
        return Action.LEFT if self._turns_left >= 0 else None

    def _explore(self, grid: Grid, frame: Frame, pose: Pose) -> Action | None:
        frontiers = find_frontiers(grid)
        for _ in range(MOST_PLANS):
            if not (self._frontier and any(_among(self._frontier[0], f) for f in frontiers)):
                self._frontier = self._nearest_frontier(frontiers, grid, frame, pose)
            if self._frontier is None:
                return None
            answer = self._pilot.steer(grid, pose, self._frontier[1])
            if isinstance(answer, Action):
                return answer
            self._spent_frontiers.append(self._frontier[0])
            self._frontier = None
        return Action.LEFT

    def _nearest_frontier(
        self, frontiers: list[Array], grid: Grid, frame: Frame, pose: Pose
    ) -> tuple[Array, Pose] | None:
        """The robot stops short of it, since a level camera cannot see the floor at its feet."""
        routes, near = self._routes(grid, pose), frame.blind_radius + 0.1
        spots = [spot for cells in frontiers for spot in cells[_middles(len(cells))]]
        plans = [
            (found[1], spot, found[0])
            for spot in spots
            if not _among(spot, self._spent_frontiers)
            and (found := standpoint(Sight(spot, near, near, 2 * near, None, LOW, 0.1), routes, []))
        ]
        return min(plans, key=lambda plan: plan[0])[1:] if plans else None

    def _routes(self, grid: Grid, pose: Pose) -> Routes:
        return Routes(FreeSpace(grid, self._task.radius), pose.xy)


def _middles(count: int) -> Array:
    pieces = math.ceil(count / FRONTIER_PIECE)
    return ((np.arange(pieces) + 0.5) * count / pieces).astype(int)


def _among(point: Array, others: list[Array] | Array) -> bool:
    return len(others) > 0 and np.linalg.norm(np.subtract(others, point), axis=1).min() < SAME_SPOT


def _nearest_to(point: Array, routes: Routes) -> Pose:
    places, _ = routes.places(0.1)
    x, y = places[np.linalg.norm(places - point[:2], axis=1).argmin()].tolist()
    return Pose(x, y, math.atan2(point[1] - y, point[0] - x))
