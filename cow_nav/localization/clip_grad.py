"""CLIP's attention gradients as a localizer, on the whole image or on tiles of many sizes."""

from collections.abc import Iterator, Sequence
from functools import partial

import cv2
import numpy as np
from scipy import ndimage

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import Impression, Proposal, pixels_in, place_in, resized
from cow_nav.localization.models.runtime import load_network
from cow_nav.localization.models.text import TextEncoder
from cow_nav.localization.vocabulary import NOUNS

SIDE, CELLS = 224, 7
MAP_SIDE = 96  # every tile of `MANY_SCALES` starts and ends on a whole cell of this
MANY_SCALES = (1, 2 / 3, 1 / 2, 1 / 4)  # Semantic Abstraction's (Ha and Song, 2022)
JITTER = 0.15
BATCH = 16

TO_OWL_SCALE = 2.0  # makes the CoW paper's thresholds for the two localizers coincide
FAINTEST = 0.01
BLOB_LEVEL = 0.5  # of its own peak
MOST_BLOBS = 3


class ClipModel:
    def __init__(self, threads: int = 0) -> None:
        self._network = load_network("clip-image", threads)

    def embed(self, images: Sequence[Array]) -> Array:
        """Unit vectors, one row an image."""
        return self._run(images, np.zeros((1, 512), np.float32))[0]

    def relevancy(self, images: Sequence[Array], queries: Array) -> Array:
        """A 7x7 map for each image and each text vector."""
        return self._run(images, queries)[1].reshape(len(images), -1, CELLS, CELLS)

    def _run(self, images: Sequence[Array], queries: Array) -> list[Array]:
        return self._network(np.array([resized(image, SIDE) for image in images]), queries)


class ClipGrad:
    def __init__(self, threads: int = 0, scales: Sequence[float] = (1,)) -> None:
        self._model, self._scales = ClipModel(threads), scales
        self._text = TextEncoder("clip", ["a photo of a {}."], threads)
        self._anything = self._text.stored(NOUNS).mean(0)

    def examine(self, frame: Frame, window: Array) -> Impression:
        side = round(SIDE / min(self._scales))
        return partial(self._propose, resized(pixels_in(frame.color, window), side), window)

    def _propose(self, image: Array, window: Array, nouns: Sequence[str]) -> list[Proposal]:
        # Without what all nouns share, the gradient points at this one and not at any object.
        queries = self._text(nouns) - self._anything
        maps = np.mean([self._at_scale(image, queries, scale) for scale in self._scales], axis=0)
        return [
            Proposal(noun, place_in(window, box), peak)
            for noun, relevancy in zip(nouns, maps * TO_OWL_SCALE, strict=True)
            for box, peak in _blobs(relevancy)
        ]

    def _at_scale(self, image: Array, queries: Array, scale: float) -> Array:
        """The mean over tiles a quarter tile apart, every other one mirrored and recoloured."""
        side, rng = round(scale * MAP_SIDE), np.random.default_rng(0)
        starts = range(0, MAP_SIDE - side + 1, side // 4)
        tiles = np.array([(x, y, x + side, y + side) for y in starts for x in starts])
        total, count = np.zeros((len(queries), MAP_SIDE, MAP_SIDE)), np.zeros((MAP_SIDE, MAP_SIDE))
        for batch in np.split(tiles, range(BATCH, len(tiles), BATCH)):
            crops = [pixels_in(image, tile * len(image) / MAP_SIDE) for tile in batch]
            crops[1::2] = [_jittered(crop[:, ::-1], rng) for crop in crops[1::2]]
            maps = self._model.relevancy(crops, queries)
            maps[1::2] = maps[1::2, ..., ::-1]
            for (left, top, right, bottom), cells in zip(batch, maps, strict=True):
                total[:, top:bottom, left:right] += [cv2.resize(m, (side, side)) for m in cells]
                count[top:bottom, left:right] += 1
        return total / count


def _jittered(image: Array, rng: np.random.Generator) -> Array:
    return (image * rng.uniform(1 - JITTER, 1 + JITTER, 3)).clip(0, 255).astype(np.uint8)


def _blobs(relevancy: Array) -> Iterator[tuple[Array, float]]:
    """The box and the peak of each bright spot, brightest first."""
    left = relevancy.copy()
    for _ in range(MOST_BLOBS):
        top = np.unravel_index(left.argmax(), left.shape)
        if left[top] < FAINTEST:
            return
        labels, _ = ndimage.label(relevancy >= BLOB_LEVEL * left[top])
        blob = labels == labels[top]
        if left[blob].all():  # otherwise it is the flank of a brighter one
            x, y, width, height = cv2.boundingRect(blob.view(np.uint8))
            yield np.array([x, y, x + width, y + height]) / MAP_SIDE, min(float(left[top]), 0.9)
        left[ndimage.binary_dilation(blob, iterations=3)] = 0
