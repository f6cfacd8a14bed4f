"""The search policy. `_choose` is the whole idea."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cow_nav.exploration import hiding
from cow_nav.exploration.errands import Errand, Errands, Logbook
from cow_nav.exploration.survey import Scene
from cow_nav.language.description import Description
from cow_nav.localization.grounding import CONFIRMED, DISMISSED, PLAUSIBLE, Match, ground
from cow_nav.mapping.coverage import UP_CLOSE
from cow_nav.settings import Settings

PACE, TIME_TO_ARRIVE = 0.7, 18.0  # the share of top speed that a trip averages, and seconds
PROMISING = 0.13
PROMISING_AGAIN = 0.24  # after one close look has not settled it
# While there is more to explore, a look must promise more for each metre out of the way, and
# for each look that has come to nothing.
PER_METRE, PER_LOOK, AGAIN = 0.04, 0.012, 3
MOST_LOOKS = 4  # that are weighed against each other
HOPE, OUT_IN_THE_OPEN = 0.3, 0.25  # a fit that a closer look may bring; a height
UNMISTAKABLE = 0.72
NEIGHBOURHOOD = 0.8
ABOVE_SIGHT = 0.3  # a surface this far above the camera hides what is on it


class Policy:
    """Chooses the next errand. An "approaching" one ends the search at its subject."""

    def __init__(self, description: Description, settings: Settings, inspects: bool = True) -> None:
        """Unless it `inspects`, it goes closer to no candidate and no surface."""
        self.description, self._settings, self._inspects = description, settings, inspects
        self.log = Logbook()
        self.thorough = True
        self._out_of_reach = self._settling = False

    def choose(self, scene: Scene, time_left: float) -> Errand | None:
        """None when there is nothing left to try. It keeps time to reach its best guess."""
        errands = Errands(scene, self.log, self._settings.radius, self._inspects)
        return next(filter(None, self._choose(scene, errands, time_left)), None)

    def is_late(self, time_left: float) -> bool:
        return time_left < self._settings.time_limit / 2

    def why_not_found(self, scene: Scene) -> str:
        if self._out_of_reach:
            return "unreachable"
        camera = scene.candidates
        supports = [r.anchors[0] for r in self.description.relations if r.kind == "on"]
        found = [m for support in supports for m in ground(support, camera.things) if m.confirmed]
        too_high = found and all(m.thing.top > camera.camera_height + ABOVE_SIGHT for m in found)
        return "not_visible" if camera.too_dark or too_high else "covered"

    def _choose(self, scene: Scene, errands: Errands, time_left: float) -> Iterator[Errand | None]:
        """All that is worth doing, most pressing first. The first that can be done is done."""
        targets = ground(self.description, scene.candidates.things)
        certain = [match for match in targets if match.confirmed]
        guesses = [match for match in targets if match.plausible]
        anchors = self._anchors(scene)

        for match in certain:
            yield from errands.go_to(match)
        unsure = self._unsure(scene)
        for match in (guesses + unsure)[:1]:
            last_chance = (
                next(filter(None, errands.go_to(match)), None) if self.is_late(time_left) else None
            )
            self._settling |= bool(last_chance and self._time_for(last_chance, errands) > time_left)
            yield last_chance if self._settling else None
        looks = sorted(
            self._looks(targets, anchors, scene, errands), key=lambda e: -self._merit(e, errands)
        )
        yield from (look for look in looks if self._merit(look, errands) > 0)

        offered = [look.subject for look in looks]
        unvisited = [m for m in guesses if not self.log.inspections(m.thing) and m not in offered]
        yield from map(errands.find_way, certain + (unvisited if self._inspects else []))
        self.thorough = self._inspects and not unsure
        yield errands.explore(self.thorough, pull=next(iter(certain + anchors), None))
        guesses += unsure
        yield from looks
        self._out_of_reach = bool(guesses)
        for match in guesses:
            yield from errands.go_to(match)

    def _looks(
        self, targets: list[Match], anchors: list[Match], scene: Scene, errands: Errands
    ) -> list[Errand]:
        """The next thing to do about each promising target and anchor."""
        around = NEIGHBOURHOOD if self.description.relations else 0.0
        promising = filter(self._is_promising, targets)
        closer = (self._look_closer(match, around, errands) for match in promising)
        there = (next(filter(None, self._search_at(a, scene, errands)), None) for a in anchors)
        return [*islice(filter(None, closer), MOST_LOOKS), *islice(filter(None, there), MOST_LOOKS)]

    def _look_closer(self, match: Match, around: float, errands: Errands) -> Errand | None:
        """A likely thing with no known way to it is worth a look for one."""
        unvisited = match.plausible and not self.log.inspections(match.thing)
        return errands.inspect(match, around) or (errands.scout(match) if unvisited else None)

    def _search_at(self, anchor: Match, scene: Scene, errands: Errands) -> Iterator[Errand | None]:
        """Make sure of an anchor, then look where it says that the target is."""
        place = self.description.hiding_place
        if not place or anchor.thing.noun != place.anchors[0].noun:
            if not self.log.inspections(anchor.thing) and not self._passed_by(anchor, scene):
                yield errands.inspect(anchor, NEIGHBOURHOOD)
            return
        if not anchor.confirmed and self._is_promising(anchor):
            yield errands.inspect(anchor, NEIGHBOURHOOD)
        if anchor.confidence >= PLAUSIBLE:
            yield errands.peek(place.kind, anchor)
        # A twin may have the thing in sight, unless none can be seen into or the words chose one.
        no_better = place.kind == "in" or bool(place.anchors[0].attributes)
        sure = anchor.confirmed and anchor.confidence >= UNMISTAKABLE
        peeked = bool(self.log.peeked_from[anchor.thing.id])
        if sure and no_better and peeked and anchor in self._unsure(scene):
            yield from errands.go_to(anchor)

    def _merit(self, errand: Errand, errands: Errands) -> float:
        """Above 0 if a look is worth leaving the exploration for."""
        assert errand.subject
        match, fruitless = errand.subject, sum(map(len, self.log.inspected_from.values()))
        again = AGAIN if self.log.inspections(match.thing) else 1
        cost = (
            PROMISING
            + PER_LOOK * fruitless
            + PER_METRE * again * max(0, errands.cost_of(errand) - 1)
        )
        return self._promise(match) - (min(cost, CONFIRMED) if match.confirmed else cost)

    def _anchors(self, scene: Scene) -> list[Match]:
        """Things that may be what the target is said to be on, under or near."""
        relations = [r for r in self.description.relations if not r.negated and r.kind != "with"]
        relation = self.description.hiding_place or next(iter(relations), None)
        found = ground(relation.anchors[0], scene.candidates.things) if relation else []
        return [match for match in found if self._promise(match) >= PROMISING_AGAIN]

    def _passed_by(self, anchor: Match, scene: Scene) -> bool:
        """A neighbour seen up close has shown what is near it. A support gets a look anyway."""
        close = scene.coverage.at(np.array(anchor.thing.corners), 0) & UP_CLOSE
        return self.description.relations[0].kind != "on" and bool(close.all())

    def _unsure(self, scene: Scene) -> list[Match]:
        things = scene.candidates.things
        return hiding.unseen_places(self.description, things, scene.occupancy, scene.coverage)

    def _time_for(self, errand: Errand, errands: Errands) -> float:
        return errands.cost_of(errand) / (PACE * self._settings.max_speed) + TIME_TO_ARRIVE

    def _is_promising(self, match: Match) -> bool:
        needed = PROMISING_AGAIN if self.log.inspections(match.thing) else PROMISING
        return (
            not match.confirmed
            and max(match.thing.confidence, match.confidence) > DISMISSED
            and self._promise(match) >= needed
        )

    def _promise(self, match: Match) -> float:
        """Its confidence, giving the benefit of the doubt to what a closer look could change."""
        if self.log.inspections(match.thing):
            return match.confidence
        thing = match.thing
        exposed = self.description.hiding_place and thing.bottom > OUT_IN_THE_OPEN
        looks = match.looks if thing.seen_closely else max(match.looks, HOPE)
        place = match.place if exposed else max(match.place, HOPE)
        return max(match.confidence, thing.confidence * looks * place)
