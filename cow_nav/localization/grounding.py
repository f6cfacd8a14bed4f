"""Which remembered things fit a description, and how well."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from cow_nav.language import words
from cow_nav.language.description import Attribute, Description, Relation
from cow_nav.localization.relations import RELATIONS, between, on_the_floor
from cow_nav.messages import Thing

CONFIRMED = 0.53
PLAUSIBLE = 0.38  # enough, when no better look is to be had
PLAUSIBLE_AT_A_GLANCE = 0.8
DISMISSED = 0.08  # a thing less sure than this is not worth another look
FAINTEST = 0.03
CONVINCING_ANCHOR = 0.42  # a thing in just the right place need not be as sure as a target
CONVINCING_ATTRIBUTE = 0.5
CONVINCING_ON_FURNITURE = 0.35  # a blue bed has a frame and pillows too
UNSEEN_NEIGHBOUR = 0.55  # the fit without it, where other words say where the thing is
# What lying where it was said to be does to a thing's odds. Few things lie in a hiding place.
PLACE_ODDS, HIDING_PLACE_ODDS = 2.5, 6.0
SIZE_CONTRAST = 1.25
TOO_SMALL, BULKY, HUGE, TOO_LARGE = 0.3, 0.55, 3.5, 4.5  # metres


@dataclass(frozen=True)
class Match:
    thing: Thing
    looks: float  # how well its attributes fit
    place: float  # how well its relations hold
    confidence: float  # that it is the thing described

    @property
    def plausible(self) -> bool:
        return self.confidence >= (PLAUSIBLE if self.thing.views >= 2 else PLAUSIBLE_AT_A_GLANCE)

    @property
    def confirmed(self) -> bool:
        return self.confidence >= CONFIRMED and self.thing.views >= 2 and self.thing.seen_closely


def ground(
    description: Description, things: Sequence[Thing], is_anchor: bool = False
) -> list[Match]:
    """The things that may be the description's noun, best fit first."""
    alike = [t for t in things if t.noun == description.noun and t.confidence > FAINTEST]
    placed = [(r, [ground(a, things, True) for a in r.anchors]) for r in description.relations]
    placed_anyway = is_anchor or len(placed) > 1
    vouched = any(not r.negated and r.kind != "with" for r in description.relations)
    context = HIDING_PLACE_ODDS if description.hiding_place else PLACE_ODDS if vouched else 1.0
    matches = []
    for thing in alike:
        looks = math.prod(_attribute_fit(thing, a, alike) for a in description.attributes)
        if description.noun in words.BULKY:
            looks *= float(
                np.interp(thing.size, (TOO_SMALL, BULKY, HUGE, TOO_LARGE), (0.2, 1, 1, 0.2))
            )
        place = math.prod(_relation_fit(thing, *relation, placed_anyway) for relation in placed)
        odds = thing.confidence / (1 - thing.confidence) * context
        matches.append(Match(thing, looks, place, odds / (1 + odds) * looks * place))
    return sorted(matches, key=lambda match: -match.confidence)


def _attribute_fit(thing: Thing, attribute: Attribute, alike: Sequence[Thing]) -> float:
    if attribute.kind == "size":
        # A size word picks among look-alikes; alone, a thing has nothing to be larger than.
        sign = 1 if (attribute.value == "large") != attribute.negated else -1
        ratios = ((t.size / thing.size) ** sign for t in alike if t.confidence >= CONFIRMED)
        return 0.4 if any(ratio > SIZE_CONTRAST for ratio in ratios) else 1.0
    seen = thing.attributes[attribute.value]
    evidence = 1 - seen if attribute.negated else seen
    needed = CONVINCING_ON_FURNITURE if thing.size > 2 * BULKY else CONVINCING_ATTRIBUTE
    fit = min(1.0, evidence / needed)
    # Materials and rooms are hard to tell from a picture, so they weigh less than colours.
    return fit if attribute.kind == "colour" else fit**0.3


def _relation_fit(
    thing: Thing, relation: Relation, grounded: list[list[Match]], placed_anyway: bool
) -> float:
    anchors = [[m for m in matches if not _same_object(m.thing, thing)] for matches in grounded]
    if relation.kind == "between":
        fit = max(
            (
                between(thing, one.thing, other.thing) * min(_belief(one), _belief(other))
                for one, other in product(*anchors[:2])
            ),
            default=0.0,
        )
    else:
        holds = RELATIONS[relation.kind]
        # What can be seen, and seems to be in a piece of furniture, is more often on a lower one.
        needed = 1.5 * CONVINCING_ANCHOR if relation.kind == "in" else CONVINCING_ANCHOR
        fits = [
            on_the_floor(thing)
            if described.noun in words.FLOORS
            else max((holds(thing, m.thing) * _belief(m, needed) for m in matches), default=0.0)
            for described, matches in zip(relation.anchors, anchors, strict=True)
        ]
        # Of a list of neighbours, one may well go undetected.
        fit = (sum(fits) / len(fits)) ** (1 / min(len(fits), 2))
    if relation.negated:
        return 1 - fit
    least = {"with": 0.75, "near": UNSEEN_NEIGHBOUR * placed_anyway}.get(relation.kind, 0.0)
    return least + (1 - least) * fit


def _belief(anchor: Match, needed: float = CONVINCING_ANCHOR) -> float:
    return min(1.0, anchor.thing.confidence / needed) * anchor.looks * anchor.place


def _same_object(one: Thing, other: Thing) -> bool:
    """Two nouns may both have been pinned on one object."""
    size = max(one.size, other.size)
    return math.dist(one.position, other.position) < 0.15 * size < 0.2 * min(one.size, other.size)
