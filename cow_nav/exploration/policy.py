"""The search policy. `_choose` is the whole idea."""

from collections.abc import Iterator
from dataclasses import replace

from cow_nav.exploration import hiding
from cow_nav.exploration.errands import OUT_OF_REACH, Errand, Errands, Logbook
from cow_nav.exploration.survey import Scene
from cow_nav.language.description import Description
from cow_nav.localization.grounding import PLAUSIBLE, Match, ground
from cow_nav.settings import Settings

PROMISING = 0.12
PROMISING_AGAIN = 0.25  # after one close look has not settled it
UNMISTAKABLE = 0.72
NEIGHBOURHOOD = 0.8
ABOVE_SIGHT = 0.3  # a surface this far above the camera hides what is on it


class Policy:
    """Chooses the next errand. An "approaching" one ends the search at its subject."""

    def __init__(self, description: Description, settings: Settings) -> None:
        self._description, self._settings = description, settings
        self.log = Logbook()
        self.thorough = True
        self._out_of_reach = False

    def choose(self, scene: Scene, hurried: bool) -> Errand | None:
        """None when there is nothing left to try. If `hurried`, it settles for its best guess."""
        errands = Errands(scene, self.log, self._settings.radius)
        return next(filter(None, self._choose(scene, errands, hurried)), None)

    def why_not_found(self, scene: Scene) -> str:
        if self._out_of_reach:
            return "unreachable"
        camera = scene.candidates
        supports = [r.anchors[0] for r in self._description.relations if r.kind == "on"]
        found = [m for support in supports for m in ground(support, camera.things) if m.confirmed]
        too_high = found and all(m.thing.top > camera.camera_height + ABOVE_SIGHT for m in found)
        return "not_visible" if camera.too_dark or too_high else "covered"

    def _choose(self, scene: Scene, errands: Errands, hurried: bool) -> Iterator[Errand | None]:
        """All that is worth doing, most pressing first. The first that can be done is done."""
        targets = ground(self._description, scene.candidates.things)
        certain = [match for match in targets if match.confirmed]
        guesses = [match for match in targets if match.plausible]
        anchors = self._anchors(scene)

        yield from (errands.approach(match) for match in certain)
        if hurried:
            yield from (errands.approach(m, OUT_OF_REACH) for m in guesses + self._unsure(scene))
        for match in filter(self._is_promising, targets):
            yield errands.inspect(match, NEIGHBOURHOOD if self._description.relations else 0.0)
        for anchor in anchors:
            yield from self._search_at(anchor, scene, errands)

        guesses += self._unsure(scene)
        self.thorough = not self._unsure(scene)
        yield errands.explore(self.thorough, pull=next(iter(certain + anchors), None))
        self._out_of_reach = bool(guesses)
        yield from (errands.approach(match, OUT_OF_REACH) for match in guesses)

    def _search_at(self, anchor: Match, scene: Scene, errands: Errands) -> Iterator[Errand | None]:
        """Make sure of an anchor, then look where it says that the target is."""
        place = self._description.hiding_place
        if not place or anchor.thing.noun != place.anchors[0].noun:
            if not self.log.inspections(anchor.thing):
                yield errands.inspect(anchor, NEIGHBOURHOOD)
            return
        if not anchor.confirmed and self._is_promising(anchor):
            yield errands.inspect(anchor, NEIGHBOURHOOD)
        if anchor.confidence >= PLAUSIBLE:
            yield errands.peek(place.kind, anchor)
        # A twin may have the thing in sight, unless none can be seen into or the words chose one.
        shut = place.kind == "in" and anchor.confidence >= UNMISTAKABLE
        singled_out = bool(place.anchors[0].attributes)
        peeked = bool(self.log.peeked_from[anchor.thing.id])
        if anchor.confirmed and peeked and (shut or singled_out) and anchor in self._unsure(scene):
            yield errands.approach(anchor)

    def _anchors(self, scene: Scene) -> list[Match]:
        """Things that may be what the target is said to be on, under or near."""
        relations = [r for r in self._description.relations if not r.negated and r.kind != "with"]
        matches = (ground(relation.anchors[0], scene.candidates.things) for relation in relations)
        return [m for found in matches for m in found if self._promise(m) >= PROMISING_AGAIN]

    def _unsure(self, scene: Scene) -> list[Match]:
        things = scene.candidates.things
        return hiding.unseen_places(self._description, things, scene.occupancy, scene.coverage)

    def _is_promising(self, match: Match) -> bool:
        needed = PROMISING_AGAIN if self.log.inspections(match.thing) else PROMISING
        return not match.confirmed and self._promise(match) >= needed

    def _promise(self, match: Match) -> float:
        """Its confidence, giving the benefit of the doubt to what a closer look could change."""
        if self.log.inspections(match.thing):
            return match.confidence
        hopeful = replace(match, looks=max(match.looks, 0.3), place=max(match.place, 0.3))
        return max(match.confidence, match.thing.confidence * hopeful.looks * hopeful.place)
