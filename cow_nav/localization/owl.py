"""OWL-ViT as a localizer."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import expit

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import Proposal, pixels_in, place_in
from cow_nav.localization.models.runtime import load_network
from cow_nav.localization.models.text import TextEncoder
from cow_nav.localization.patches import busiest_patches, cut_patches, fit_canvas
from cow_nav.localization.vocabulary import NOUNS, Rivals

PATCH_BUDGET = 192  # of 576; time is in proportion
FAINTEST = 0.01
MOST_PER_NOUN = 4
OVERLAP = 0.4
RIVAL_WEIGHT = 0.6

# Depth shows which patches are bare floor, ceiling or too far to matter.
DULL_INTEREST = 0.4
DULL_BELOW, DULL_ABOVE, DULL_BEYOND = 0.025, 2.2, 6.0


class OwlModel:
    """Boxes for an image, and their logits for any text."""

    def __init__(self, threads: int = 0) -> None:
        self._network = load_network("owl-image", threads)
        self.text = TextEncoder("owl-text", ["a photo of a {}."], threads)

    def features(
        self, image: Array, budget: int | None = None, interest: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """Boxes as fractions of the image, then `weights` and `bias`.

        The logits of text vectors are `weights @ vectors.T + bias`. With no budget every patch runs.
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
    def __init__(self, threads: int = 0) -> None:
        self._model, self._rivals = OwlModel(threads), Rivals(threads)
        self._rival_vectors = self._model.text.stored(NOUNS)

    def propose(self, frame: Frame, nouns: Sequence[str], window: Array) -> list[Proposal]:
        interest = pixels_in(_interest(frame), window / frame.stride)
        image = pixels_in(frame.color, window)
        boxes, weights, bias = self._model.features(image, PATCH_BUDGET, interest)
        boxes = place_in(window, boxes)
        logits = (weights @ self._model.text(nouns).T + bias).T
        rival_logits = weights @ self._rival_vectors.T + bias
        proposals = []
        for noun, own, rivals in zip(nouns, logits, self._rivals.masks(nouns), strict=True):
            beaten_by = (rival_logits[:, rivals].max(1) - own).clip(0)
            scores = expit(own - RIVAL_WEIGHT * beaten_by)
            proposals += [Proposal(noun, boxes[i], float(scores[i])) for i in _peaks(boxes, scores)]
        return proposals


def _interest(frame: Frame) -> Array:
    depth, z = frame.sampled_depth, frame.points[..., 2]
    dull = (depth > 0) & ((z < DULL_BELOW) | (z > DULL_ABOVE) | (depth > DULL_BEYOND))
    return np.where(dull, DULL_INTEREST, 1).astype(np.float32)


def _peaks(boxes: Array, scores: Array) -> Sequence[int]:
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return cv2.dnn.NMSBoxes(rectangles, scores, FAINTEST, OVERLAP)[:MOST_PER_NOUN]
