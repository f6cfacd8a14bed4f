"""A second opinion on each proposal: SigLIP on its crop, against everyday nouns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from scipy.special import expit, logsumexp

from cow_nav.geometry import Array, Frame
from cow_nav.language import words
from cow_nav.language.description import Attribute
from cow_nav.localization.colours import colour_fit
from cow_nav.localization.lifting import lift
from cow_nav.localization.localizer import Proposal, pixels_in, resized
from cow_nav.localization.models.catalog import SIGLIP_SIDE
from cow_nav.localization.models.runtime import load_network
from cow_nav.localization.vocabulary import NOUNS, Rivals, siglip_text

TEMPERATURE = 117.0  # SigLIP's own
CROP_MARGIN = 1.1
PIXEL_WEIGHT = 0.7  # in a colour, against SigLIP's opinion
SMALLEST_CROP = 32

# A logistic fit of "is it that noun?" to the two models' log scores, on development homes. A
# thing that fills more of the view should score higher, so there a middling score means less.
INTERCEPT, PER_RELEVANCY, PER_CROP, PER_SPAN = 3.7, 0.78, 0.55, -0.65
NARROW, USUAL, WIDE = 0.075, 0.12, 0.48  # spans of a box, in radians
LEAST_RELEVANCY = 0.0025  # lower is no worse a sign

# Cosines between a photo and a crop of something else, and of the thing itself.
UNLIKE, ALIKE = 0.63, 0.76
PLAINLY = 0.25  # how likely another colour may be, beside the one that a photo is said to have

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


class SiglipVerifier:
    def __init__(self, threads: int = 0) -> None:
        self._network, self._text = load_network("siglip-image", threads), siglip_text(threads)
        self._rivals = Rivals(threads)
        self._photos: dict[str, Array] = {}

    def verify(
        self, frame: Frame, proposals: Sequence[Proposal], asked: Mapping[str, set[Attribute]]
    ) -> list[Verdict]:
        scene = cache(lambda: self._embed(frame.color))
        return [self._verdict(frame, p, asked[p.noun], scene) for p in proposals]

    def show(self, photos: Mapping[str, Array]) -> None:
        """From now on, these nouns and no others must also look like their photos."""
        self._photos = {noun: self._embed(photo) for noun, photo in photos.items()}

    def name(self, photo: Array) -> str:
        """The everyday noun that fits a photo best, with its colour if that is plain."""
        image = self._embed(photo)
        noun = NOUNS[(self._rivals.vectors @ image).argmax()]
        colours = [name for name, fit in self._fits(image, noun, "colour").items() if fit > PLAINLY]
        return f"{colours[0]} {noun}" if len(colours) == 1 else noun

    def _embed(self, image: Array) -> Array:
        return self._network(resized(image, SIGLIP_SIDE)[None])[0][0]

    def _verdict(
        self, frame: Frame, proposal: Proposal, asked: set[Attribute], scene: Callable[[], Array]
    ) -> Verdict:
        noun, crop = proposal.noun, self._embed(crop_around(frame.color, proposal.box))
        rivals = self._rivals.vectors[self._rivals.masks([noun])[0]]
        logits = TEMPERATURE * np.vstack([self._text([noun]), rivals]) @ crop
        span = (proposal.box[2:] - proposal.box[:2]).max() / frame.intrinsics.fx
        probability = expit(
            INTERCEPT
            + PER_RELEVANCY * math.log(max(proposal.relevancy, LEAST_RELEVANCY))
            + PER_CROP * (logits[0] - logsumexp(logits[1:]))
            + PER_SPAN * math.log(np.clip(span, NARROW, WIDE) / USUAL)
        )
        if noun in self._photos:
            probability *= np.interp(self._photos[noun] @ crop, (UNLIKE, ALIKE), (0, 1))
        fits = {
            a.value: self._fits(scene() if a.kind == "room" else crop, noun, a.kind)[a.value]
            for a in asked
            if a.kind in _CAPTIONS
        }
        colours = {a.value for a in asked if a.kind == "colour"}
        if colours and (sighting := lift(frame, proposal)):
            for name in colours:
                fits[name] += PIXEL_WEIGHT * (colour_fit(sighting.colors, name) - fits[name])
        return Verdict(float(probability), fits)

    def _fits(self, image: Array, noun: str, kind: str) -> dict[str, float]:
        """The likelihood of each attribute of a kind, beside that of the likeliest."""
        values = sorted(set(_VALUES[kind].values()))
        captions = [_CAPTIONS[kind].format(value=value, noun=noun) for value in values]
        logits = TEMPERATURE * self._text(captions) @ image
        return dict(zip(values, np.exp(logits - logits.max()).tolist(), strict=True))


def crop_around(image: Array, box: Array) -> Array:
    """The box with some of its surroundings, nearly square so that its shape stays true."""
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    half = np.maximum(CROP_MARGIN * np.maximum(size, 0.8 * size.max()), SMALLEST_CROP) / 2
    return pixels_in(image, np.r_[centre - half, centre + half])
