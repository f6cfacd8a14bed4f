"""The interface that every localizer has: image and nouns in, relevant boxes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame


@dataclass(frozen=True, eq=False)
class Proposal:
    noun: str
    box: Array  # left, top, right, bottom, in pixels of the frame
    relevancy: float  # on OWL-ViT's scale, where 0.125 is a fair detection


# Where each of some nouns may be in one frame. It can be kept, and asked about others later.
Impression = Callable[[Sequence[str]], list[Proposal]]


class Localizer(Protocol):
    def examine(self, frame: Frame, window: Array) -> Impression:
        """A `window` smaller than the frame is a box to look hard at."""


def make_localizer(name: str, threads: int = 0, hurried: bool = True) -> Localizer:
    """Unless `hurried`, OWL-ViT runs on every patch that is not blank."""
    from cow_nav.localization.clip_grad import MANY_SCALES, ClipGrad
    from cow_nav.localization.owl import EVERY_PATCH, PATCH_BUDGET, Owl

    kinds: dict[str, Callable[[int], Localizer]] = {
        "owl": lambda threads: Owl(threads, PATCH_BUDGET if hurried else EVERY_PATCH),
        "clip-grad": ClipGrad,
        "multiscale": lambda threads: ClipGrad(threads, MANY_SCALES),
    }
    return kinds[name](threads)


def whole(frame: Frame) -> Array:
    return np.array([0, 0, frame.intrinsics.width, frame.intrinsics.height])


def is_whole(window: Array, frame: Frame) -> bool:
    return np.array_equal(window, whole(frame))


def pixels_in(image: Array, box: Array) -> Array:
    """The part of an image under a box: at least one pixel."""
    left, top = np.clip(box[:2], 0, np.array(image.shape[1::-1]) - 1).astype(int)
    right, bottom = np.maximum(np.ceil(box[2:]).astype(int), (left + 1, top + 1))
    return image[top:bottom, left:right]


def resized(image: Array, side: int) -> Array:
    method = cv2.INTER_AREA if min(image.shape[:2]) > side else cv2.INTER_CUBIC
    return cv2.resize(image, (side, side), interpolation=method)


def place_in(window: Array, unit_boxes: Array) -> Array:
    """From boxes in fractions of `window` to boxes in pixels of the frame."""
    return unit_boxes.clip(0, 1) * np.tile(window[2:] - window[:2], 2) + np.tile(window[:2], 2)
