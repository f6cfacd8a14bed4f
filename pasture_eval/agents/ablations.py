"""Stand-ins for parts of the product, to measure what each part adds."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile

from cow_nav.geometry import Frame
from cow_nav.language.description import Attribute, Description
from cow_nav.language.requests import described, tokenize
from cow_nav.language.words import ARTICLES
from cow_nav.localization.colours import colour_fit
from cow_nav.localization.lifting import lift
from cow_nav.localization.localizer import Proposal
from cow_nav.localization.verifier import Verdict

PARTS = ("parsing", "verification", "inspection")
EVEN_ODDS = 0.06  # a relevancy; so two clear views at CoW's threshold of 0.125 confirm a thing


def as_one_phrase(text: str) -> Description:
    """The words as CoW takes them, less any that only ask or introduce."""
    phrase = dropwhile(ARTICLES.__contains__, described(tokenize(text)))
    return Description(" ".join(phrase).replace(" ,", ","))


class Unverified:
    """Takes the localizer's word for the noun, and the pixels' for a colour."""

    def verify(
        self, frame: Frame, proposals: Sequence[Proposal], asked: Mapping[str, set[Attribute]]
    ) -> list[Verdict]:
        verdicts = []
        for proposal in proposals:
            odds, sighting = proposal.relevancy / EVEN_ODDS, lift(frame, proposal)
            assert sighting, "only what has been lifted is verified"
            fits = {
                a.value: colour_fit(sighting.colors, a.value) if a.kind == "colour" else 1.0
                for a in asked[proposal.noun]
            }
            verdicts.append(Verdict(odds / (1 + odds), fits))
        return verdicts
