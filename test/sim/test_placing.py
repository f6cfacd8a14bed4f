from random import Random

from cow_nav.sim.catalogue import variants
from cow_nav.sim.placing import place_in, place_on, place_on_floor, place_under, remove_item

MUG, GUITAR = variants("mug")[0], variants("electric guitar")[0]


def test_placing_and_removing_gives_the_same_home_back(home):
    stand = home.find("TV stand")[0]
    fuller = place_on(home, MUG, stand, Random(0))
    mug = fuller.items[-1]
    assert (mug.category, mug.relation, mug.support) == ("mug", "on", stand.id)
    assert abs(mug.z - stand.top) < 0.01
    assert remove_item(fuller, mug) == home


def test_removing_furniture_takes_what_it_carries(home):
    assert not remove_item(home, home.find("TV stand")[0]).find("TV")


def test_a_thing_on_the_floor_stands_in_the_room_asked_for(home):
    room = home.rooms[home.find("sofa")[0].room]
    guitar = place_on_floor(home, GUITAR, room, Random(0)).items[-1]
    assert guitar.z == 0 and room.outline.contains(guitar.footprint)


def test_nothing_goes_where_there_is_no_room_for_it(home):
    assert place_under(home, GUITAR, home.find("bed")[0], Random(0)) is None
    assert place_under(home, MUG, home.find("fridge")[0], Random(0)) is None
    assert place_in(home, GUITAR, home.find("chest of drawers")[0], Random(0)) is None


def test_nothing_can_be_shut_in_open_furniture(home):
    assert place_in(home, MUG, home.find("coffee table")[0], Random(0)) is None
