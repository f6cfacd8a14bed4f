from dataclasses import replace

import numpy as np
import pytest
from boxworld import SETTINGS, Box, World, room

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from cow_nav.mapping.blindness import is_blinded
from cow_nav.mapping.grid import FREE, LOW, TALL, UNKNOWN
from cow_nav.mapping.occupancy import OccupancyMap

WALLS = room(-2, 3.02, -2, 2)
SHOE = Box((1.52, 1.7), (-0.1, 0.1), (0, 0.1))


def value(occupancy, x, y):
    return occupancy.grid.at(np.array([x, y]), UNKNOWN)


def test_floor_furniture_walls_and_the_unseen_are_told_apart():
    occupancy = World([*WALLS, SHOE]).mapped()
    found = [value(occupancy, *xy) for xy in [(1.2, 0), (1.53, 0), (3.03, 1), (3.6, 0)]]
    assert found == [FREE, LOW, TALL, UNKNOWN]


@pytest.mark.parametrize(("height", "expected"), [(0.4, FREE), (0.95, LOW)])
def test_only_a_short_robot_passes_under_a_table(height, expected):
    world = World([*WALLS, Box((1.52, 2.2), (-0.5, 0.5), (0.65, 0.72))])
    occupancy = OccupancyMap(SETTINGS.model_copy(update={"height": height}), world.frame())
    occupancy.update(world.frame(), world.pose)
    assert value(occupancy, 1.53, 0) == expected


def test_an_obstacle_that_has_gone_is_cleared():
    occupancy = World([*WALLS, replace(SHOE, z=(0, 0.8))]).mapped()
    occupancy.update(World(WALLS).frame(), Pose(0, 0))
    assert (occupancy.grid.near(np.array([1.6, 0]), 0.2).cells == FREE).all()


def test_a_low_obstacle_outlives_leaving_the_view_and_missing_depth():
    occupancy, gone = World([*WALLS, SHOE]).mapped(), World(WALLS)
    occupancy.update(gone.frame(pose=Pose(1.1, 0)), Pose(1.1, 0))
    occupancy.update(replace(gone.frame(), depth=np.zeros((120, 160), np.float32)), Pose(0, 0))
    assert value(occupancy, 1.53, 0) == LOW


def test_depth_never_clears_a_bump():
    world = World(WALLS)
    occupancy = world.mapped()
    occupancy.mark_bump(np.array([1.5, 0]))
    occupancy.update(world.frame(), world.pose)
    assert value(occupancy, 1.5, 0.1) == LOW


def test_the_robots_own_body_is_not_an_obstacle():
    occupancy = World([*WALLS, Box((0.08, 0.15), (-0.03, 0.03), (0.7, 0.85))]).mapped(turns=1)
    assert (occupancy.grid.near(np.zeros(2), 0.4).cells == FREE).all()


def test_a_scan_overrules_the_blind_ring_until_the_next_scan():
    occupancy = World(WALLS).mapped()
    occupancy.set_scan(np.array([[0.52, 0.02], [90.0, 0.0]]))
    assert value(occupancy, 0.52, 0.02) == LOW
    occupancy.set_scan(np.empty((0, 2)))
    assert value(occupancy, 0.52, 0.02) == FREE


def test_the_grid_grows_in_any_direction_up_to_its_limit():
    world = World(WALLS)
    occupancy = world.mapped()
    far = Pose(-30, -40)
    occupancy.update(world.frame(pose=far), far)
    assert (value(occupancy, -28.5, -40), value(occupancy, 3.03, 1)) == (FREE, TALL)
    with pytest.raises(CowNavError, match="over 150 m"):
        occupancy.update(world.frame(pose=Pose(1e6, 0)), Pose(1e6, 0))


def test_missing_depth_is_blindness_unless_a_known_wall_is_that_close():
    world = World(WALLS)
    grid = world.mapped().grid
    assert not is_blinded(world.frame(), grid)
    holed = world.frame()
    holed.depth[:, 60:100] = 0
    assert is_blinded(holed, grid)
    at_the_wall = world.frame(pose=Pose(2.6, 0))
    at_the_wall.depth[:] = 0
    assert not is_blinded(at_the_wall, grid)
