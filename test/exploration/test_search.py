"""Whole searches in two rooms, with a detector that is never wrong."""

import math

from boxworld import SETTINGS, Box, NameReader, World, room

from cow_nav.geometry import Pose
from cow_nav.messages import Progress
from cow_nav.searcher import Searcher

ROOMS = [*room(-1.5, 6.0, -2.0, 2.0), Box((1.9, 2.0), (-2.0, 0.6)), Box((1.9, 2.0), (1.6, 2.0))]
BED = Box((4.0, 6.0), (-2.0, -0.8), (0.3, 0.55), "bed")
TABLE = Box((0.4, 1.2), (-1.9, -1.3), (0.66, 0.72), "table")
DRESSER = Box((5.5, 6.0), (0.5, 1.5), (0.0, 0.8), "dresser")


def mug(x, y, z, colour="white"):
    return Box((x - 0.07, x + 0.07), (y - 0.07, y + 0.07), (z, z + 0.14), "mug", colour)


def search(target, *boxes, settings=SETTINGS):
    world = World([*ROOMS, *boxes])
    result = world.search(target, settings)
    assert world.contacts == 0
    return result, world.pose


def assert_at(box, result, pose, outcome="found"):
    assert result.outcome == outcome
    assert math.dist(result.position[:2], box.corners.mean(0)[:2]) < 0.1 + box.y[1] - box.y[0]
    assert box.gap(pose) < 1.0
    assert abs(pose.bearing_to(result.position)) < 0.3


def test_it_passes_the_mug_on_the_table_for_the_one_under_the_bed():
    hidden = mug(4.8, -1.0, 0.0)
    assert_at(hidden, *search("mug under the bed", BED, TABLE, mug(0.8, -1.5, 0.72), hidden))


def test_it_passes_a_mug_of_the_wrong_colour():
    red = mug(5.0, -1.1, 0.55, "red")
    assert_at(red, *search("red mug", BED, TABLE, mug(0.8, -1.5, 0.72, "blue"), red))


def test_a_thing_in_a_drawer_is_inferred_though_another_stands_on_top():
    result, pose = search("mug in the dresser", DRESSER, mug(5.7, 1.0, 0.8))
    assert_at(DRESSER, result, pose, "inferred")


def test_a_place_that_is_plainly_empty_is_not_the_answer():
    result, _ = search("mug under the table", BED, TABLE, mug(5.0, -1.1, 0.55))
    assert (result.outcome, result.reason, result.position) == ("not_found", "covered", None)
    assert result.area_searched > 20


def test_a_search_ends_at_its_time_limit():
    result, _ = search("mug", settings=SETTINGS.model_copy(update={"time_limit": 5}))
    assert (result.outcome, result.reason) == ("not_found", "timeout")


def test_a_thing_beyond_the_search_radius_is_not_driven_to():
    near = SETTINGS.model_copy(update={"search_radius": 1.5})
    result, pose = search("mug", mug(4.2, 1.8, 0.0), settings=near)
    assert result.outcome == "not_found"
    assert pose.distance_to((0, 0)) < 1.5


def test_where_others_drive_it_gives_up_only_once_the_robot_stands_still():
    world = World(room(-0.6, 0.6, -0.6, 0.6))
    eyes, settings = NameReader(world), SETTINGS.model_copy(update={"drive": "goals"})
    searcher = Searcher("mug", settings, eyes, eyes)
    for second in range(60):
        world.pose = Pose(0.1 * (second % 2) * (second < 50), 0.0, min(second, 50))
        searcher.observe(world.frame(second), world.pose)
        goal = searcher.search.goal
        searcher.decide(goal and Progress(goal=goal, state="blocked"))
        assert second > 50 or not searcher.search.result
    assert searcher.search.result.reason == "covered"


def test_a_bed_is_not_ruled_out_by_the_strip_of_floor_under_its_edge():
    low = Box(BED.x, BED.y, (0.2, 0.55), "bed")
    assert_at(low, *search("mug under the bed", low, mug(5.8, -1.9, 0.0)), "inferred")
