"""CLIP's attention gradients as a localizer."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import Proposal, pixels_in, place_in
from cow_nav.localization.models.runtime import load_network
from cow_nav.localization.vocabulary import clip_text

SIDE, CELLS = 224, 7
TO_OWL_SCALE = 2.0  # makes the CoW paper's thresholds for the two localizers coincide
FAINTEST = 0.015
BLOB_LEVEL = 0.4  # of the peak


class ClipModel:
    def __init__(self, threads: int = 0) -> None:
        self._network = load_network("clip-image", threads)

    def embed(self, images: Sequence[Array]) -> Array:
        """Unit vectors, one row an image."""
        return self._run(images, np.zeros((1, 512), np.float32))[0]

    def relevancy(self, image: Array, queries: Array) -> Array:
        """A 7x7 map over the image for each text vector."""
        return self._run([image], queries)[1].reshape(-1, CELLS, CELLS)

    def _run(self, images: Sequence[Array], queries: Array) -> list[Array]:
        return self._network(np.array([_fit(image) for image in images]), queries)


class ClipGrad:
    def __init__(self, threads: int = 0) -> None:
        self._model, self._text = ClipModel(threads), clip_text(threads)

    def propose(self, frame: Frame, nouns: Sequence[str], window: Array) -> list[Proposal]:
        maps = self._model.relevancy(pixels_in(frame.color, window), self._text(nouns))
        return [
            Proposal(noun, place_in(window, box), peak)
            for noun, relevancy in zip(nouns, maps * TO_OWL_SCALE, strict=True)
            for box, peak in _blobs(relevancy)
        ]


def _fit(image: Array) -> Array:
    method = cv2.INTER_AREA if min(image.shape[:2]) > SIDE else cv2.INTER_CUBIC
    return cv2.resize(image, (SIDE, SIDE), interpolation=method)


def _blobs(relevancy: Array) -> list[tuple[Array, float]]:
    labels, _ = ndimage.label(relevancy > max(FAINTEST, BLOB_LEVEL * relevancy.max()))
    return [
        (
            np.array([columns.start, rows.start, columns.stop, rows.stop]) / CELLS,
            min(float(relevancy[rows, columns].max()), 0.9),
        )
        for rows, columns in ndimage.find_objects(labels)
    ]
