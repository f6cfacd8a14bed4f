"""From a seed to a furnished home."""

import contextlib
import math
from random import Random

import numpy as np
import shapely

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, Pose
from cow_nav.sim.catalogue import Asset, variants
from cow_nav.sim.floorplan import draw_floorplan
from cow_nav.sim.furnisher import DoesNotFitError, Furnisher
from cow_nav.sim.home import Home, Item, Room
from cow_nav.sim.placing import ATTEMPTS, place_in, place_on, place_on_floor, place_under
from cow_nav.sim.rooms import CLUTTER, FURNISH, LEFT_ON_SOFT_SURFACES, SOFT_SURFACES, SURFACES
from cow_nav.sim.scene import line_of_sight
from cow_nav.sim.space import PASSAGE_RADIUS, open_floor

LAYOUT_ATTEMPTS = 50
ROOM_ATTEMPTS = 12
HIDING_ATTEMPTS = 12
FLOOR_AREA = (40.0, 70.0)
LEAST_SMALL_THINGS = 25
CLUTTER_SHARE = 0.8  # of the things that belong in a room, so that some are absent from a home
START_CLEARANCE = 0.65
DRAWER_THINGS = ("apple", "book")

EYE_HEIGHT = 0.87  # of the default robot's camera
PEEK_DISTANCES = (1.5, 1.8, 2.1)  # the hidden mug can be seen from these, and not from closer
PEEK_BEARINGS = (-0.5, -0.25, 0.0, 0.25, 0.5)
LEAST_PEEK_SPOTS = 5
CLOSE_BY = 0.5
HIDING_CLEARANCE = 0.16  # under a lower bed, a mug cannot be seen from anywhere in the room
MUG_ELBOW_ROOM = 0.35  # so that it is plainly under the bed and not beside a nightstand
MUG_FREE_DISTANCE = 2.0  # around the bed that hides one, even through a wall


def generate_home(seed: int, held_out: bool = False) -> Home:
    """The home of a seed. `held_out` uses furniture and finishes that other homes never have."""
    rng = Random(f"home {seed}")
    for _ in range(LAYOUT_ATTEMPTS):
        with contextlib.suppress(DoesNotFitError):
            return _build(draw_floorplan(seed, rng, held_out), rng, held_out)
    raise CowNavError(f"No home could be furnished from seed {seed}. Try another seed.")


def _build(home: Home, rng: Random, held_out: bool) -> Home:
    if not FLOOR_AREA[0] <= sum(room.outline.area for room in home.rooms) <= FLOOR_AREA[1]:
        raise DoesNotFitError
    main_bedroom = max((r for r in home.rooms if r.type == "bedroom"), key=lambda r: r.outline.area)
    home = _furnish(home, main_bedroom, rng, held_out, hide=True)
    for room in home.rooms:
        if room != main_bedroom:
            home = _furnish(home, room, rng, held_out, hide=False)
    for room in home.rooms:
        home = _scatter(home, room, rng)
    if sum(item.is_small for item in home.items) < LEAST_SMALL_THINGS:
        raise DoesNotFitError
    return home.model_copy(update={"start": _start(home, rng)})


def _furnish(home: Home, room: Room, rng: Random, held_out: bool, hide: bool) -> Home:
    for _ in range(ROOM_ATTEMPTS):
        with contextlib.suppress(DoesNotFitError):
            furnisher = Furnisher(home, room, rng, held_out, HIDING_CLEARANCE if hide else 0.0)
            FURNISH[room.type](furnisher)
            return _hide_mug(_fill_drawer(furnisher.home, rng), rng) if hide else furnisher.home
    raise DoesNotFitError


def _fill_drawer(home: Home, rng: Random) -> Home:
    asset = rng.choice(variants(rng.choice(DRAWER_THINGS)))
    for chest in home.find("chest of drawers"):
        if filled := place_in(home, asset, chest, rng):
            return filled
    raise DoesNotFitError


def _hide_mug(home: Home, rng: Random) -> Home:
    # A black mug would vanish in the bed's shadow.
    asset = rng.choice([mug for mug in variants("mug") if mug.color != "black"])
    for _ in range(HIDING_ATTEMPTS):
        hiding = place_under(home, asset, home.find("bed")[0], rng)
        if hiding is None:
            break
        mug = hiding.items[-1]
        others = [item.footprint for item in home.items if item.id != mug.support]
        if mug.footprint.distance(others).min() > MUG_ELBOW_ROOM and _seen_only_from_afar(
            hiding, mug
        ):
            return hiding
    raise DoesNotFitError


def _seen_only_from_afar(home: Home, thing: Item) -> bool:
    def eye(distance: float, bearing: float) -> Array:
        spot = thing.offset(distance * math.cos(bearing), distance * math.sin(bearing))
        return np.array([spot.x, spot.y, EYE_HEIGHT])

    floor = open_floor(home, home.rooms[thing.room])
    eyes = [eye(distance, bearing) for distance in PEEK_DISTANCES for bearing in PEEK_BEARINGS]
    eyes = [spot for spot in eyes if shapely.contains_xy(floor, *spot[:2])]
    rim = np.array([*thing.pose.xy, thing.top])
    return (
        len(eyes) >= LEAST_PEEK_SPOTS
        and not line_of_sight(home, eye(CLOSE_BY, 0.0), thing.position, thing)
        and sum(line_of_sight(home, spot, rim, thing) for spot in eyes) >= LEAST_PEEK_SPOTS
    )


def _scatter(home: Home, room: Room, rng: Random) -> Home:
    """Small things, which leave the hidden ones unambiguous and the mug in sight."""
    shut_away = {item.category for item in home.items if item.relation == "in"}
    mug = next(item for item in home.items if item.relation == "under")
    bed = home.find("bed")[0]  # the main bedroom is furnished first
    for category in CLUTTER[room.type]:
        if category in shut_away or rng.random() > CLUTTER_SHARE:
            continue
        fuller = _put_somewhere(home, rng.choice(variants(category)), room, rng)
        if fuller is None:
            continue
        added = fuller.items[-1]
        if category == mug.category and added.footprint.distance(bed.footprint) < MUG_FREE_DISTANCE:
            continue
        if room.id != mug.room or added.relation != "floor" or _seen_only_from_afar(fuller, mug):
            home = fuller
    return home


def _put_somewhere(home: Home, asset: Asset, room: Room, rng: Random) -> Home | None:
    if rng.choice(asset.rests) == "floor":
        return place_on_floor(home, asset, room, rng)
    kinds = SURFACES + (SOFT_SURFACES if asset.category in LEFT_ON_SOFT_SURFACES else ())
    supports = [item for item in home.items_in(room) if item.category in kinds]
    rng.shuffle(supports)
    return next(filter(None, (place_on(home, asset, support, rng) for support in supports)), None)


def _start(home: Home, rng: Random) -> Pose:
    floors = [open_floor(home, room) for room in home.rooms if room.type != "bedroom"]
    roomy = shapely.union_all(shapely.buffer(floors, PASSAGE_RADIUS - START_CLEARANCE))
    x0, y0, x1, y1 = home.outline.bounds
    for _ in range(ATTEMPTS**2):
        pose = Pose(rng.uniform(x0, x1), rng.uniform(y0, y1), rng.uniform(-math.pi, math.pi))
        if shapely.contains_xy(roomy, pose.x, pose.y):
            return pose
    raise DoesNotFitError
