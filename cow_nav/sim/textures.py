"""Procedural images: floor and wall finishes, paintings and the view from a window."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np

from cow_nav.geometry import Array
from cow_nav.sim.mesh import Color

PIXELS = 256
PATTERN_METRES = 1.2  # a pattern repeats after this distance
SHADOW_CELL, SHADOW_SOFTNESS, SHADOW_STRENGTH = 0.02, 0.07, 0.42

Pattern = Literal["paint", "planks", "tiles", "carpet", "stripes"]


@dataclass(frozen=True)
class Finish:
    """How a floor or a wall looks: a grey pattern, multiplied by a colour."""

    pattern: Pattern
    color: Color


@cache
def pattern_image(pattern: Pattern) -> Array | None:
    """The repeating image of a pattern. Paint has none, which is faster to draw."""
    if pattern == "paint":
        return None
    draw = {"planks": _planks, "tiles": _tiles, "carpet": _carpet, "stripes": _stripes}[pattern]
    return _to_bytes(np.dstack([draw(np.random.default_rng(0))] * 3))


def shaded_floor(pattern: Pattern, extent: Array, footprints: list[Array]) -> Array:
    """A whole floor, darker under each convex footprint. Rows run along y. Inputs are in metres."""
    shadow = np.zeros(np.ceil(extent[::-1] / SHADOW_CELL).astype(int), np.float32)
    for corners in footprints:
        cv2.fillConvexPoly(shadow, (corners / SHADOW_CELL).astype(np.int32), SHADOW_STRENGTH)
    shadow = cv2.GaussianBlur(shadow, (0, 0), SHADOW_SOFTNESS / SHADOW_CELL)
    width, height = np.ceil(extent * PIXELS / PATTERN_METRES).astype(int).tolist()
    light = cv2.resize(1 - shadow, (width, height))
    if (tile := pattern_image(pattern)) is not None:
        light *= np.pad(tile[..., 0], ((0, height), (0, width)), "wrap")[:height, :width] / 255
    return cv2.cvtColor(_to_bytes(light), cv2.COLOR_GRAY2RGB)


def _noise(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Smooth noise of about unit spread that tiles without a seam."""
    tiled = np.tile(rng.normal(size=(rows, columns)), (3, 3))
    smooth = cv2.resize(tiled, (3 * PIXELS, 3 * PIXELS), interpolation=cv2.INTER_CUBIC)
    return smooth[PIXELS:-PIXELS, PIXELS:-PIXELS]


def _planks(rng: np.random.Generator) -> Array:
    image = 0.88 + 0.03 * _noise(rng, 128, 5)
    for plank in np.split(image, 8):
        plank += rng.uniform(-0.07, 0.07)
        plank[0] *= 0.7
        plank[:, rng.integers(PIXELS)] *= 0.7
    return image


def _tiles(rng: np.random.Generator) -> Array:
    image = 0.95 + 0.012 * _noise(rng, 16, 16)
    grout = np.arange(PIXELS) % (PIXELS // 4) < 2
    image[grout] = image[:, grout] = 0.72
    return image


def _carpet(rng: np.random.Generator) -> Array:
    return 0.88 + 0.04 * _noise(rng, 200, 200) + 0.012 * _noise(rng, 12, 12)


def _stripes(rng: np.random.Generator) -> Array:
    return 0.92 + 0.06 * (np.arange(PIXELS) % 32 < 16) + 0.005 * _noise(rng, 64, 64)


def landscape(seed: int) -> Array:
    """A painting of hills under a coloured sky."""
    rng = np.random.default_rng(seed)
    image = _sky(rng.uniform(0.2, 0.8, 3), (1.0, rng.uniform(0.6, 0.9), 0.55))
    cv2.circle(image, (int(rng.integers(50, 200)), 70), 20, (1.0, 0.95, 0.7), -1)
    land = rng.uniform(0.25, 0.75, 3)
    for level in (0.48, 0.62, 0.8):
        _paint_ridge(image, level + 0.06 * _noise(rng, 1, 5)[0], land * (1.5 - level * 1.2))
    return _to_bytes(image + 0.025 * _noise(rng, 60, 25)[..., None])


def view_outside() -> Array:
    rng = np.random.default_rng(0)
    image = _sky(np.array([0.55, 0.76, 1.0]), (1.0, 1.0, 1.0))
    _paint_ridge(image, 0.8 + 0.025 * _noise(rng, 1, 14)[0], np.array([0.6, 0.74, 0.58]))
    return _to_bytes(image)


def _sky(zenith: Array, horizon: Color) -> Array:
    return np.linspace(zenith, horizon, PIXELS)[:, None].repeat(PIXELS, axis=1)


def _paint_ridge(image: Array, skyline: Array, color: Array) -> None:
    image[np.linspace(0, 1, PIXELS)[:, None] > skyline] = color


def _to_bytes(image: Array) -> Array:
    return (image.clip(0, 1) * 255).astype(np.uint8)
