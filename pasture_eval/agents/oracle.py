"""`oracle`: the product with true detections, which shows what its search loses by itself."""

from collections.abc import Mapping, Sequence
from functools import cache

from cow_nav.geometry import Array, Frame
from cow_nav.language import words
from cow_nav.language.description import Attribute
from cow_nav.language.parser import parse
from cow_nav.localization.localizer import Impression, Proposal
from cow_nav.localization.verifier import Verdict
from cow_nav.sim.home import Item
from pasture_eval.agents.product import CowNav
from pasture_eval.splits.wording import SYNONYMS
from pasture_eval.worlds.truth import Informed, box_in

RELEVANCY, PROBABILITY = 0.5, 0.98


class Oracle(CowNav, Informed):
    """Is its own localizer and verifier. It learns only what is in view, as boxes."""

    def __init__(self) -> None:
        super().__init__(self, self)
        self._items: dict[Proposal, Item] = {}

    def examine(self, frame: Frame, window: Array) -> Impression:
        return self._propose

    def _propose(self, nouns: Sequence[str]) -> list[Proposal]:
        self._items = {
            Proposal(noun, box, RELEVANCY): item
            for noun in nouns
            for item in self.truth.home.items
            if noun in _nouns_for(item.category)
            and (box := box_in(self.truth.frame, item)) is not None
        }
        return list(self._items)

    def verify(
        self, frame: Frame, proposals: Sequence[Proposal], asked: Mapping[str, set[Attribute]]
    ) -> list[Verdict]:
        return [
            Verdict(PROBABILITY, {a.value: _fit(self._items[p], a) for a in asked[p.noun]})
            for p in proposals
        ]


@cache
def _nouns_for(category: str) -> set[str]:
    return {parse(name).noun for name in (category, *SYNONYMS.get(category, ()))}


def _fit(item: Item, attribute: Attribute) -> float:
    meanings = words.ATTRIBUTES.get(attribute.kind, {})
    return float(attribute.value in map(meanings.get, (item.color, item.material)))
