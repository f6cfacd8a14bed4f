"""Errands: somewhere to go and something to look at there."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely import affinity

from cow_nav.control.planner import FreeSpace, Routes
from cow_nav.exploration import hiding
from cow_nav.exploration.survey import LEAST_GAIN, Scene, Survey
from cow_nav.exploration.viewpoints import Sight, standpoint
from cow_nav.geometry import Array, Pose
from cow_nav.localization.grounding import Match
from cow_nav.mapping.grid import FREE, LOW
from cow_nav.messages import XY, XYZ, Activity, Thing

MOST_INSPECTIONS = 2
MOST_PEEKS, LONGEST_WAY_ROUND = 4, 7.0
OVERHUNG_RANGE = 1.3
CORE, FEW_CELLS = 0.5, 12  # a share of a footprint's width; cells of the map
CAMERA_LOOKS_DOWN = 1.15  # how much further than at the image's very edge to stand

# Distances from the thing's nearest surface at the end of a search.
STAND_OFF, WITHIN_REACH, OUT_OF_REACH = 0.5, 0.8, 1.6


@dataclass(frozen=True)
class Errand:
    activity: Activity
    goal: Pose
    subject: Match | None = None
    focus: XYZ | None = None
    extent: XY = (0.0, 0.0)


class Logbook:
    """What has been tried, so that nothing is tried for ever."""

    def __init__(self) -> None:
        self.survey = Survey()
        self.unreachable: list[Array] = []
        self.inspected_from: dict[int, list[Array]] = defaultdict(list)
        self.scouted_from: dict[int, list[Array]] = defaultdict(list)
        self.peeked_from: dict[int, list[Pose]] = defaultdict(list)

    def record(self, errand: Errand, scene: Scene, reached: bool) -> None:
        if not reached:
            self.unreachable.append(errand.goal.xy)
        elif errand.subject is None:
            self.survey.give_up_on(scene, errand.goal)
        elif errand.activity == "scouting":
            self.scouted_from[errand.subject.thing.id].append(errand.goal.xy)
        elif errand.activity == "peeking":
            self.peeked_from[errand.subject.thing.id].append(errand.goal)
        else:
            self.inspected_from[errand.subject.thing.id].append(errand.goal.xy)

    def inspections(self, thing: Thing) -> int:
        return len(self.inspected_from[thing.id])

    def still_worthwhile(self, errand: Errand, scene: Scene, thorough: bool) -> bool:
        """A view that was seen on the way there need not be reached."""
        return bool(errand.subject) or (
            self.survey.gain(scene, errand.goal, thorough) > LEAST_GAIN / 2
        )


class Errands:
    """The errands that can be run from one scene. Each method gives None if there is none."""

    def __init__(self, scene: Scene, log: Logbook, radius: float, inspects: bool) -> None:
        self._scene, self._log, self._radius, self._inspects = scene, log, radius, inspects

    @cached_property
    def _routes(self) -> Routes:
        return Routes(FreeSpace(self._scene.occupancy, self._radius), self._scene.pose.xy)

    def cost_of(self, errand: Errand) -> float:
        """In metres of driving."""
        return float(self._routes.cost.at(errand.goal.xy, 0.0))

    def explore(self, thorough: bool, pull: Match | None) -> Errand | None:
        towards = np.array(pull.thing.position[:2]) if pull else None
        log = self._log
        view = log.survey.next_view(self._scene, self._routes, thorough, towards, log.unreachable)
        return Errand("exploring", view) if view else None

    def find_way(self, match: Match) -> Errand | None:
        """A view that may open a way to a thing."""
        spot, log = np.array(match.thing.position[:2]), self._log
        view = log.survey.view_towards(self._scene, self._routes, spot, log.unreachable)
        return Errand("exploring", view) if view else None

    def go_to(self, match: Match) -> Iterator[Errand | None]:
        """The ways to end the search at a thing, best first."""
        if core := self._core(match.thing):
            yield self._approach(match, core, WITHIN_REACH)
        yield self._approach(match, match.thing.footprint, WITHIN_REACH)
        yield self.scout(match)
        yield self._approach(match, match.thing.footprint, OUT_OF_REACH)

    def _approach(self, match: Match, body: shapely.Geometry, furthest: float) -> Errand | None:
        thing = match.thing
        spot = np.array(thing.position)
        sight = Sight(spot, 0.0, STAND_OFF + self._radius / 2, furthest, body)
        found = standpoint(_past_itself(sight, thing), self._routes, self._log.unreachable)
        return Errand("approaching", found[0], match) if found else None

    def _core(self, thing: Thing) -> shapely.Geometry | None:
        """The solid middle of a large thing. Its footprint may take in floor and neighbours."""
        middle = affinity.scale(thing.footprint, CORE, CORE, origin=thing.position[:2])
        near = self._scene.occupancy.near(np.array(thing.position), thing.size)
        solid = near.centres(*np.nonzero(near.cells > FREE))
        solid = solid[shapely.contains_xy(middle, *solid.T)]
        return shapely.MultiPoint(solid).convex_hull if len(solid) > FEW_CELLS else None

    def scout(self, match: Match) -> Errand | None:
        """A look at the floor before a thing, for when none is known on which to go near it."""
        thing, blind = match.thing, self._scene.candidates.blind_radius
        used = self._log.scouted_from[thing.id]
        if len(used) >= MOST_INSPECTIONS:
            return None
        edge = shapely.shortest_line(thing.footprint, shapely.Point(thing.seen_from))
        spot = np.array(edge.interpolate(STAND_OFF).coords[0])
        sight = Sight(spot, blind + 0.3, blind + 0.6, blind + 2.0, None, LOW, 0.2)
        found = standpoint(sight, self._routes, self._log.unreachable + used)
        return Errand("scouting", found[0], match) if found else None

    def inspect(self, match: Match, surroundings: float = 0.0) -> Errand | None:
        """A close look from a new side, which takes in `surroundings` around the thing."""
        thing = match.thing
        if not self._inspects or self._log.inspections(thing) >= MOST_INSPECTIONS:
            return None
        below_camera = max(0.0, 1 - thing.bottom / self._scene.candidates.camera_height)
        in_view = CAMERA_LOOKS_DOWN * below_camera * self._scene.candidates.blind_radius
        nearest = max(0.6, min(in_view, 2.0), 0.6 * thing.size)
        if self._is_overhung(thing):
            nearest = max(nearest, OVERHUNG_RANGE)
        sight = Sight(np.array(thing.position), nearest, nearest + 0.3, nearest + 1.3)
        used = self._log.unreachable + self._log.inspected_from[thing.id]
        found = standpoint(_past_itself(sight, thing), self._routes, used)
        extent = 2.5 * thing.size + 2 * surroundings, 2.5 * thing.size + surroundings / 2
        return Errand("inspecting", found[0], match, thing.position, extent) if found else None

    def _is_overhung(self, thing: Thing) -> bool:
        """On the floor with furniture all round it on the map, so hidden from close by."""
        around = self._scene.occupancy.near(np.array(thing.position), thing.size / 2 + 0.1).cells
        hemmed_in = np.count_nonzero(around != FREE) > 0.7 * around.size  # none, beyond the map
        return thing.top < 0.35 and thing.size < 0.5 and bool(hemmed_in)

    def peek(self, kind: str, place: Match) -> Errand | None:
        done = self._log.peeked_from[place.thing.id]
        if len(done) >= MOST_PEEKS:
            return None
        sights = hiding.peeks(kind, place.thing)
        if kind == "in":
            sights = [_past_itself(sight, place.thing) for sight in sights]
        options = [
            (found, sight)
            for sight in sights
            if not any(sight.granted_at(pose) for pose in done)
            and (found := standpoint(sight, self._routes, self._log.unreachable))
        ]
        if not options:
            return None
        (goal, cost), sight = min(options, key=lambda option: option[0][1])
        if done and cost > LONGEST_WAY_ROUND:
            return None
        extent = (place.thing.size,) * 2 if kind == "in" else hiding.PEEK_EXTENT
        return Errand("peeking", goal, place, tuple(sight.spot.tolist()), extent)


def _past_itself(sight: Sight, thing: Thing) -> Sight:
    """A tall thing does not hide its own middle."""
    own = max(0.25, min(0.5, thing.bottom), 0.55 * thing.size)
    return replace(sight, unblocked_within=own, seen_from=np.array(thing.seen_from))
