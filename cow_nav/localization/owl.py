"""OWL-ViT as a localizer."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
from scipy.special import expit

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import (
    Impression,
    Proposal,
    is_whole,
    pixels_in,
    place_in,
    whole,
)
from cow_nav.localization.models.runtime import load_network
from cow_nav.localization.models.text import TextEncoder
from cow_nav.localization.patches import GRID, busiest_patches, cut_patches, fit_canvas
from cow_nav.localization.vocabulary import NOUNS, Rivals

PATCH_BUDGET, EVERY_PATCH = 192, GRID**2  # time is in proportion
FAINTEST, FOCUS_GAIN = 0.01, 5.0
SMALL = 0.3  # of the image's width
MOST_PER_NOUN = 10
OVERLAP = 0.4
RIVAL_WEIGHT = 0.6

# Depth shows which patches are bare floor, ceiling or too far to matter.
DULL_INTEREST = 0.4
DULL_BELOW, DULL_ABOVE, DULL_BEYOND = 0.025, 2.2, 6.0


class OwlModel:
    """Boxes for an image, and their logits for any text."""

    def __init__(self, threads: int = 0) -> None:
        self._network = load_network("owl-image", threads)
        self.text = TextEncoder("owl", ["a photo of a {}."], threads)

    def features(
        self, image: Array, budget: int | None = None, interest: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """Boxes as fractions of the image, then `weights` and `bias`.

        Logits are `weights @ text_vectors.T + bias`. With no budget every patch runs.
        """
        canvas = fit_canvas(image)
        patches, places = cut_patches(canvas)
        if budget is not None:
            chosen = busiest_patches(canvas, interest, budget)
            patches, places = patches[chosen], places[chosen]
        weights, bias, boxes = self._network(patches, places)
        centres, sizes = boxes[:, :2], boxes[:, 2:]
        filled = np.array(canvas.shape[1::-1]) / max(canvas.shape)
        return (
            np.hstack([centres - sizes / 2, centres + sizes / 2]) / np.tile(filled, 2),
            weights,
            bias,
        )


class Owl:
    def __init__(self, threads: int, budget: int) -> None:
        self._model, self._rivals, self._budget = OwlModel(threads), Rivals(threads), budget
        self._rival_vectors = self._model.text.stored(NOUNS)

    def examine(self, frame: Frame, window: Array) -> Impression:
        boxes, weights, bias = self._model.features(
            frame.color, self._budget, interest(frame, window)
        )
        boxes = place_in(whole(frame), boxes)
        focused = _well_inside(boxes, window) & (not is_whole(window, frame))
        small = (boxes[:, 2:] - boxes[:, :2]).max(1) < SMALL * frame.intrinsics.width
        return partial(self._propose, boxes, weights, bias, np.where(focused, FOCUS_GAIN, small))

    def _propose(
        self, boxes: Array, weights: Array, bias: Array, leniency: Array, nouns: Sequence[str]
    ) -> list[Proposal]:
        logits = (weights @ self._model.text(nouns).T + bias).T
        rival_logits = weights @ self._rival_vectors.T + bias
        proposals = []
        for noun, own, rivals in zip(nouns, logits, self._rivals.masks(nouns), strict=True):
            beaten_by = (rival_logits[:, rivals].max(1) - own).clip(0)
            scores = expit(own - RIVAL_WEIGHT * beaten_by)
            # OWL-ViT boxes small things well and often misnames them: a mug on the floor is a
            # ball. So whatever it boxes is put to the verifier, and in a hard look however faintly.
            misnamed = expit(own + beaten_by / 2) * leniency
            hopes = np.maximum(scores, misnamed)
            proposals += [Proposal(noun, boxes[i], float(scores[i])) for i in peaks(boxes, hopes)]
        return proposals


def interest(frame: Frame, window: Array) -> Array:
    """How much each sampled pixel deserves the detector's time, from 0 to 1."""
    depth, z = frame.sampled_depth, frame.points[..., 2]
    dull = (depth > 0) & ((z < DULL_BELOW) | (z > DULL_ABOVE) | (depth > DULL_BEYOND))
    worth = np.where(dull, DULL_INTEREST, 1).astype(np.float32)
    if not is_whole(window, frame):
        worth *= DULL_INTEREST
        pixels_in(worth, window / frame.stride)[:] = 1
    return worth


def _well_inside(boxes: Array, window: Array) -> Array:
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    inside = ((centres > window[:2]) & (centres < window[2:])).all(1)
    return inside & (sizes[:, 0] < 0.5 * (window[2] - window[0]))


def peaks(boxes: Array, scores: Array) -> Sequence[int]:
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return cv2.dnn.NMSBoxes(rectangles, scores, FAINTEST, OVERLAP)[:MOST_PER_NOUN]
