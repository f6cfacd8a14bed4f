"""What is really there, for the score and for the two diagnostic agents."""

from dataclasses import dataclass

import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.sim.home import Home, Item
from pasture_eval.episode import Episode
from pasture_eval.rules import surface

SAMPLES = 400
DEPTH_TOLERANCE = 0.012  # per metre of depth
LEAST_PIXELS = 100  # anything smaller counts as unseen


@dataclass(frozen=True)
class Truth:
    episode: Episode
    home: Home
    pose: Pose
    frame: Frame  # with flawless depth, in the home's own frame


class Informed:
    """An agent whose `truth` is set before each `act`."""

    truth: Truth


def box_in(frame: Frame, item: Item) -> Array | None:
    """The box around what shows of an item, if enough does. It needs only depth, so any backend."""
    points, area = surface(item, SAMPLES)
    depth, measured = frame.look_at(points)
    shown = (measured > 0) & (np.abs(measured - depth) < DEPTH_TOLERANCE * np.maximum(depth, 1))
    # Surfaces are seen at a slant, which halves their area on average.
    pixels = area / SAMPLES / 2 * np.square(frame.intrinsics.fx / depth[shown]).sum()
    if pixels < LEAST_PIXELS or shown.sum() < 3:
        return None
    columns, rows, _ = frame.project(points[shown])
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
