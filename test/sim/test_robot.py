import math

import pytest

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from cow_nav.sim.catalogue import variants
from cow_nav.sim.home import SKIRTING_DEPTH
from cow_nav.sim.placing import new_item
from cow_nav.sim.robot import SimulatedRobot

RADIUS, HEIGHT = 0.18, 0.95


@pytest.fixture
def room(home):
    return home.rooms[home.find("sofa")[0].room]


@pytest.fixture
def empty(home, room):
    """The home without furniture, starting at one side of the living room, facing across it."""
    x, y, *_ = room.rectangle
    return home.model_copy(update={"items": (), "start": Pose(x + 0.4, y + 1.5, 0.0)})


def test_a_free_move_follows_its_arc(empty):
    robot = SimulatedRobot(empty, RADIUS, HEIGHT)
    assert robot.move(0.8, 0.5)
    assert robot.pose == empty.start.moved(0.8, 0.5)
    assert robot.collisions == 0


def test_a_wall_stops_the_robot_without_sliding_and_each_contact_counts_once(empty, room):
    x, y, *_ = room.rectangle
    start = Pose(x + 0.6, y + 0.9, -3 * math.pi / 4)
    robot = SimulatedRobot(empty.model_copy(update={"start": start}), RADIUS, HEIGHT)
    assert not robot.move(10.0, 0.0)
    assert robot.obstacles.clearance(robot.pose.xy) == pytest.approx(RADIUS, abs=0.015)
    assert robot.pose.x >= x + SKIRTING_DEPTH + RADIUS - 0.015
    assert start.bearing_to(robot.pose.xy) == pytest.approx(0, abs=1e-9)

    assert robot.move(0.0, 0.1) and not robot.move(0.25, 0.0)
    assert robot.collisions == 1
    assert robot.move(-0.2, 0.0) and not robot.move(0.5, 0.0)
    assert robot.collisions == 2


@pytest.mark.parametrize(("height", "passes"), [(0.4, True), (HEIGHT, False)])
def test_only_a_low_robot_passes_under_a_table(empty, room, height, passes):
    table = new_item(empty, variants("dining table")[0], room.id, empty.start.moved(1.0, 0.0))
    robot = SimulatedRobot(empty.model_copy(update={"items": (table,)}), RADIUS, height)
    assert robot.move(2.0, 0.0) == passes


@pytest.mark.parametrize(("category", "passes"), [("rug", True), ("book", False)])
def test_a_rug_is_driven_over_and_a_book_is_not(empty, room, category, passes):
    item = new_item(empty, variants(category)[0], room.id, empty.start.moved(1.0, 0.0))
    robot = SimulatedRobot(empty.model_copy(update={"items": (item,)}), RADIUS, HEIGHT)
    assert robot.move(2.0, 0.0) == passes


def test_a_start_outside_the_home_is_refused(empty):
    with pytest.raises(CowNavError, match="does not fit"):
        SimulatedRobot(empty, RADIUS, HEIGHT, Pose(-5.0, -5.0))
