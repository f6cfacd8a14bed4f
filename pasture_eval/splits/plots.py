"""What each split asks for: the thing, its place, what is said of it, and its distractor."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from cow_nav.sim.catalogue import Asset, assets, variants
from cow_nav.sim.furnisher import DoesNotFitError
from cow_nav.sim.home import Home, Item
from cow_nav.sim.placing import side_clearance
from cow_nav.sim.rooms import SURFACES
from pasture_eval.splits.meaning import (
    SIMILAR_COLORS,
    SURELY_NEAR,
    Phrase,
    might_mean,
    neighbours,
    of_the_kind,
    similar,
)
from pasture_eval.splits.stage import Stage

# Each comes in colours that nobody would confuse. Books are left out: some bookcases come full.
ORDINARY = (
    *("mug", "bowl", "apple", "vase", "alarm clock", "spray bottle", "cooking pot"),
    *("towel", "trash can", "shoes", "backpack", "teddy bear", "handbag"),
)
PLACED = (*ORDINARY, "laptop", "basketball", "radio", "teapot")
HIDEABLE = ("mug", "bowl", "apple", "book", "remote control", "shoes", "alarm clock", "towel")
HIDING_PLACES = {
    "under": ("bed", "sofa", "armchair", "chest of drawers", "TV stand"),
    "in": ("chest of drawers", "wardrobe", "nightstand", "fridge"),
}
CHILLED = ("bowl", "apple")  # all that a fridge may hide
UNREMARKABLE = ("rug", "wall cabinet", "door", "window")  # nobody says what is near these
# Rounds try these first, in turn. "twin" is under one of two beds or sofas.
WAYS_TO_HIDE = ("twin", "in", "twin", "under")
HIDING_ATTEMPTS = 4
ROOM_BENEATH = 0.14
DISTRACTOR_DISTANCE = 2.5  # so that no pose is within reach of both


@dataclass(frozen=True)
class Plot:
    phrase: Phrase
    thing: Item | None = None
    goal: Item | None = None


def uncommon(stage: Stage, category: str) -> Plot:
    thing = stage.put_in_sight(stage.rng.choice(variants(category)))
    return Plot(Phrase(category), thing, thing)


def appearance(stage: Stage, category: str) -> Plot:
    rng = stage.rng
    thing = stage.put_in_sight(rng.choice([a for a in variants(category) if _unlike(a)]))
    material = thing.material if rng.random() < 0.4 else ""
    return Plot(Phrase(category, thing.color, material, thing.size_word), thing, thing)


def spatial(stage: Stage, category: str) -> Plot:
    rng = stage.rng
    thing = stage.put_in_sight(
        rng.choice(variants(category)),
        lambda home, item: item.support is not None or bool(_landmarks(home, item)),
    )
    landmarks = _landmarks(stage.home, thing)
    count = rng.choice((1, 2) if thing.support is None else (0, 1, 1, 2))
    near = tuple(map(Phrase, rng.sample(landmarks, min(count, len(landmarks)))))
    if thing.support is None:
        return Plot(Phrase(category, near=near), thing, thing)
    support = Phrase(stage.home.item(thing.support).category)
    return Plot(Phrase(category, relation="on", support=support, near=near), thing, thing)


def hidden(stage: Stage, category: str, turn: int) -> Plot:
    rng, way = stage.rng, WAYS_TO_HIDE[turn % len(WAYS_TO_HIDE)]
    if way == "twin":
        stage.add_twin(lambda home: bool(_twins(home)))
    places = [
        (relation, cover, name)
        for relation, kinds in HIDING_PLACES.items()
        for cover in stage.home.find(*kinds)
        if (cover.category != "fridge" or category in CHILLED)
        and (name := _name_alone(stage.home, cover, rng))
    ]
    rng.shuffle(places)
    first = _twins(stage.home) if way == "twin" else []
    places.sort(key=lambda place: (place[1] not in first, (place[0] == "in") != (way == "in")))
    for (relation, cover, name), _ in product(places, range(HIDING_ATTEMPTS)):
        with contextlib.suppress(DoesNotFitError):
            thing = stage.put_out_of_sight(rng.choice(variants(category)), relation, cover)
            return Plot(Phrase(category, relation=relation, support=name), thing, cover)
    raise DoesNotFitError


def absent(home: Home, missing: str, kind: int, rng: Random) -> Plot:
    """By `kind`: a category that is not there, a thing in another colour, or in another place."""
    things = [item for item in home.find(*ORDINARY) if item.relation in ("on", "floor")]
    surfaces = [Phrase(item.category) for item in home.find(*SURFACES)]
    phrases = [
        [Phrase(missing)],
        [Phrase(a.category, a.color) for t in things for a in _unlike(assets()[t.asset])],
        [
            Phrase(thing.category, relation="on", support=surface)
            for thing, surface in product(things, surfaces)
            if thing.relation == "on"
        ],
    ][kind % 3]
    untrue = [phrase for phrase in phrases if not might_mean(home, phrase)]
    if not untrue:
        raise DoesNotFitError
    return Plot(rng.choice(untrue))


def add_distractor(stage: Stage, plot: Plot) -> None:
    """Another of the kind in plain sight: of another colour if one is named, else its double."""
    thing, goal = plot.thing, plot.goal
    assert thing and goal
    asset = assets()[thing.asset]
    stage.put_in_sight(
        stage.rng.choice(_unlike(asset)) if plot.phrase.color else asset,
        lambda home, item: (
            item.footprint.distance(goal.footprint) >= DISTRACTOR_DISTANCE
            and might_mean(home, plot.phrase) == [thing]
        ),
    )


def _unlike(asset: Asset) -> Sequence[Asset]:
    """The others of its category that plainly differ in colour."""
    others = variants(asset.category)
    return [other for other in others if not similar(other.color, asset.color, SIMILAR_COLORS)]


def _landmarks(home: Home, item: Item) -> list[str]:
    near = neighbours(home, item, SURELY_NEAR)
    shown = (other for other in near if other.relation not in ("under", "in"))
    support = [] if item.support is None else [home.item(item.support).category]
    return sorted({other.category for other in shown} - {*UNREMARKABLE, *support, item.category})


def _twins(home: Home) -> list[Item]:
    """The beds and sofas with room beneath that only their colour tells from another."""
    return [
        item
        for item in home.find("bed", "sofa")
        if len(home.find(item.category)) > 1
        and might_mean(home, Phrase(item.category, item.color)) == [item]
        and side_clearance(assets()[item.asset]) >= ROOM_BENEATH
    ]


def _name_alone(home: Home, cover: Item, rng: Random) -> Phrase | None:
    """Words for a piece of furniture that fit no other."""
    colored = len(of_the_kind(home, cover.category)) > 1 or rng.random() < 0.3
    name = Phrase(cover.category, cover.color if colored else "")
    return name if might_mean(home, name) == [cover] else None
