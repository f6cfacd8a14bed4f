"""Pairs depth with colour, calibration and pose into frames."""

from collections import deque
from typing import Any

import cv2
import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, Frame
from cow_nav.sensors import images
from cow_nav.sensors.corrections import Leveller, aligned, upright
from cow_nav.sensors.poses import Poses
from cow_nav.sensors.transforms import Missing

KEPT = 8
PAIRING_GAP = 0.04


class Assembler:
    """Append messages to `colors` and `depths`, and set the infos. Decoding is lazy."""

    def __init__(self, poses: Poses, with_color: bool = True, unaligned: bool = False) -> None:
        self._poses, self._with_color, self._unaligned = poses, with_color, unaligned
        self._level = Leveller()
        self.colors: deque[Any] = deque(maxlen=KEPT)
        self.depths: deque[Any] = deque(maxlen=KEPT)
        self.color_info: Any = None
        self.depth_info: Any = None

    def take(self, levelled: bool = True) -> Frame:
        """The newest complete frame; older ones are dropped. Raises `Missing` if there is none."""
        missing = Missing("depth images")
        for age, depth in enumerate(reversed(self.depths)):
            try:
                frame = self._assemble(depth)
            except Missing as error:
                missing = error
                continue
            for _ in range(len(self.depths) - age):
                self.depths.popleft()
            return self._level(frame) if levelled else frame
        raise missing

    def _assemble(self, depth: Any) -> Frame:
        info = self.depth_info if self._unaligned else self.color_info
        if self.color_info is None or info is None:
            raise Missing("camera info" if self.color_info is None else "depth camera info")
        color = self._color_for(depth) if self._with_color else None
        stamp = images.stamp_of(depth)
        # Aligned depth often keeps its own sensor's frame id, so the calibration's is believed.
        pose = self._poses.camera(images.frame_of(info) or images.frame_of(depth), stamp)
        metres = images.depth_pixels(depth)
        intrinsics = images.intrinsics_of(info, metres.shape)
        if not self._unaligned:
            _check_shapes(metres.shape, (info.height, info.width))
        frame = Frame(stamp, np.empty((0, 0, 3), np.uint8), metres, intrinsics, pose)
        return upright(frame if color is None else self._coloured(frame, color))

    def _color_for(self, depth: Any) -> Any:
        if not self.colors:
            raise Missing("colour images")
        stamp = images.stamp_of(depth)
        color = min(self.colors, key=lambda message: abs(images.stamp_of(message) - stamp))
        if abs(images.stamp_of(color) - stamp) > PAIRING_GAP:
            raise Missing(
                f"colour and depth stamped within {PAIRING_GAP * 1000:.0f} ms of each other"
            )
        return color

    def _coloured(self, frame: Frame, color: Any) -> Frame:
        pixels = images.color_pixels(color)
        intrinsics, pose = images.intrinsics_of(self.color_info, pixels.shape), frame.camera_pose
        depth: Array = frame.depth
        if self._unaligned:
            pose = self._poses.camera(images.frame_of(self.color_info), images.stamp_of(color))
            depth = aligned(frame, intrinsics, pose)
        elif depth.shape != pixels.shape[:2]:
            depth = cv2.resize(depth, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return Frame(frame.stamp, pixels, depth, intrinsics, pose)


def _check_shapes(depth: tuple[int, ...], color: tuple[int, int]) -> None:
    if abs(depth[1] / depth[0] * color[0] / color[1] - 1) > 0.02:
        raise CowNavError(
            f"Depth is {depth[1]}x{depth[0]} and colour {color[1]}x{color[0]}, so they are not "
            "aligned. Turn on the driver's alignment, or set depth_info_topic."
        )
