"""A TF tree that never blocks and needs no ROS, so that bags and live robots share it."""

import math
from bisect import bisect_left, insort
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from transforms3d.quaternions import quat2mat

from cow_nav.geometry import Array, transform
from cow_nav.sensors.images import frame_of, stamp_of

LONGEST_GAP = 1.0  # between two samples that may be interpolated
SAME_INSTANT = 0.002


class Missing(Exception):
    """An input has yet to arrive. The message names it, to follow "waiting for"."""


@dataclass
class _Link:
    parent: str
    static: bool
    samples: list[tuple[float, ...]] = field(default_factory=list)  # stamp, xyz, wxyz

    def at(self, stamp: float) -> Array | None:
        index = min(bisect_left(self.samples, (stamp,)), len(self.samples) - 1)
        before, after = np.array(self.samples[max(index - 1, 0)]), np.array(self.samples[index])
        if self.static or abs(after[0] - stamp) < SAME_INSTANT:
            sample = after
        elif stamp - before[0] < SAME_INSTANT and before[0] <= stamp:
            sample = before
        elif before[0] <= stamp <= after[0] <= before[0] + LONGEST_GAP:
            after[4:] *= math.copysign(1, before[4:] @ after[4:])
            sample = before + (after - before) * (stamp - before[0]) / (after[0] - before[0])
        else:
            return None
        return transform(sample[1:4], quat2mat(sample[4:]))


class TransformTree:
    def __init__(self, history: float = math.inf) -> None:
        self._history = history
        self._links: dict[str, _Link] = {}

    def add_tf(self, message: Any, static: bool = False) -> None:
        """Take in a `TFMessage`."""
        for item in message.transforms:
            pose = item.transform.translation, item.transform.rotation
            self.add(frame_of(item), item.child_frame_id.lstrip("/"), stamp_of(item), *pose, static)

    def add(
        self, parent: str, child: str, stamp: float, xyz: Any, rotation: Any, static: bool = False
    ) -> None:
        sample = (stamp, xyz.x, xyz.y, xyz.z, rotation.w, rotation.x, rotation.y, rotation.z)
        if not all(map(math.isfinite, sample)) or not any(sample[4:]):
            return
        link = self._links.get(child)
        if static or link is None or link.parent != parent:
            link = self._links[child] = _Link(parent, static)
        if link.samples and stamp < link.samples[-1][0] - self._history:
            link.samples.clear()  # the clock was set back
        insort(link.samples, sample)
        del link.samples[: bisect_left(link.samples, (stamp - self._history,))]

    def lookup(self, target: str, source: str, stamp: float) -> Array:
        """The 4x4 `target` from `source` at a time."""
        ends = []
        for chain in self._chains(target, source):
            matrix = np.eye(4)
            for link in chain:
                if (step := link.at(stamp)) is None:
                    raise Missing(f"a pose of {source} in {target} at the time of the image")
                matrix = step @ matrix
            ends.append(matrix)
        return np.linalg.solve(*ends)

    def latest(self, target: str, source: str) -> tuple[Array, float]:
        """The newest transform that can be had, and its time."""
        moving = [
            link for chain in self._chains(target, source) for link in chain if not link.static
        ]
        stamp = min((link.samples[-1][0] for link in moving), default=0.0)
        return self.lookup(target, source, stamp), stamp

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        names = [frame]
        while names[-1] in self._links and self._links[names[-1]].parent not in names:
            names.append(self._links[names[-1]].parent)
        return names

    def _chains(self, target: str, source: str) -> list[list[_Link]]:
        lines = self.ancestry(target), self.ancestry(source)
        common = next((name for name in lines[0] if name in lines[1]), None)
        if common is None:
            raise Missing(f"a transform from {target} to {source}")
        return [[self._links[name] for name in line[: line.index(common)]] for line in lines]
