"""World points out of a `LaserScan`."""

from typing import Any

import numpy as np

from cow_nav.geometry import Array
from cow_nav.sensors.images import frame_of, stamp_of
from cow_nav.sensors.poses import Poses


def scan_points(scan: Any, poses: Poses) -> Array:
    """Raises `Missing` without TF, since nothing else says where the scanner is."""
    pose = poses.tree.lookup(poses.world, frame_of(scan), stamp_of(scan))
    ranges = np.asarray(scan.ranges)
    valid = (ranges > scan.range_min) & (ranges < scan.range_max)
    angles = scan.angle_min + scan.angle_increment * np.flatnonzero(valid)
    local = ranges[valid, None] * np.c_[np.cos(angles), np.sin(angles)]
    return local @ pose[:3, :2].T + pose[:3, 3]
