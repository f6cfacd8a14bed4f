"""A second opinion on each proposal: CLIP on its crop, against everyday nouns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit, logsumexp

from cow_nav.geometry import Array, Frame
from cow_nav.language import words
from cow_nav.language.description import Attribute
from cow_nav.localization.clip_grad import ClipModel
from cow_nav.localization.colours import colour_fit
from cow_nav.localization.lifting import lift
from cow_nav.localization.localizer import Proposal, pixels_in
from cow_nav.localization.vocabulary import Rivals, clip_text

CLIP_TEMPERATURE = 100.0
CROP_MARGIN = 1.25
PIXEL_WEIGHT = 0.7  # in a colour, against CLIP's opinion
SMALLEST_CROP = 32

# A logistic fit of "is it that noun?" to the two models' log scores, on development homes. The
# odds are then doubled, since people mostly ask for what they own.
INTERCEPT, PER_RELEVANCY, PER_CLIP = 3.0, 0.73, 0.71
LEAST_RELEVANCY = 0.0025  # lower is no worse a sign

# Attributes that a picture tells, and the caption that asks for each.
_CAPTIONS = {"colour": "{value} {noun}", "material": "{value} {noun}", "room": "{value}"}
_VALUES = {**words.ATTRIBUTES, "room": words.ROOMS}


@dataclass(frozen=True)
class Verdict:
    probability: float
    attributes: dict[str, float]  # how well each fits, from 0 to 1


class Verifier(Protocol):
    def verify(
        self, frame: Frame, proposals: Sequence[Proposal], asked: Mapping[str, set[Attribute]]
    ) -> list[Verdict]:
        """Judge each proposal, and the attributes that are `asked` of its noun."""


class ClipVerifier:
    def __init__(self, threads: int = 0) -> None:
        self._model, self._text = ClipModel(threads), clip_text(threads)
        self._rivals = Rivals(threads)

    def verify(
        self, frame: Frame, proposals: Sequence[Proposal], asked: Mapping[str, set[Attribute]]
    ) -> list[Verdict]:
        images = [crop_around(frame.color, proposal.box) for proposal in proposals]
        if any(a.kind == "room" for proposal in proposals for a in asked[proposal.noun]):
            images.append(frame.color)
        vectors = self._model.embed(images)
        verdicts = []
        for proposal, crop in zip(proposals, vectors, strict=False):
            fits = {
                a.value: self._fit(vectors[-1] if a.kind == "room" else crop, proposal.noun, a)
                for a in asked[proposal.noun]
                if a.kind in _CAPTIONS
            }
            colours = [a.value for a in asked[proposal.noun] if a.kind == "colour"]
            if colours and (sighting := lift(frame, proposal)):
                for name in set(colours):
                    fits[name] += PIXEL_WEIGHT * (colour_fit(sighting.colors, name) - fits[name])
            evidence = PER_RELEVANCY * math.log(max(proposal.relevancy, LEAST_RELEVANCY))
            evidence += PER_CLIP * self.log_odds(crop, proposal.noun)
            verdicts.append(Verdict(float(expit(INTERCEPT + evidence)), fits))
        return verdicts

    def log_odds(self, crop: Array, noun: str) -> float:
        """CLIP's log odds for the noun against all its rivals."""
        rivals = self._rivals.clip_vectors[self._rivals.masks([noun])[0]]
        logits = CLIP_TEMPERATURE * np.vstack([self._text([noun]), rivals]) @ crop
        return float(logits[0] - logsumexp(logits[1:]))

    def _fit(self, image: Array, noun: str, attribute: Attribute) -> float:
        """The attribute's likelihood beside that of the likeliest of its kind."""
        values = sorted(set(_VALUES[attribute.kind].values()))
        captions = [_CAPTIONS[attribute.kind].format(value=value, noun=noun) for value in values]
        logits = CLIP_TEMPERATURE * self._text(captions) @ image
        return math.exp(logits[values.index(attribute.value)] - logits.max())


def crop_around(image: Array, box: Array) -> Array:
    """The box with some of its surroundings, nearly square so that CLIP sees its true shape."""
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    half = np.maximum(CROP_MARGIN * np.maximum(size, 0.8 * size.max()), SMALLEST_CROP) / 2
    return pixels_in(image, np.r_[centre - half, centre + half])
