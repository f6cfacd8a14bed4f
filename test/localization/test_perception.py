import numpy as np
import shapely
from boxworld import Box, NameReader, World, room

from cow_nav.geometry import Pose
from cow_nav.language.parser import parse
from cow_nav.localization.album import Album
from cow_nav.localization.grounding import CONFIRMED, ground
from cow_nav.localization.perception import Perception
from cow_nav.messages import Look

BIN = Box((1.6, 2.0), (-0.2, 0.2), (0.0, 0.5), "bin")


def watching():
    world = World([*room(-2, 3, -2, 2), BIN])
    eyes = NameReader(world)
    return world, Perception(eyes, eyes, [parse("bin")])


def look_from(world, perception, *ys):
    for y in ys:
        look = Look(id=hash((y, len(world.boxes))))
        perception.observe(world.frame(pose=Pose(0, y, -y / 1.8)), look)


def test_views_of_one_thing_gather_where_it_stands():
    world, perception = watching()
    look_from(world, perception, 0.0)
    (once,) = perception.memory.things
    look_from(world, perception, 0.2, 0.6, -0.6)
    (thing,) = perception.memory.things
    assert (thing.id, thing.views) == (once.id, 3)
    assert thing.confidence > once.confidence
    assert np.allclose(thing.position, (1.65, 0, 0.3), atol=0.15)


def test_misses_count_against_a_thing_that_has_gone():
    world, perception = watching()
    look_from(world, perception, 0.0)
    assert perception.memory.things[0].confidence > CONFIRMED
    world.boxes.remove(BIN)
    look_from(world, perception, 0.5, -0.5, 1.0, -1.0, 1.5)
    assert perception.memory.things[0].confidence < CONFIRMED


def test_a_frame_with_nothing_new_is_skipped_unless_a_look_is_asked_for():
    world, perception = watching()
    assert perception.observe(world.frame())
    assert perception.observe(world.frame(pose=Pose(0.1, 0, 0.1))) is None
    assert perception.observe(world.frame(), Look(id=1, focus=(1.6, 0, 0.25), extent=(0.9, 0.9)))
    assert perception.observe(world.frame(pose=Pose(0, 0, 2.0)))


def test_a_second_search_starts_from_memory_and_checks_that_the_thing_is_still_there():
    world, album = World([*room(-2, 3, -2, 2), BIN]), Album()
    eyes = NameReader(world)
    first, second = (Perception(eyes, eyes, [parse(noun)]) for noun in ("sofa", "bin"))
    assert not list(first.recall(album))
    look_from(world, first, 0.0, 0.6)
    assert list(second.recall(album))
    (match,) = ground(parse("bin"), second.memory.things)
    assert np.allclose(match.thing.position, (1.65, 0, 0.3), atol=0.15)
    assert not match.confirmed
    second.observe(world.frame(), Look(id=1, focus=match.thing.position, extent=(1.2, 1.2)))
    assert ground(parse("bin"), second.memory.things)[0].confirmed


def test_furniture_seen_from_a_corner_gets_a_footprint_that_lies_square_with_it():
    chest = Box((2.0, 2.9), (0.3, 1.9), (0.0, 1.0), "chest")
    world = World([*room(-2, 5, -3, 4), chest])
    eyes = NameReader(world)
    perception = Perception(eyes, eyes, [parse("chest")])
    perception.observe(world.frame(pose=Pose(0.5, -1.5, 0.9)))
    (thing,) = perception.memory.things
    assert shapely.box(2.0, 0.3, 2.9, 1.9).buffer(0.1).contains(thing.footprint)
    assert thing.footprint.area > 0.7
