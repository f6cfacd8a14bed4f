"""Tells a covered or dazzled depth camera from one that merely stands close to a wall."""

import numpy as np

from cow_nav.geometry import LEAST_RANGE, Frame
from cow_nav.mapping.grid import FREE, Grid

LOOK_AHEAD = 1.8
LEAST_VALID = 0.1
LEAST_VALID_AHEAD = 0.3


def is_blinded(frame: Frame, occupancy: Grid) -> bool:
    """Whether depth is missing where the map says that there is open floor to see."""
    ranges = np.arange(0.1, LOOK_AHEAD, 0.02)
    ahead = np.array([np.cos(frame.heading), np.sin(frame.heading)])
    line = frame.position[:2] + ranges[:, None] * ahead
    values = occupancy.at(line, FREE)
    if (values[ranges < LEAST_RANGE] > FREE).any():
        return False
    if np.mean(frame.sampled_depth > 0) < LEAST_VALID:
        return True
    # Something that steps in closer than the camera's least range leaves a hole in the floor.
    in_view = ranges > max(LEAST_RANGE, frame.blind_radius + 0.1)
    floor = line[np.logical_and.accumulate(values == FREE) & in_view]
    lanes = (floor + side * np.array([-ahead[1], ahead[0]]) for side in (-0.1, 0.0, 0.1))
    points = np.pad(np.vstack(list(lanes)), ((0, 0), (0, 1)))
    return len(floor) >= 15 and bool(np.mean(frame.look_at(points)[1] > 0) < LEAST_VALID_AHEAD)
