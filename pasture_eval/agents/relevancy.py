"""The CoW paper's four localizers: an image and a description in, relevant pixels out."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from scipy.special import expit, softmax

from cow_nav.cache import derived_file
from cow_nav.geometry import Array
from cow_nav.localization.clip_grad import CELLS, SIDE, ClipModel
from cow_nav.localization.models.text import TextEncoder
from cow_nav.localization.owl import OwlModel

GRAD_GAIN = 10
CLIP_TEMPERATURE = 100.0
REGIONS = (
    *("top left", "top", "top right", "left", "center", "right"),
    *("bottom left", "bottom", "bottom right"),
)


class Relevancy(Protocol):
    threshold: float

    def __call__(self, image: Array, text: str) -> Array:
        """The centres (n, 2) of what is relevant, as fractions of the image's width and height."""


class OwlRelevancy:
    threshold = 0.125

    def __init__(self) -> None:
        self._model = OwlModel(threads=1)

    def __call__(self, image: Array, text: str) -> Array:
        boxes, weights, bias = self._model.features(image)
        scores = expit(weights @ self._model.text([text]).T + bias)[:, 0]
        boxes = boxes[scores > self.threshold]
        return (boxes[:, :2] + boxes[:, 2:]) / 2


class _ClipRelevancy:
    threshold: float

    def __init__(self) -> None:
        templates = derived_file("clip-templates.txt", _write_templates).read_text().splitlines()
        self._model, self._text = ClipModel(threads=1), TextEncoder("clip", templates, 1)

    def __call__(self, image: Array, text: str) -> Array:
        """The mask is reduced to its centre."""
        mask = self._map(image, text) > self.threshold
        if not mask.any():
            return np.empty((0, 2))
        return ((np.argwhere(mask).mean(0) + 0.5) / mask.shape)[None, ::-1]

    def _map(self, image: Array, text: str) -> Array:
        raise NotImplementedError


class GradRelevancy(_ClipRelevancy):
    threshold = 0.625

    def _map(self, image: Array, text: str) -> Array:
        cells = self._model.relevancy([image], self._text([text])).reshape(CELLS, CELLS)
        return cv2.resize(GRAD_GAIN * cells, (SIDE, SIDE))


class PatchRelevancy(_ClipRelevancy):
    threshold = 0.875

    def _map(self, image: Array, text: str) -> Array:
        crops = [crop for row in np.array_split(image, 3) for crop in np.array_split(row, 3, 1)]
        return _softmax_grid(self._model.embed(crops) @ self._text([text]).T)


class RefRelevancy(_ClipRelevancy):
    threshold = 0.25

    def _map(self, image: Array, text: str) -> Array:
        captions = self._text([f"{text} in the {region}" for region in REGIONS])
        return _softmax_grid(captions @ self._model.embed([image]).T)


def _softmax_grid(cosines: Array) -> Array:
    return softmax(CLIP_TEMPERATURE * cosines).reshape(3, 3)


def _write_templates(path: Path) -> None:
    """CLIP's 80 prompts. Importing open_clip takes seconds, and crashes beside a GL context."""
    code = "import open_clip\nfor fill in open_clip.OPENAI_IMAGENET_TEMPLATES: print(fill('{}'))"
    path.write_bytes(subprocess.check_output([sys.executable, "-c", code]))


RELEVANCIES: dict[str, Callable[[], Relevancy]] = {
    "owl": OwlRelevancy,
    "grad": GradRelevancy,
    "patch": PatchRelevancy,
    "ref": RefRelevancy,
}
