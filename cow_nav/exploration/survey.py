"""Frontiers and close inspection as one choice: the view that shows most for its cost."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from cow_nav.control.planner import Routes
from cow_nav.exploration.frontiers import find_chokes
from cow_nav.exploration.viewpoints import away_from
from cow_nav.geometry import Array, Pose, wrap_angle
from cow_nav.mapping import coverage
from cow_nav.mapping.grid import FREE, TALL, UNKNOWN, Grid
from cow_nav.messages import Candidates

RAYS = 48
STEP = 0.1
REACH = 3.2
SPACING = 0.3
MOST_PLACES, NEAREST_PLACES = 160, 40
VIEW_SHARE = 0.85  # the very edge of the image is not to be relied on

# Worth of a square metre, against one of unknown floor beyond a frontier.
FURNITURE_WORTH, FLOOR_WORTH, CHOKE_WORTH = 1.5, 0.12, 25.0
LEAST_GAIN = 0.35
# Costs, in metres of driving.
COST_OF_A_LOOK, COST_PER_RADIAN, COST_OF_RISK = 0.5, 0.45, 8.0
PULL_RANGE, PULL = 2.0, 3.0
NARROW_RING, BERTH = 1.0, 0.6  # a blind radius, and the room to keep for each metre more of it

_ANGLES = np.arange(RAYS) * math.tau / RAYS
_RANGES = np.arange(2 * STEP, REACH, STEP, dtype=np.float32)
_OFFSETS = (np.c_[np.cos(_ANGLES), np.sin(_ANGLES)][:, None] * _RANGES[:, None]).astype(np.float32)
_AREAS = _RANGES * STEP * math.tau / RAYS

_OBSTACLE, _SCREEN, _UNKNOWN, _FURNITURE, _FLOOR, _CHOKE = (1 << bit for bit in range(6))


@dataclass(frozen=True)
class Scene:
    """All that the explorer knows at one moment."""

    now: float
    pose: Pose
    occupancy: Grid
    coverage: Grid
    candidates: Candidates


class Survey:
    def __init__(self) -> None:
        self._tried: Grid | None = None
        self._chokes: Grid | None = None

    def next_view(
        self, scene: Scene, routes: Routes, thorough: bool, pull: Array | None, used: list[Array]
    ) -> Pose | None:
        """The best view to go to, or None once nothing is left that is worth one.

        Unless `thorough`, only unknown floor counts. Views near `pull` are preferred.
        """
        if view := self._next_view(scene, routes, thorough, pull, used):
            return view
        self._chokes = find_chokes(routes)
        return self._next_view(scene, routes, thorough, pull, used)

    def view_towards(
        self, scene: Scene, routes: Routes, spot: Array, used: list[Array]
    ) -> Pose | None:
        """A view of unseen floor from the places nearest to a spot to which no way is known."""
        self._chokes = find_chokes(routes)
        places, costs = _places(scene, routes, SPACING, used)
        near = np.argsort(np.linalg.norm(places - spot, axis=1), kind="stable")[:NEAREST_PLACES]
        gains = _view_gains(self._interest(scene, False), places[near], scene.candidates)
        if gains.max(initial=0) < LEAST_GAIN:
            return None
        return _best_view(scene.pose, places[near], costs[near], gains, spot)

    def _next_view(
        self, scene: Scene, routes: Routes, thorough: bool, pull: Array | None, used: list[Array]
    ) -> Pose | None:
        spacing = SPACING if self._chokes is None else SPACING / 2
        places, costs = _places(scene, routes, spacing, used)
        order = np.argsort(costs, kind="stable")
        interest = self._interest(scene, thorough)
        # Nearest places first, so that the work does not grow with the home until it must.
        for batch in np.split(order, range(MOST_PLACES, len(order), MOST_PLACES)):
            gains = _view_gains(interest, places[batch], scene.candidates)
            if gains.max(initial=0) >= LEAST_GAIN:
                return _best_view(scene.pose, places[batch], costs[batch], gains, pull)
        return None

    def gain(self, scene: Scene, view: Pose, thorough: bool) -> float:
        """What a view would still show."""
        gains = _view_gains(self._interest(scene, thorough), view.xy[None], scene.candidates)
        return float(gains[0, round(view.yaw / math.tau * RAYS) % RAYS])

    def give_up_on(self, scene: Scene, view: Pose) -> None:
        """Whatever this view promised and did not show is not worth another."""
        interest = self._interest(scene, thorough=True)
        worth = _worth(interest, view.xy[None], scene.candidates.blind_radius)[0]
        worth[np.abs(wrap_angle(_ANGLES - view.yaw)) > scene.candidates.field_of_view / 2] = 0
        tried = self._tried or Grid.around(view.xy, 2 * STEP, np.array(False))
        self._tried = tried = tried.grown(view.xy, REACH + STEP, False)
        tried.cells[tried.index(view.xy + _OFFSETS[worth > 0])] = True

    def _interest(self, scene: Scene, thorough: bool) -> Grid:
        """For each cell, flags for what it blocks and what there is to learn of it."""
        grid = scene.occupancy
        cells, thick = grid.cells, np.ones((3, 3), np.uint8)
        obstacle = cv2.dilate((cells > FREE).view(np.uint8), thick)
        screen = cv2.dilate((cells == TALL).view(np.uint8), thick)
        wanted = (cells == UNKNOWN) * np.uint8(_UNKNOWN)
        if self._chokes is not None:
            wanted[self._chokes.resampled(grid) & (cells == UNKNOWN)] = _CHOKE
        if thorough:
            far = (scene.coverage.resampled(grid) & coverage.UP_CLOSE) == 0
            wanted[far & (cells == FREE)] = _FLOOR
            wanted[far & (obstacle > screen)] = _FURNITURE
        if self._tried is not None:
            wanted[self._tried.resampled(grid)] = 0
        return grid.holding(obstacle * _OBSTACLE | screen * _SCREEN | wanted)


def _places(scene: Scene, routes: Routes, spacing: float, used: list[Array]) -> tuple[Array, Array]:
    """Where a view may be taken from, and what it costs to go there."""
    places, costs = routes.places(spacing)
    # Low things stand by walls and furniture, which is where a camera with a wide blind ring
    # would back up to for a view.
    berth = BERTH * (scene.candidates.blind_radius - NARROW_RING)
    if berth > 0:
        unseen = (scene.coverage.at(places, 0) & coverage.FLOOR_SEEN == 0) & (costs > 0)
        costs = costs + COST_OF_RISK * unseen * (1 - routes.space.room_at(places) / berth).clip(0)
    usable = away_from(places, used, SPACING)
    return places[usable], costs[usable]


def _worth(interest: Grid, places: Array, blind_radius: float) -> Array:
    """What each sample (place, ray, range) would add if it were in view."""
    # With x and y in planes of their own, the arithmetic is several times faster.
    planes = [np.add.outer(places[:, i].astype(np.float32), _OFFSETS[..., i]) for i in (0, 1)]
    flags = interest.at(np.moveaxis(np.array(planes), 0, -1), _UNKNOWN)
    flags |= np.bitwise_or.accumulate(flags & (_OBSTACLE | _SCREEN), axis=2)
    return _worth_by_flags(blind_radius)[flags, np.arange(len(_RANGES))]


def _worth_by_flags(blind_radius: float) -> Array:
    """For each set of flags and each range. What blocks a ray counts at all ranges beyond."""
    flags = np.arange(2 * _CHOKE)[:, None]
    floor_shows = ((flags & _OBSTACLE) == 0) & (blind_radius + STEP < _RANGES)
    close = ((flags & _SCREEN) == 0) & (_RANGES < coverage.CLOSE_RANGE - 2 * STEP)
    close &= blind_radius / 2 + STEP < _RANGES
    return _AREAS * (
        (floor_shows & (flags & _UNKNOWN > 0))
        + (floor_shows & (flags & _CHOKE > 0)) * np.float32(CHOKE_WORTH)
        + (close & (flags & _FURNITURE > 0)) * np.float32(FURNITURE_WORTH)
        + (close & (flags & _FLOOR > 0)) * np.float32(FLOOR_WORTH)
    )


def _view_gains(interest: Grid, places: Array, camera: Candidates) -> Array:
    """The gain of each (place, heading)."""
    rays_in_view = int(VIEW_SHARE * camera.field_of_view / math.tau * RAYS / 2) * 2 + 1
    per_ray = _worth(interest, places, camera.blind_radius).sum(2)
    return uniform_filter1d(per_ray, rays_in_view, axis=1, mode="wrap") * rays_in_view


def _best_view(pose: Pose, places: Array, costs: Array, gains: Array, pull: Array | None) -> Pose:
    offsets = places - pose.xy
    course = np.where(costs > 0, np.arctan2(offsets[:, 1], offsets[:, 0]), pose.yaw)[:, None]
    turning = np.abs(wrap_angle(course - pose.yaw)) + np.abs(wrap_angle(_ANGLES - course))
    # The root has it finish one room before the next, and so saves coming back.
    value = np.sqrt(gains.clip(0)) / (COST_OF_A_LOOK + costs[:, None] + COST_PER_RADIAN * turning)
    if pull is not None:
        value *= 1 + PULL * np.exp(-np.linalg.norm(places - pull, axis=1) / PULL_RANGE)[:, None]
    place, ray = np.unravel_index(np.where(gains >= LEAST_GAIN, value, 0).argmax(), value.shape)
    x, y = places[place].tolist()
    return Pose(x, y, float(wrap_angle(_ANGLES[ray])))
