import numpy as np
import pytest
from boxworld import SETTINGS, TICK, Box, World, room

from cow_nav.control.controller import LEAD_DISTANCE
from cow_nav.control.stall import Stall
from cow_nav.control.watch import Watch
from cow_nav.geometry import Pose

WALLS = room(-1.5, 3.8, -1.6, 1.6)
GOAL = Pose(3.0, 0.0, 2.0)


def test_it_goes_round_an_obstacle_within_its_limits_and_ends_facing_the_right_way():
    world = World([*WALLS, Box((1.3, 1.6), (-0.25, 0.25), (0, 0.12))])
    progress, velocities = world.drive(GOAL)
    assert (progress.state, world.contacts) == ("arrived", 0)
    assert world.pose.distance_to(GOAL.xy) < 0.2
    assert world.pose.yaw == pytest.approx(GOAL.yaw, abs=0.1)
    speeds, rates = np.array([(v.speed, v.turn_rate) for v in velocities]).T
    assert speeds.min() >= 0
    assert 0.3 < speeds.max() <= SETTINGS.max_speed
    assert np.abs(rates).max() <= SETTINGS.max_turn_rate
    assert np.abs(np.diff(speeds)).max() <= SETTINGS.max_acceleration * TICK + 1e-9
    assert np.abs(np.diff(rates)).max() <= SETTINGS.max_turn_acceleration * TICK + 1e-9


def test_a_gap_narrower_than_the_robot_is_blocked():
    world = World([*WALLS, Box((1.5, 1.6), (-1.6, -0.17)), Box((1.5, 1.6), (0.17, 1.6))])
    assert (world.drive(GOAL)[0].state, world.contacts) == ("blocked", 0)


def test_it_does_not_drive_down_a_step():
    world = World(WALLS, edge=2.0)
    assert world.drive(GOAL)[0].state == "blocked"
    assert world.pose.x < 2.0 - SETTINGS.radius


def test_it_touches_a_glass_door_once_and_does_not_push_again():
    jambs = [Box((1.5, 1.6), (-1.6, -0.45)), Box((1.5, 1.6), (0.45, 1.6))]
    world = World([*WALLS, *jambs, Box((1.54, 1.56), (-0.45, 0.45), name="glass")])
    assert (world.drive(GOAL)[0].state, world.contacts) == ("blocked", 1)


def test_it_avoids_something_15_cm_high_that_crosses_its_path():
    world = World([*WALLS, Box((9, 9), (9, 9))])

    def cross(now):
        y = max(0.0, 1.2 - 0.6 * now)
        world.boxes[-1] = Box((1.9, 2.1), (y - 0.1, y + 0.1), (0, 0.15))

    assert (world.drive(GOAL, each_tick=cross)[0].state, world.contacts) == ("arrived", 0)


def test_it_waits_for_perception_however_long_that_takes():
    world = World(WALLS)
    progress, _ = world.drive(GOAL, seconds=20, perceiving=False)
    assert progress.state == "driving"
    assert 0.5 < world.pose.x <= LEAD_DISTANCE + 0.02


def test_late_odometry_is_not_a_stall():
    stall, lag = Stall(), 0.9
    for now in np.arange(0, 4, 0.05):
        assert not stall.check(now, 0.4, Pose(0.4 * max(0, now - lag), 0), now - lag)


def test_a_short_gap_holds_the_robot_and_a_long_one_or_a_jump_ends_the_search():
    watch = Watch(SETTINGS)
    watch.check(1.0, {"pose": 1.0, "depth": 0.5})
    assert (watch.stale, watch.lost) == ("stale depth", "")
    watch.check(2.0, {"pose": 2.0, "depth": 1.9})
    assert (watch.stale, watch.lost) == ("", "")
    for now in (3.0, 9.0):
        watch.check(now, {"pose": 2.0, "depth": now})
    watch.check(10.0, {"pose": 10.0, "depth": 10.0})
    assert "no fresh pose" in watch.lost
    watch.rest()
    watch.follow(Pose(0, 0), 11.0)
    watch.follow(Pose(0.5, 0), 11.05)
    watch.rest()
    assert "jumped" in watch.lost
