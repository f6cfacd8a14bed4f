"""The frames that were examined, kept small, so that a later search can start from them."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame
from cow_nav.localization.localizer import Impression, Proposal

MOST_FRAMES = 150  # about 0.6 MB each; a home takes about 60


class Album:
    def __init__(self) -> None:
        self._pages: deque[tuple[Frame, Impression]] = deque(maxlen=MOST_FRAMES)

    def add(self, frame: Frame, impression: Impression) -> None:
        jpeg: Array = cv2.imencode(".jpg", frame.color)[1]
        packed = replace(frame, color=jpeg, depth=frame.sampled_depth.astype(np.float16))
        self._pages.append((packed, impression))

    def most_relevant(
        self, nouns: Sequence[str], each: int
    ) -> Iterator[tuple[Frame, list[Proposal]]]:
        """The frames that hold the best few proposals for each noun, with those proposals."""
        pages = [(packed, impression(nouns)) for packed, impression in self._pages]
        ranked = sorted((p for _, found in pages for p in found), key=lambda p: -p.relevancy)
        best = {p for noun in nouns for p in [p for p in ranked if p.noun == noun][:each]}
        for packed, found in pages:
            if chosen := [proposal for proposal in found if proposal in best]:
                yield _unpacked(packed), chosen


def _unpacked(packed: Frame) -> Frame:
    size = packed.intrinsics.width, packed.intrinsics.height
    depth = cv2.resize(packed.depth.astype(np.float32), size, interpolation=cv2.INTER_NEAREST)
    return replace(packed, color=cv2.imdecode(packed.color, cv2.IMREAD_COLOR), depth=depth)
