from itertools import count

import pytest

from cow_nav.language.parser import parse
from cow_nav.localization.grounding import ground
from cow_nav.messages import Thing

_ids = count()


def thing(noun, x, y, bottom, top, half=0.05, **attributes):
    """As seen by a robot that looks along +x."""
    corners = [(x + a * half, y + b * half) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return Thing(
        id=next(_ids),
        noun=noun,
        confidence=0.8,
        views=3,
        seen_closely=True,
        seen_from=(x - 2, y),
        position=(x, y, (bottom + top) / 2),
        corners=corners,
        bottom=bottom,
        top=top,
        attributes=attributes,
    )


MUGS = {
    "top": thing("mug", 0, 0, 0.75, 0.85, blue=0.9),
    "below": thing("mug", 0, 0, 0.0, 0.1, blue=0.0),
    "left": thing("mug", 0, 1.2, 0.0, 0.1, blue=0.0),
    "back": thing("mug", 1.2, 0, 0.0, 0.1, blue=0.0),
    "far": thing("mug", 6, 6, 0.75, 0.95, half=0.1, blue=0.0),
}
FURNITURE = [thing("table", 0, 0, 0.0, 0.75, 0.5), thing("sofa", 0, 3, 0.0, 0.8, 0.5)]


@pytest.mark.parametrize(
    ("words", "fitting"),
    [
        ("mug on the table", {"top"}),
        ("mug under the table", {"below"}),
        ("mug left of the table", {"left"}),
        ("mug right of the table", set()),
        ("mug behind the table", {"back"}),
        ("mug between the table and the sofa", {"left"}),
        ("mug near the table", {"top", "below", "left", "back"}),
        ("mug on the floor", {"below", "left", "back"}),
        ("mug that is not near the table", {"far"}),
        ("blue mug", {"top"}),
        ("mug on the table that is not blue", {"top"}),
        ("large mug", {"far"}),
        ("mug under the bed", set()),
    ],
)
def test_only_the_things_that_fit_are_confirmed(words, fitting):
    table = FURNITURE[0].model_copy(update={"attributes": {"blue": 0.0}})
    matches = ground(parse(words), [*MUGS.values(), table, FURNITURE[1]])
    confirmed = {match.thing.id for match in matches if match.confirmed}
    assert {name for name, mug in MUGS.items() if mug.id in confirmed} == fitting


def test_a_thing_as_small_as_a_cup_is_no_toilet():
    cup, toilet = thing("toilet", 0, 0, 0.75, 0.85), thing("toilet", 3, 0, 0.0, 0.75, half=0.2)
    assert [m.thing for m in ground(parse("toilet"), [cup, toilet]) if m.plausible] == [toilet]
