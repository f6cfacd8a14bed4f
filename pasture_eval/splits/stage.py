"""A home that is being dressed for one round of episodes."""

from collections.abc import Callable, Iterable
from random import Random

import numpy as np
import shapely

from cow_nav.geometry import Array, Pose
from cow_nav.sim.catalogue import Asset
from cow_nav.sim.furnisher import DoesNotFitError, Furnisher
from cow_nav.sim.home import Home, Item
from cow_nav.sim.placing import place_in, place_on, place_on_floor, place_under, remove_item
from cow_nav.sim.rooms import CLUTTER, LEFT_ON_SOFT_SURFACES, SOFT_SURFACES, SURFACES
from cow_nav.sim.scene import line_of_sight
from cow_nav.sim.space import open_floor
from pasture_eval.episode import Rig
from pasture_eval.splits.meaning import of_the_kind

LEAST_START_DISTANCE = 2.0
START_ROOM = 0.15  # beyond what a passage needs
EASY_REACH = 0.8
MOSTLY_HIDDEN = 0.25  # the share of the room's floor from which a hidden thing may show
ATTEMPTS, TWIN_ATTEMPTS = 40, 4


class Stage:
    """Each `put` adds an item to `home` and returns it, or raises `DoesNotFitError`."""

    def __init__(self, home: Home, rig: Rig, rng: Random, held_out: bool) -> None:
        self.home, self.rig, self.rng, self._held_out = home, rig, rng, held_out
        self.start = Pose(0.0, 0.0)

    def choose_start(self, away_from: Item | None) -> None:
        places = np.vstack([self._floor(room.id, START_ROOM) for room in self.home.rooms]).round(3)
        if away_from:
            distances = shapely.distance(away_from.footprint, shapely.points(places))
            places = places[distances >= LEAST_START_DISTANCE]
        x, y = places[self.rng.randrange(len(places))].tolist()
        self.start = Pose(x, y, round(self.rng.uniform(-np.pi, np.pi), 3))

    def clear(self, items: Iterable[Item]) -> None:
        for item in items:
            self.home = remove_item(self.home, item)

    def clear_kind(self, category: str) -> None:
        self.clear(of_the_kind(self.home, category))

    def add_twin(self, serves: Callable[[Home], bool]) -> None:
        """Another sofa or bed, in place of any armchair, if the home needs one to serve."""
        rooms = [room for room in self.home.rooms if room.type not in ("kitchen", "bathroom")]
        for room in () if serves(self.home) else TWIN_ATTEMPTS * rooms:
            home = self.home
            for armchair in set(home.find("armchair")) & set(home.items_in(room)):
                home = remove_item(home, armchair)
            furnisher = Furnisher(home, room, self.rng, self._held_out, bed_clearance=0)
            kind = self.rng.choice(("bed", "sofa")) if room.type == "bedroom" else "sofa"
            if furnisher.against_wall(kind) and serves(furnisher.home):
                self.home = furnisher.home
                return

    def put_in_sight(
        self, asset: Asset, suits: Callable[[Home, Item], bool] = lambda *_: True
    ) -> Item:
        """Where such a thing belongs if that can be, and where a robot can come up to it."""
        usual = [room for room in self.home.rooms if asset.category in CLUTTER[room.type]]
        others = [room for room in self.home.rooms if room.type != "bathroom"]
        kinds = SURFACES + (SOFT_SURFACES if asset.category in LEFT_ON_SOFT_SURFACES else ())
        for attempt in range(ATTEMPTS):
            room = self.rng.choice(usual if usual and attempt < ATTEMPTS / 2 else others)
            supports = [item for item in self.home.items_in(room) if item.category in kinds]
            home = None
            if self.rng.choice(asset.rests) == "floor":
                home = place_on_floor(self.home, asset, room, self.rng)
            elif supports:
                home = place_on(self.home, asset, self.rng.choice(supports), self.rng)
            if home and suits(home, item := home.items[-1]) and self._approachable(home, item):
                self.home = home
                return item
        raise DoesNotFitError

    def put_out_of_sight(self, asset: Asset, relation: str, cover: Item) -> Item:
        place = place_under if relation == "under" else place_in
        home = place(self.home, asset, cover, self.rng)
        if home is None or self._share_seeing(home, home.items[-1]) > MOSTLY_HIDDEN:
            raise DoesNotFitError
        self.home = home
        return home.items[-1]

    def _approachable(self, home: Home, item: Item) -> bool:
        """A quick test. The proof on the real meshes comes once the stage is set."""
        if item.footprint.distance(shapely.Point(self.start.xy)) < LEAST_START_DISTANCE:
            return False
        places = self._floor(item.room)
        near = places[np.linalg.norm(places - item.pose.xy, axis=1) <= EASY_REACH]
        return any(self._sees(home, place, item) for place in near[::3])

    def _share_seeing(self, home: Home, item: Item) -> float:
        return float(np.mean([self._sees(home, xy, item) for xy in self._floor(item.room)[::7]]))

    def _sees(self, home: Home, xy: Array, item: Item) -> bool:
        return line_of_sight(home, np.append(xy, self.rig.camera_height), item.position, item)

    def _floor(self, room: int, spare: float = 0.0) -> Array:
        """A lattice of the places in a room where a robot has space."""
        floor = open_floor(self.home, self.home.rooms[room]).buffer(-spare)
        x0, y0, x1, y1 = self.home.rooms[room].rectangle
        places = np.mgrid[x0:x1:0.1, y0:y1:0.1].reshape(2, -1).T
        return places[shapely.contains_xy(floor, *places.T)]
