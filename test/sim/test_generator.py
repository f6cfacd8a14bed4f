import math
from itertools import combinations

import numpy as np
import pytest

from cow_nav.sim.catalogue import assets
from cow_nav.sim.generator import generate_home
from cow_nav.sim.home import Home
from cow_nav.sim.mesh import bounds
from cow_nav.sim.placing import clearance_under
from cow_nav.sim.scene import item_solid


def placed(home, relation):
    return [item for item in home.items if item.relation == relation]


def test_a_seed_always_gives_the_same_home(home):
    assert generate_home(home.seed).model_dump_json() == home.model_dump_json()


def test_a_home_survives_json(home):
    assert Home.model_validate_json(home.model_dump_json()) == home


def test_a_home_is_a_furnished_apartment(any_home):
    assert 3 <= len(any_home.rooms) <= 5
    assert 40 <= sum(room.outline.area for room in any_home.rooms) <= 70
    assert {"bedroom", "living room"} <= {room.type for room in any_home.rooms}
    assert sum(item.is_small for item in any_home.items) >= 25
    assert all(any_home.find(category) for category in ("bed", "sofa", "TV", "fridge"))


def test_held_out_furniture_appears_only_when_asked_for(home):
    assert not any(assets()[item.asset].held_out for item in home.items)
    shifted = generate_home(3, held_out=True)
    assert all(assets()[item.asset].held_out for item in shifted.find("bed", "sofa"))
    assert {room.floor for room in shifted.rooms}.isdisjoint(room.floor for room in home.rooms)


def test_nothing_cuts_into_anything_else(any_home):
    solid = [item for item in any_home.items if item.category != "rug"]
    for large, small in combinations(solid, 2):
        if small.footprint.intersects(large.footprint):
            assert not item_solid(large).intrudes(small.footprint, small.z + 0.005, small.top)


def test_every_mesh_stays_inside_its_room(any_home):
    for item in any_home.items:
        low, high = bounds(item_solid(item).triangles)[:, :2]
        room_low, room_high = np.reshape(any_home.rooms[item.room].rectangle, (2, 2))
        assert (low > room_low - 0.002).all() and (high < room_high + 0.002).all(), item


def test_nothing_floats(any_home):
    for item in any_home.items:
        assert bounds(item_solid(item).triangles)[0, 2] == pytest.approx(item.z, abs=0.002), item
        if item.relation in ("on", "in"):
            support = item_solid(any_home.item(item.support))
            assert support.intrudes(item.footprint.buffer(0.001), item.z - 0.002, item.z + 0.002)
        elif item.relation == "wall":
            assert item.footprint.distance(any_home.rooms[item.room].outline.exterior) < 0.02
        else:
            assert item.z == 0


def test_every_room_can_be_reached_with_room_to_spare(any_home, obstacles):
    reachable = obstacles.reachable(any_home.start.xy, radius=0.18 + 0.15)
    x, y = obstacles.point(*np.nonzero(reachable)).T
    for x0, y0, x1, y1 in (room.rectangle for room in any_home.rooms):
        inside = (x > x0) & (x < x1) & (y > y0) & (y < y1)
        assert inside.sum() * obstacles.resolution**2 > 0.75


def test_the_start_is_in_the_open_and_not_in_a_bedroom(any_home, obstacles):
    assert obstacles.clearance(any_home.start.xy) >= 0.6
    assert any_home.room_at(any_home.start.xy).type != "bedroom"


def test_one_mug_is_under_a_bed_and_no_other_is_near(any_home):
    (mug,) = placed(any_home, "under")
    bed = any_home.item(mug.support)
    assert (mug.category, bed.category) == ("mug", "bed")
    assert clearance_under(bed, mug.pose.xy) > mug.top
    others = [other for other in any_home.find("mug") if other != mug]
    assert all(math.dist(other.pose.xy, mug.pose.xy) > 2 for other in others)


def test_the_thing_in_the_drawer_is_the_only_one_of_its_kind(any_home):
    (thing,) = placed(any_home, "in")
    assert any_home.item(thing.support).category == "chest of drawers"
    assert any_home.find(thing.category) == [thing]


def test_a_position_names_the_small_thing_before_the_furniture_over_it(home):
    (mug,) = placed(home, "under")
    bed = home.item(mug.support)
    assert home.object_at(mug.position + np.array([0.1, 0.0, 0.05])) == mug
    assert home.object_at(mug.position, furniture_first=True) == bed
    assert home.object_at((*bed.pose.xy, 0.1)) == bed
    assert home.object_at((*home.start.xy, 1.0)) is None
