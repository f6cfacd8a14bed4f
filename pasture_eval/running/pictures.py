"""The two small pictures that are kept of each episode."""

import base64
from collections.abc import Sequence

import cv2
import numpy as np

from cow_nav.geometry import Array, Pose
from cow_nav.mapping.grid import Grid

SIDE = 280
# Blue, green, red. They differ in lightness as well as in hue.
FLOOR, SOLID, PATH = (250, 250, 250), (170, 164, 160), (178, 114, 0)
GOAL, CLAIM = (115, 158, 0), (0, 94, 213)


def map_png(floor: Grid, path: Sequence[Pose], goal: Array, claim: Array | None) -> str:
    """From above: the path from a dot to an arrow, the goal in green, and a cross at the claim."""
    zoom = SIDE / max(floor.cells.shape)
    open_share = cv2.resize(floor.cells.astype(np.float32), None, None, zoom, zoom, cv2.INTER_AREA)
    image = np.where(open_share[::-1, :, None] > 0.9, FLOOR, SOLID).astype(np.uint8)

    def pixels(points: Array) -> Array:
        columns, rows = ((points[..., :2] - floor.origin) * zoom / floor.resolution).T
        return np.stack([columns, len(image) - rows], -1).clip(-SIDE, 2 * SIDE).astype(np.int32)

    for spot in np.unique(pixels(goal), axis=0):
        cv2.circle(image, spot.tolist(), 3, GOAL, -1)
    trail = pixels(np.array([pose.xy for pose in path]))
    cv2.polylines(image, [trail], False, PATH, 2)
    cv2.circle(image, trail[0].tolist(), 5, PATH, -1)
    ahead = pixels(path[-1].moved(0.55, 0.0).xy)
    cv2.arrowedLine(image, trail[-1].tolist(), ahead.tolist(), (30, 30, 30), 2, tipLength=0.5)
    if claim is not None:
        cv2.drawMarker(image, pixels(claim).tolist(), CLAIM, cv2.MARKER_TILTED_CROSS, 10, 2)
    return _encoded(".png", image, cv2.IMWRITE_PNG_COMPRESSION, 9)


def view_jpeg(color: Array) -> str:
    zoom = SIDE / max(color.shape)
    small = cv2.resize(color, None, None, zoom, zoom, cv2.INTER_AREA)
    return _encoded(".jpg", small[..., ::-1], cv2.IMWRITE_JPEG_QUALITY, 70)


def _encoded(suffix: str, image: Array, *options: int) -> str:
    return base64.b64encode(cv2.imencode(suffix, image, options)[1].tobytes()).decode()
